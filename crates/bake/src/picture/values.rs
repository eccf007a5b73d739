//! Pictures of a bake's values.

use super::view::Camera;
use super::{BACKGROUND, Seen, View, linear};
use crate::error::require;
use crate::frame::Frame;
use crate::geometry::{normal, unit, wide};
use crate::points::position;
use crate::{Baker, Error, quietly};
use glam::{DVec2, DVec3};
use occlude_pack::Ray;

/// The linear colour of faces that have no value.
const BLANK: DVec3 = DVec3::new(0.50, 0.38, 0.26);

impl Baker<'_> {
    /// The mesh, unlit, as rows of sRGB pixels from the top. `paint` gives the sRGB colour, from 0
    /// to 1, at a triangle's barycentrics. Where it gives none, and on the context, faces are tan.
    ///
    /// A room that is baked inside is drawn without its near walls.
    pub fn picture(
        &self,
        view: &View,
        paint: impl Fn(u32, [f32; 2]) -> Option<[f64; 3]> + Sync,
    ) -> Result<Vec<[u8; 3]>, Error> {
        let sides = &self.analysis()?.sides;
        let cut_away = |at: u32| sides.is_room_wall[at as usize].then(|| !sides.seen[at as usize]);
        self.painted(&Camera::new(view, self.surface)?, cut_away, paint)
    }

    /// The mesh in tan, with a dot of one of `colours` for each of `points`. A hidden dot is smaller.
    pub fn picture_of_points(
        &self,
        view: &View,
        points: &[[f64; 6]],
        colours: &[[f64; 3]],
    ) -> Result<Vec<[u8; 3]>, Error> {
        let camera = Camera::new(view, self.surface)?;
        let mut picture = self.painted(&camera, |_| None, |_, _| None)?;
        self.dot(&mut picture, &camera, points, colours)?;
        Ok(picture)
    }

    pub(crate) fn dot(
        &self,
        picture: &mut [[u8; 3]],
        camera: &Camera,
        points: &[[f64; 6]],
        colours: &[[f64; 3]],
    ) -> Result<(), Error> {
        require(points.len() == colours.len(), || "each point needs one colour".into())?;
        let frame = self.frame_at(camera.target)?;
        let local = |at: DVec3| (at - frame.origin()).as_vec3().into();
        // A point may lie a little behind its face.
        let sight =
            |point| Ray::between(local(camera.eye), local(position(point))).with_range(0.0, 0.998);
        let hidden = frame.occluded(&points.iter().map(sight).collect::<Vec<_>>())?;

        let [width, height] = camera.size;
        let radius = (0.25 * (picture.len() as f64 / points.len() as f64).sqrt()).clamp(1.5, 7.0);
        let mut order: Vec<_> = (0..points.len()).collect();
        // Hidden points would only clutter a crowd.
        order.retain(|&at| !hidden[at] || points.len() <= 1000);
        order.sort_by_key(|&at| !hidden[at]);
        for at in order {
            let Some(centre) = camera.place(position(&points[at])) else { continue };
            let radius = if hidden[at] { radius / 2.0 } else { radius };
            let span = |middle: f64, end: usize| {
                (middle - radius) as usize..end.min((middle + radius + 1.0) as usize)
            };
            for (x, y) in
                span(centre.y, height).flat_map(|y| span(centre.x, width).map(move |x| (x, y)))
            {
                if centre.distance(DVec2::new(x as f64, y as f64) + 0.5) <= radius {
                    picture[y * width + x] = colours[at].map(|part| (255.0 * part).round() as u8);
                }
            }
        }
        Ok(())
    }

    fn painted(
        &self,
        camera: &Camera,
        cut_away: impl Fn(u32) -> Option<crate::Side> + Sync,
        paint: impl Fn(u32, [f32; 2]) -> Option<[f64; 3]> + Sync,
    ) -> Result<Vec<[u8; 3]>, Error> {
        let colour = |frame: &Frame, Seen { ray, hit, .. }: &Seen| {
            let own = hit.face.flat().filter(|&at| (at as usize) < self.surface.own_triangles);
            let painted = own.and_then(|triangle| paint(triangle, hit.barycentrics));
            painted.map_or_else(
                || {
                    let normal = normal(frame.triangle(hit.face));
                    let normal = -normal * normal.dot(wide(ray.direction)).signum();
                    // Lit from above and to one side, so that walls differ from roofs and from each other.
                    let light = camera.upright * unit(DVec3::new(-0.3, 1.0, 0.6));
                    BLANK * (0.55 + 0.45 * normal.dot(light))
                },
                |colour| colour.map(linear).into(),
            )
        };
        let shade =
            |frame: &Frame, seen: &[Seen]| Ok(seen.iter().map(|at| colour(frame, at)).collect());
        self.draw(camera, BACKGROUND, cut_away, (shade, 0), quietly)
    }
}
