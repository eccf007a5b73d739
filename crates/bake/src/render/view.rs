//! Where a picture is taken from.

use glam::{DQuat, DVec2, DVec3};
use occlude_pack::{Ray, Triangles};
use occlude_trace::{Error, backend::require};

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
    /// The direction towards the sun. By default it is high, in front and to the left.
    pub sun: Option<[f64; 3]>,
    /// Rays of ambient occlusion for each pixel.
    pub samples: usize,
    /// The length of those rays. By default it is a tenth of the box's diagonal.
    pub distance: Option<f64>,
}

/// A [`View`] with nothing left open, in the scene's frame.
pub(super) struct Camera {
    pub up: DVec3,
    pub sun: DVec3,
    pub distance: f32,
    eye: DVec3,
    /// The direction of the picture's top left corner, and the steps for one pixel.
    corner: DVec3,
    right: DVec3,
    down: DVec3,
}

impl Camera {
    /// The longest side of a picture.
    const MAX_SIDE: u32 = 1 << 14;

    pub fn new(view: &View, triangles: &Triangles) -> Result<Self, Error> {
        let unit = |v: DVec3, what: &str| {
            let why = || Error::InvalidArgument(format!("{what} must be finite and not zero"));
            v.try_normalize().ok_or_else(why)
        };
        require(view.size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side)), || {
            format!("a picture's sides must be from 1 to {} pixels", Self::MAX_SIDE)
        })?;
        require(view.field > 0.0 && view.field < 180.0, || {
            "the field of view must lie between 0 and 180 degrees".into()
        })?;
        let up = unit(view.up.into(), "the vertical")?;
        let upright = DQuat::from_rotation_arc(DVec3::Y, up);
        let sun = view.sun.map_or(upright * DVec3::new(-0.35, 1.0, 0.25), DVec3::from);

        let bounds = triangles.bounds().unwrap_or_default();
        let [min, max] = bounds.map(|corner| DVec3::from(corner.map(f64::from)));
        let in_frame = |point| DVec3::from(point) - DVec3::from(triangles.origin());
        let target = view.target.map_or(min.midpoint(max), in_frame);
        let eye = view.eye.map(in_frame);
        let forward = eye.map_or(upright * DVec3::new(-0.6, -0.5, -1.0), |eye| target - eye);
        let forward = unit(forward, "the way from the eye to its target")?;
        let right = forward.cross(up).normalize_or(upright * DVec3::X);
        let down = forward.cross(right);

        let size = DVec2::from(view.size.map(f64::from));
        let half = (view.field.to_radians() / 2.0).tan() * size / size.x;
        // How far back the eye must be to see a vertex, with a margin of a twentieth.
        let room_for = |vertex: [f32; 3]| {
            let offset = DVec3::from(vertex.map(f64::from)) - target;
            let across = DVec2::new(offset.dot(right), offset.dot(down)).abs();
            (1.05 * across / half).max_element() - offset.dot(forward)
        };
        let framing = || triangles.iter().flatten().map(room_for).fold(0.0, f64::max);
        let eye = eye.unwrap_or_else(|| target - forward * framing());
        require(eye.as_vec3().is_finite(), || "the eye and its target must be finite".into())?;
        let pixel = 2.0 * half.x / size.x;
        Ok(Self {
            up,
            sun: unit(sun, "the sun's direction")?,
            distance: view.distance.unwrap_or(min.distance(max) / 10.0) as f32,
            eye,
            corner: forward - half.x * right - half.y * down,
            right: pixel * right,
            down: pixel * down,
        })
    }

    /// The ray through a place in the picture, measured in pixels from its top left corner.
    pub fn ray(&self, place: DVec2) -> Ray {
        let direction = self.corner + place.x * self.right + place.y * self.down;
        Ray::new(self.eye.as_vec3().into(), direction.as_vec3().into())
    }
}
