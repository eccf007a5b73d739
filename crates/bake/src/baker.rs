//! A surface on a device, and the values at samples on its faces.

use crate::error::require;
use crate::frame::{Frame, Query};
use crate::geometry::{interpolate, normal, weights};
use crate::meter::Meter;
use crate::probe::Probe;
use crate::sides::Sides;
use crate::topology::Topology;
use crate::{Directions, Error, Progress, Sample, Side, Summary, Surface, survey};
use glam::DVec3;
use occlude_pack::assembly::Opacity;
use occlude_trace::backend::lock;
use occlude_trace::{AsDevice, Buffer, Device};
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, OnceLock};

/// A [`Surface`] on a device. Its results do not depend on how the work is cut into batches.
///
/// Each long call takes a callback, which gets the progress and can cancel.
#[derive(Debug)]
pub struct Baker<'a> {
    pub(crate) surface: &'a Surface<'a>,
    device: Device,
    frames: Mutex<Vec<Arc<Frame<'a>>>>,
    analysis: OnceLock<Analysis>,
}

/// What is found out about the whole surface, once and only if a call needs it.
#[derive(Debug)]
pub(crate) struct Analysis {
    pub topology: Topology,
    pub sides: Sides,
    /// The buffer of [`Query::Inside`].
    outward: Buffer,
}

/// What a bake finds at a sample.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub value: f64,
    /// Whether it lies inside a solid or in a cut-out's hole, or has no open direction. Nobody
    /// sees it then.
    pub is_buried: bool,
}

impl<'a> Baker<'a> {
    /// The rays that look for the inside of a solid, and for any opening.
    const INSIDE_RAYS: usize = 8;
    pub(crate) const OPENING_RAYS: usize = 64;

    /// Uploads a surface.
    pub fn new(device: &impl AsDevice, surface: &'a Surface<'a>) -> Result<Self, Error> {
        let device = device.as_device();
        let main = Frame::new(device, Cow::Borrowed(&surface.packed), &surface.geometry)?;
        let frames = Mutex::new(vec![Arc::new(main)]);
        Ok(Self { surface, device: device.clone(), frames, analysis: OnceLock::new() })
    }

    /// The side of each triangle that is seen, whatever its winding, and that bakes use.
    pub fn seen_sides(&self) -> Result<&[Side], Error> {
        Ok(&self.analysis()?.sides.seen[..self.surface.own_triangles])
    }

    /// For each sample, the share or the weight of `directions` that is open up to `distance`,
    /// which may be infinite.
    pub fn samples(
        &self,
        samples: &[Sample],
        directions: &Directions,
        distance: f64,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<f64>, Error> {
        check_distance(distance)?;
        let is_on_mesh = |sample: &Sample| {
            (sample.triangle as usize) < self.surface.own_triangles
                && weights(sample.barycentrics).cmpge(DVec3::splat(-1e-6)).all()
        };
        let stray = samples.par_iter().position_first(|sample| !is_on_mesh(sample));
        require(stray.is_none(), || format!("sample {} lies on no triangle", stray.unwrap_or(0)))?;
        let meter = &mut Meter::new(samples.len(), progress);
        self.on_faces(samples, |frame, samples| {
            let probes: Vec<_> = samples.par_iter().map(|at| self.probe(frame, at)).collect();
            frame.open(&probes, directions, distance, meter)
        })
    }

    /// As [`Baker::samples`], and finds those that are buried. `shade` may tilt a probe's normal.
    pub(crate) fn read(
        &self,
        samples: &[Sample],
        shade: impl Fn(&Sample, Probe) -> Probe + Sync,
        directions: &Directions,
        distance: f64,
        meter: &mut Meter,
    ) -> Result<Vec<Reading>, Error> {
        let rays = (&shade, directions, distance);
        let mut readings = self.read_side(samples, rays, meter)?;
        // Where a cloth folds over, its other side is the one in view. That side takes over
        // gradually, as this one falls under half as open, so no edge shows.
        let is_two_sided = &self.analysis()?.sides.is_two_sided;
        let may_yield = |&at: &usize| {
            directions.is_even
                && is_two_sided[samples[at].triangle as usize]
                && readings[at].value < 0.5
        };
        let dim: Vec<_> = (0..samples.len()).into_par_iter().filter(may_yield).collect();
        let behind: Vec<_> =
            dim.iter().map(|&at| Sample { side: !samples[at].side, ..samples[at] }).collect();
        let others = self.read_side(&behind, rays, &mut Meter::unseen())?;
        for (at, other) in dim.into_iter().zip(others).filter(|(_, other)| !other.is_buried) {
            let own = readings[at].value;
            if other.value > 2.0 * own {
                readings[at] = Reading { value: other.value - own, is_buried: false };
            }
        }
        // Glass has no solid part to take its values from, so it keeps its own.
        let geometry = &self.surface.geometry;
        readings.par_iter_mut().zip(samples).for_each(|(reading, sample)| {
            reading.is_buried |= geometry.opacity(sample.triangle) == Opacity::Masked
                && geometry.is_hole(sample.triangle, sample.barycentrics);
        });
        Ok(readings)
    }

    fn read_side(
        &self,
        samples: &[Sample],
        (shade, directions, distance): (
            &(impl Fn(&Sample, Probe) -> Probe + Sync),
            &Directions,
            f64,
        ),
        meter: &mut Meter,
    ) -> Result<Vec<Reading>, Error> {
        let (few, some) =
            (Directions::even(Self::INSIDE_RAYS)?, Directions::even(Self::OPENING_RAYS)?);
        let open = Query::Open(directions, distance);
        let inside = Query::Inside(&few, &self.analysis()?.outward);
        let opening = Query::Open(&some, self.surface.default_distance().min(distance));
        let reading = |value, inside, opening| Reading {
            value,
            is_buried: inside >= 0.5 || value + opening == 0.0,
        };
        self.on_faces(samples, |frame, samples| {
            let probe = |sample| shade(sample, self.probe(frame, sample));
            let probes: Vec<_> = samples.par_iter().map(probe).collect();
            Ok(if directions.is_even {
                let sums = frame.sum(&probes, [open, inside], meter)?;
                sums.into_iter().map(|[value, inside]| reading(value, inside, 0.0)).collect()
            } else {
                // A sample that no given direction reaches may only lie in the shade.
                let sums = frame.sum(&probes, [open, inside, opening], meter)?;
                sums.into_iter().map(|[a, b, c]| reading(a, b, c)).collect()
            })
        })
    }

    /// The facts of a bake on faces, with the distance that `None` stands for.
    pub(crate) fn summary(
        &self,
        directions: &Directions,
        distance: Option<f64>,
    ) -> Result<Summary, Error> {
        let default =
            if directions.is_even { self.surface.default_distance() } else { f64::INFINITY };
        let distance = check_distance(distance.unwrap_or(default))?;
        let faces_away = |(triangle, side): (usize, &Side)| {
            let normal = normal(self.surface.triangle(triangle as u32)) * side.sign();
            normal == DVec3::ZERO || directions.share_in_front(normal) == 0.0
        };
        Ok(Summary {
            distance,
            turned_parts: self.analysis()?.sides.turned_patches,
            shut_in_points: 0,
            all_face_away: !directions.is_even
                && self.seen_sides()?.par_iter().enumerate().all(faces_away),
        })
    }

    pub(crate) fn analysis(&self) -> Result<&Analysis, Error> {
        if let Some(known) = self.analysis.get() {
            return Ok(known);
        }
        let topology = Topology::new(self.surface);
        let sides = Sides::choose(self.surface, &topology, &survey::survey(self, &topology)?);
        let outward = |(triangle, side): (usize, &Side)| {
            let bounds_solid = f64::from(sides.hides_solid[triangle]);
            let normal = normal(self.surface.triangle(triangle as u32)) * side.sign();
            (127.0 * bounds_solid * normal).round().extend(0.0).as_i8vec4().to_array()
        };
        let mut outward: Vec<_> = sides.seen.par_iter().enumerate().map(outward).collect();
        // A buffer cannot be empty.
        outward.push([0; 4]);
        let outward = self.device.upload(&outward)?;
        Ok(self.analysis.get_or_init(|| Analysis { topology, sides, outward }))
    }

    pub(crate) fn probe(&self, frame: &Frame, sample: &Sample) -> Probe {
        let exact_normal = || normal(self.surface.triangle(sample.triangle));
        Probe::on_face(
            sample,
            frame.triangle(sample.triangle),
            exact_normal,
            self.surface.largest_triangle,
        )
    }

    /// [`Baker::by_frame`] for samples.
    pub(crate) fn on_faces<R>(
        &self,
        samples: &[Sample],
        work: impl FnMut(&Frame, &[Sample]) -> Result<Vec<R>, Error>,
    ) -> Result<Vec<R>, Error> {
        let position = |sample: &Sample| {
            interpolate(self.surface.triangle(sample.triangle), weights(sample.barycentrics))
        };
        self.by_frame(samples, position, work)
    }

    /// Has `work` give a result for each item, in the frame that resolves the item's position.
    pub(crate) fn by_frame<T: Copy + Sync, R>(
        &self,
        items: &[T],
        position: impl Fn(&T) -> DVec3 + Sync,
        mut work: impl FnMut(&Frame, &[T]) -> Result<Vec<R>, Error>,
    ) -> Result<Vec<R>, Error> {
        let packed = &self.surface.packed;
        let origin = |item: &T| packed.origin_for(position(item).into()).map(f64::to_bits);
        let Some(first) = items.first() else { return Ok(Vec::new()) };
        let shared = origin(first);
        if items.par_iter().all(|item| origin(item) == shared) {
            return work(&*self.frame_at(position(first))?, items);
        }
        let mut order: Vec<_> = items.iter().map(origin).zip(0..).collect();
        order.par_sort_unstable();
        let mut results = Vec::with_capacity(items.len());
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            let members: Vec<T> = group.iter().map(|&(_, index)| items[index]).collect();
            let frame = self.frame_at(position(&members[0]))?;
            results.extend(group.iter().map(|&(_, index)| index).zip(work(&frame, &members)?));
        }
        results.sort_unstable_by_key(|&(index, _): &(usize, R)| index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    pub(crate) fn frame_at(&self, position: DVec3) -> Result<Arc<Frame<'a>>, Error> {
        let origin = self.surface.packed.origin_for(position.into());
        let frames = || lock(&self.frames);
        if let Some(known) = frames().iter().find(|frame| frame.origin() == origin.into()) {
            return Ok(known.clone());
        }
        let packed = Cow::Owned(self.surface.geometry.pack(Default::default(), Some(origin))?);
        let frame = Arc::new(Frame::new(&self.device, packed, &self.surface.geometry)?);
        frames().push(frame.clone());
        Ok(frame)
    }
}

pub(crate) fn check_distance(distance: f64) -> Result<f64, Error> {
    require(distance >= 0.0, || format!("a bake's distance cannot be {distance}"))?;
    Ok(distance)
}
