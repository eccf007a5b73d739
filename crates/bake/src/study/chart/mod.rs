//! A study as a picture: the coloured model, with a title, a legend and a north arrow.

mod canvas;
mod legend;
mod outline;

use super::results::Subject;
use super::{Sensors, Study};
use crate::error::require;
use crate::frame::Frame;
use crate::geometry::{normal, wide};
use crate::picture::{Camera, Seen, linear};
use crate::{Baker, Error, Progress, Surface, View};
use canvas::{Canvas, Colour};
use glam::DVec3;
use legend::{PAPER, Page};
use occlude_trace::backend::lock;
use outline::Hits;
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::Mutex;

/// The smallest chart that can be read.
const LEAST_SIZE: [u32; 2] = [320, 240];
/// How far the default camera looks down, in degrees,
const PITCH: f64 = 42.0;
/// and past the line of the noon sun. It takes the yaw from which the model is largest.
const YAWS: [f64; 4] = [-20.0, 20.0, -40.0, 40.0];

impl View {
    /// Says whether [`Baker::chart`] can be drawn so, before any long work.
    pub fn check_chart(&self, surface: &Surface, title: Option<&str>) -> Result<(), Error> {
        if let Some(letter) = title.and_then(canvas::missing_letter) {
            return Err(Error::InvalidArgument(format!(
                "the picture's font has no {letter:?}; write the title without it"
            )));
        }
        let [width, height] = LEAST_SIZE;
        require(self.size[0] >= width && self.size[1] >= height, || {
            format!("a picture with a legend needs at least {width}x{height} pixels")
        })?;
        self.check(surface)
    }
}

impl Baker<'_> {
    /// A study's picture, as rows of sRGB pixels from the top. Its colours are unlit, so that they
    /// match the legend. By default the camera looks down from the side of the noon sun.
    pub fn chart(
        &self,
        study: &Study,
        view: &View,
        title: Option<&str>,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<[u8; 3]>, Error> {
        view.check_chart(self.surface, title)?;
        let (page, compass) = (Page::new(view.size), study.compass);
        let size = [view.size[0], page.rows().len() as u32];
        let is_southern = matches!(&study.subject, Subject::Sun(path) if path.is_southern());
        let inner = View { size, up: compass.up.into(), ..view.clone() };
        let framed = |yaw: f64| {
            let forward = compass.towards(if is_southern { 180.0 + yaw } else { yaw }, -PITCH);
            Camera::framing(&inner, self.surface, forward)
        };
        let mut cameras: Vec<_> = YAWS.into_par_iter().map(framed).collect::<Result<_, _>>()?;
        cameras.sort_by(|a, b| a.eye.distance(a.target).total_cmp(&b.eye.distance(b.target)));
        let camera = &cameras[0];

        let mut canvas = Canvas::new(view.size.map(|side| side as usize), PAPER);
        canvas.paste(page.rows().start as usize, &self.coloured(study, camera, progress)?);
        page.rules(&mut canvas);
        page.title(&mut canvas, study, title);
        page.scale(&mut canvas, study);
        page.north_arrow(&mut canvas, camera.across(compass.north).as_vec2());
        Ok(canvas.pixels)
    }

    fn coloured(
        &self,
        study: &Study,
        camera: &Camera,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<Colour>, Error> {
        let encoded = |colour: Colour| colour.map(|part| f64::from(part) / 255.0);
        let colours: Vec<_> =
            study.cells.par_iter().map(|cell| encoded(study.colour(cell.value))).collect();
        let grid = match study.sensors {
            Sensors::Cells(grid) => self.check_own(grid).map(|()| Some(grid))?,
            Sensors::Points(_) => None,
        };
        let light = study.compass.towards(150.0, 60.0);
        let colour = |frame: &Frame, Seen { ray, hit, .. }: &Seen| {
            let cell = grid.and_then(|grid| grid.cell_at(hit.face.flat()?, hit.barycentrics));
            if let Some(colour) = cell.and_then(|cell| colours.get(cell)) {
                return colour.map(linear).into();
            }
            // What has no value is grey, which neither colour map holds.
            let normal = normal(frame.triangle(hit.face));
            DVec3::splat(0.55 - 0.25 * normal.dot(light) * normal.dot(wide(ray.direction)).signum())
        };
        let hits = Mutex::new(Hits::new(camera));
        let hits = || lock(&hits);
        let shade = |frame: &Frame, seen: &[Seen]| {
            hits().record(seen);
            Ok(seen.iter().map(|at| colour(frame, at)).collect())
        };
        let paper = encoded(PAPER).map(linear).into();
        let mut picture = self.draw(camera, paper, |_| None, (shade, 0), progress)?;
        hits().draw(&mut picture, camera, &*self.frame_at(camera.target)?);
        if let Sensors::Points(points) = study.sensors {
            self.dot(&mut picture, camera, points, &colours)?;
        }
        Ok(picture)
    }
}
