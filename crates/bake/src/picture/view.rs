//! Where a picture is taken from.

use crate::error::require;
use crate::geometry::unit;
use crate::{Error, Surface};
use glam::{DQuat, DVec2, DVec3};
use rayon::prelude::*;

/// How to take a picture, in the mesh's own coordinates. What is `None` follows from the mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The width and the height in pixels.
    pub size: [u32; 2],
    /// The model's vertical.
    pub up: [f64; 3],
    /// Where the camera is. By default it is in front, above and to the right, and sees all.
    pub eye: Option<[f64; 3]>,
    /// What the camera looks at. By default it is the middle of the mesh's box.
    pub target: Option<[f64; 3]>,
    /// The horizontal field of view in degrees.
    pub field: f64,
}

impl Default for View {
    fn default() -> Self {
        Self { size: [1280, 720], up: [0.0, 1.0, 0.0], eye: None, target: None, field: 50.0 }
    }
}

impl View {
    /// Says whether a picture of `surface` can be taken so, before any long work.
    pub fn check(&self, surface: &Surface) -> Result<(), Error> {
        Camera::new(self, surface).map(drop)
    }
}

/// A [`View`] with nothing left open.
pub(crate) struct Camera {
    pub size: [usize; 2],
    /// Takes Y to the model's vertical.
    pub upright: DQuat,
    pub eye: DVec3,
    pub target: DVec3,
    /// The direction of the picture's middle, and the steps for one pixel.
    forward: DVec3,
    right: DVec3,
    down: DVec3,
}

pub(super) fn direction(v: DVec3, what: &str) -> Result<DVec3, Error> {
    require(unit(v) != DVec3::ZERO, || format!("{what} must be finite and not zero"))?;
    Ok(unit(v))
}

impl Camera {
    /// The longest side of a picture.
    const MAX_SIDE: u32 = 1 << 14;

    pub fn new(view: &View, surface: &Surface) -> Result<Self, Error> {
        let upright =
            DQuat::from_rotation_arc(DVec3::Y, direction(view.up.into(), "the vertical")?);
        Self::facing(view, surface, upright * DVec3::new(-0.6, -0.5, -1.0))
    }

    /// Looks along `forward` unless the view has an eye. Unless it has either that or a target, the
    /// mesh is centred by its outline in the picture, so that it fills more of it.
    pub fn framing(view: &View, surface: &Surface, forward: DVec3) -> Result<Self, Error> {
        // Each round is off only by perspective.
        const ROUNDS: usize = 4;
        let mut camera = Self::facing(view, surface, forward)?;
        for _ in (0..ROUNDS).filter(|_| view.eye.or(view.target).is_none()) {
            let places = surface.corners().filter_map(|at| Some([camera.place(at)?; 2]));
            let outline = places.reduce_with(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            let Some([min, max]) = outline else { break };
            let way = camera.direction(min.midpoint(max));
            let target = camera.eye + camera.eye.distance(camera.target) * way;
            let centred = View { target: Some(target.into()), ..view.clone() };
            camera = Self::facing(&centred, surface, forward)?;
        }
        Ok(camera)
    }

    fn facing(view: &View, surface: &Surface, forward: DVec3) -> Result<Self, Error> {
        require(view.size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side)), || {
            format!("a picture's sides must be from 1 to {} pixels", Self::MAX_SIDE)
        })?;
        require(view.field > 0.0 && view.field < 180.0, || {
            "the field of view must lie between 0 and 180 degrees".into()
        })?;
        let up = direction(view.up.into(), "the vertical")?;
        let upright = DQuat::from_rotation_arc(DVec3::Y, up);
        let target = view.target.map_or(surface.bounds[0].midpoint(surface.bounds[1]), DVec3::from);
        let eye = view.eye.map(DVec3::from);
        let forward = eye.map_or(forward, |eye| target - eye);
        let forward = direction(forward, "the way from the eye to its target")?;
        let right = forward.cross(up).normalize_or(upright * DVec3::X);
        let down = forward.cross(right);

        let size = DVec2::from(view.size.map(f64::from));
        let half = (view.field.to_radians() / 2.0).tan() * size / size.x;
        // How far back the eye must be to see a vertex, with a margin of a twentieth.
        let room_for = |vertex: DVec3| {
            let offset = vertex - target;
            let across = DVec2::new(offset.dot(right), offset.dot(down)).abs();
            (1.05 * across / half).max_element() - offset.dot(forward)
        };
        let eye = eye.unwrap_or_else(|| {
            target - forward * surface.corners().map(room_for).reduce(|| 0.0, f64::max)
        });
        require(eye.as_vec3().is_finite(), || "the eye and its target must be finite".into())?;
        let pixel = 2.0 * half.x / size.x;
        let size = view.size.map(|side| side as usize);
        Ok(Self { size, upright, eye, target, forward, right: pixel * right, down: pixel * down })
    }

    /// The direction through a place in the picture, measured in pixels from its top left corner.
    pub fn direction(&self, place: DVec2) -> DVec3 {
        let offset = place - self.middle();
        self.forward + offset.x * self.right + offset.y * self.down
    }

    /// The place at which a point appears, if it lies ahead.
    pub fn place(&self, point: DVec3) -> Option<DVec2> {
        let (offset, depth) = (point - self.eye, (point - self.eye).dot(self.forward));
        (depth > 0.0).then(|| self.middle() + self.across(offset) / depth)
    }

    /// How many pixels a step goes to the right and down, at a depth of 1.
    pub fn across(&self, step: DVec3) -> DVec2 {
        DVec2::new(step.dot(self.right), step.dot(self.down)) / self.right.length_squared()
    }

    /// At a depth of 1.
    pub fn pixel_width(&self) -> f64 {
        self.right.length()
    }

    fn middle(&self) -> DVec2 {
        DVec2::from(self.size.map(|side| side as f64 / 2.0))
    }
}
