//! Values at the caller's own points, such as sensors.

mod boxes;
mod instances;
mod placement;
mod rounding;
mod step;

pub(crate) use placement::Neighbourhood;

use crate::baker::check_distance;
use crate::error::require;
use crate::face::FaceId;
use crate::frame::Frame;
use crate::geometry::{self, unit};
use crate::meter::Meter;
use crate::probe::Probe;
use crate::{Baker, Directions, Error, Progress, Summary};
use glam::DVec3;
use placement::Point;
use rayon::prelude::*;
use rounding::Rounding;
use std::cell::Cell;
use std::ops::ControlFlow;

/// A face is turned from the light if less than this share of it lies in front.
const UNLIT: f64 = 0.25;

/// The result of [`Baker::points`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PointValues {
    /// One for each point.
    pub values: Vec<f64>,
    /// What the bake chose and found.
    pub summary: Summary,
}

/// Where a point's rays start. It is `None` in a gap too thin for that.
type Placed = Option<Probe>;

impl Baker<'_> {
    /// For each `x y z nx ny nz`, the share or the weight of `directions` that is open up to
    /// `distance`, or without limit. A point whose normal is zero looks all round.
    ///
    /// A point within the rounding of its digits or its type, or of the mesh's, lies on that face.
    /// No point is moved through any other.
    pub fn points(
        &self,
        points: &[[f64; 6]],
        directions: &Directions,
        distance: Option<f64>,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<PointValues, Error> {
        let distance = check_distance(distance.unwrap_or(f64::INFINITY))?;
        let bad = points.iter().position(|point| !point.iter().all(|&x| (x as f32).is_finite()));
        require(bad.is_none(), || {
            format!("point {} (counting from 0) must be finite in f32", bad.unwrap_or(0))
        })?;
        let (meter, all_round) = (&mut Meter::new(points.len(), progress), Directions::even(256)?);
        let mut shut_in_points = 0;
        let values = self.by_frame(points, position, |frame, own| {
            let placed = self.place(frame, own, points, directions)?;
            let mut values =
                open(frame, placed.iter().map(|both| both.0), directions, distance, meter)?;
            let unseen = &mut Meter::unseen();
            let others =
                open(frame, placed.iter().map(|both| both.1), directions, distance, unseen)?;
            values.iter_mut().zip(others).for_each(|(value, other)| *value = value.max(other));

            let dark = placed.iter().zip(&values).filter(|&(_, &value)| value == 0.0);
            let openings = open(frame, dark.map(|(both, _)| both.0), &all_round, distance, unseen)?;
            shut_in_points += openings.into_iter().filter(|&opening| opening == 0.0).count();
            Ok(values)
        })?;
        let faces_away = |point| directions.share_in_front(normal(point)) == 0.0;
        let all_face_away = !points.is_empty() && points.par_iter().all(faces_away);
        let summary = Summary { distance, turned_parts: 0, shut_in_points, all_face_away };
        Ok(PointValues { values, summary })
    }

    /// The probe of each of `points`, which are among `all`. A point without a normal on a face
    /// that is turned from the light gets a second, on the lit side.
    fn place(
        &self,
        frame: &Frame,
        points: &[[f64; 6]],
        all: &[[f64; 6]],
        directions: &Directions,
    ) -> Result<Vec<(Placed, Placed)>, Error> {
        let neighbourhood = frame.neighbourhood(self.surface);
        let rounding = Rounding::of(all.iter().map(position), self.surface.diagonal());
        let in_frame = |row: &[f64; 6]| Point {
            position: position(row) - frame.origin(),
            normal: normal(row),
            error: rounding.error_of_row(position(row)),
        };

        // The probe, and the normal of the seen side if that had to decide.
        let place = |row, seen: &dyn Fn(FaceId) -> f64| {
            let decided = Cell::new(None);
            let probe = neighbourhood.place(frame, &in_frame(row), |triangle| {
                decided.set(Some(seen(triangle) * geometry::normal(frame.triangle(triangle))));
                seen(triangle)
            });
            (probe, decided.get())
        };

        // Most points need no survey of the sides, so it waits until one asks.
        let unaided: Vec<_> = points.par_iter().map(|row| place(row, &|_| 1.0)).collect();
        let is_asked = unaided.iter().any(|(_, decided)| decided.is_some());
        let seen = if is_asked { &self.analysis()?.sides.seen[..] } else { &[] };
        let sign = |face: FaceId| face.flat().map_or(1.0, |at| seen[at as usize].sign());
        let aided = |row| {
            let (probe, facing) = place(row, &sign);
            let is_unlit = normal(row) == DVec3::ZERO
                && facing.is_some_and(|facing| directions.share_in_front(facing) < UNLIT);
            let behind = || place(row, &|face| -sign(face)).0;
            (probe, is_unlit.then(behind).flatten())
        };
        let settle = |((probe, decided), row)| match decided {
            None::<DVec3> => (probe, None),
            Some(_) => aided(row),
        };
        Ok(unaided.into_par_iter().zip(points).map(settle).collect())
    }
}

/// As [`Frame::open`], with 0 where there is no probe.
fn open(
    frame: &Frame,
    placed: impl Iterator<Item = Placed> + Clone,
    directions: &Directions,
    distance: f64,
    meter: &mut Meter,
) -> Result<Vec<f64>, Error> {
    let probes: Vec<_> = placed.clone().flatten().collect();
    let mut values = frame.open(&probes, directions, distance, meter)?.into_iter();
    Ok(placed.map(|probe| probe.and_then(|_| values.next()).unwrap_or(0.0)).collect())
}

pub(crate) fn position(row: &[f64; 6]) -> DVec3 {
    DVec3::from_slice(row)
}

fn normal(row: &[f64; 6]) -> DVec3 {
    unit(DVec3::from_slice(&row[3..]))
}
