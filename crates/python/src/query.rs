//! The queries, from arguments to results: on the caller's stream, or through the host.

use crate::boundary::{cancellable, check_signals};
use crate::broadcast::{Argument, Broadcast, Operand};
use crate::bvh::{Packed, Target};
use crate::error::{Result, TraceResult};
use crate::host::write;
use crate::library::{Direct, Library, Object};
use crate::scene::Scene;
use crate::view::View;
use occlude_pack::Ray;
use occlude_trace::arrays::{self, Rays, Results, SurfaceHit};
use occlude_trace::query::{ClosestSurface, Contains, Count, Occluded, Query, Visible};
use occlude_trace::{Buffer, CommandList, Tracer};
use pyo3::prelude::*;
use std::ops::ControlFlow::Continue;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Occluded,
    Closest,
    Count,
    Visible,
    Contains,
}

pub struct Call<'a, 'py> {
    pub kind: Kind,
    /// Origins, directions, `tmin` and `tmax`. For `Visible`, the directions are the segments' ends.
    pub arguments: [Argument<'a, 'py>; 4],
    pub mask: u32,
}

/// A call whose arguments have been read, and whose results have room.
struct Job {
    kind: Kind,
    mask: u32,
    rays: Broadcast,
    outputs: Vec<View>,
}

/// An array for a result, and its shape.
type Output<'py> = (Object<'py>, Vec<usize>);

/// Up to so many hits share one array, if their library can split it while the kernel runs. Five
/// take longer to allocate than a small query does to run, but let a large one's parts go one by one.
const MOST_JOINED: usize = 1 << 16;

impl Kind {
    /// The type of each result, and its axes after the rays'.
    fn outputs(self) -> &'static [(&'static str, &'static [usize])] {
        match self {
            Self::Occluded | Self::Visible | Self::Contains => &[("bool", &[])],
            Self::Count => &[("int32", &[])],
            Self::Closest => &[
                ("float32", &[]),
                ("int32", &[]),
                ("int32", &[]),
                ("float32", &[2]),
                ("float32", &[3]),
            ],
        }
    }
}

impl<'py> Call<'_, 'py> {
    pub fn run(&self, py: Python<'py>, scene: &Scene) -> Result<Vec<Object<'py>>> {
        let given = Vec::from_iter(self.arguments.iter().filter_map(|argument| argument.value));
        let library = Library::of(py, &given)?;
        let is_inside_test = self.kind == Kind::Contains;
        if let Some(direct) = library.direct(scene.gpu)? {
            let rays = Broadcast::new(&library, &self.arguments)?;
            let is_joined = self.kind == Kind::Closest
                && direct.splits
                && (1..=MOST_JOINED).contains(&rays.count());
            let (job, outputs) = if is_joined {
                self.prepare_joined(&library, rays)
            } else {
                self.prepare(&library, rays)
            }?;
            let stream = Some(&direct.stream);
            if py.detach(|| job.enqueue(scene.read().target(is_inside_test, stream)?, &direct))? {
                if is_joined {
                    return library.split_hits(&outputs[0].0, &job.rays.shape);
                }
                return outputs.into_iter().map(|it| library.finish(it.0, &it.1)).collect();
            }
        }
        let numpy = Library::numpy(py)?;
        let (job, outputs) = self.prepare(&numpy, Broadcast::new(&numpy, &self.arguments)?)?;
        py.detach(|| job.run(scene.read().target(is_inside_test, None)?))?;
        outputs.into_iter().map(|(array, _)| library.adopt(array)).collect()
    }

    fn prepare(&self, library: &Library<'py>, rays: Broadcast) -> Result<(Job, Vec<Output<'py>>)> {
        let (mut arrays, mut outputs) = (Vec::new(), Vec::new());
        for (dtype, last) in self.kind.outputs() {
            let shape = [&rays.shape, *last].concat();
            let (array, view) = library.allocate(&shape, dtype)?;
            arrays.push((array, shape));
            outputs.push(view);
        }
        Ok((Job { kind: self.kind, mask: self.mask, rays, outputs }, arrays))
    }

    /// The same with one array for all the results, whose numbers have 32 bits.
    fn prepare_joined(
        &self,
        library: &Library<'py>,
        rays: Broadcast,
    ) -> Result<(Job, Vec<Output<'py>>)> {
        let sizes = self
            .kind
            .outputs()
            .iter()
            .map(|(_, last)| rays.count() * last.iter().product::<usize>());
        let shape = vec![sizes.clone().sum()];
        let (array, mut rest) = library.allocate(&shape, "float32")?;
        let outputs = sizes.map(|size| rest.split_off_front(size)).collect();
        Ok((Job { kind: self.kind, mask: self.mask, rays, outputs }, vec![(array, shape)]))
    }
}

impl Job {
    /// `false` if the rays must be sorted among several local origins, which the host does.
    fn enqueue(&self, target: Target, direct: &Direct) -> Result<bool> {
        if target.scattered().is_some() {
            return Ok(false);
        }
        let (tracer, scene_origin) = (target.tracer(), target.origin_on_device());
        let operand = |index: usize| -> Result<arrays::Operand> {
            Ok(match (self.rays.constant(index), &self.rays.operands[index]) {
                (None, Operand::Array { view, strides, component_stride }) => {
                    arrays::Operand::Array(view.array(
                        direct.buffer(view)?,
                        *strides,
                        *component_stride,
                    ))
                }
                (value, _) => arrays::Operand::Constant(value.unwrap_or_default()),
            })
        };
        let mut list = CommandList::new();
        if self.rays.count() > 0 {
            let operands = [operand(0)?, operand(1)?, operand(2)?, operand(3)?];
            let rays = Rays { shape: self.rays.axes.map(|n| n as u64), operands, scene_origin };
            let to = self.outputs.iter().map(|view| direct.buffer(view));
            let to = to.collect::<TraceResult<Vec<Buffer>>>()?;
            let results = match self.kind {
                Kind::Occluded => Results::Occluded(&to[0]),
                Kind::Visible => Results::Visible(&to[0]),
                Kind::Contains => Results::Contains(&to[0]),
                Kind::Count => Results::Count(&to[0]),
                Kind::Closest => Results::Closest(std::array::from_fn(|at| &to[at])),
            };
            tracer.with_mask(self.mask).record_arrays(&mut list, &rays, results)?;
        }
        target.enqueue(list, &direct.stream)?;
        Ok(true)
    }

    fn run(&self, target: Target) -> Result<()> {
        let to = &self.outputs;
        // SAFETY: the arrays are new, and each answer is stored once.
        let flags = |first, run: &[bool]| unsafe { write(&to[0], first, run.iter().copied()) };
        // SAFETY: the same.
        let counts = |first, run: &[u32]| unsafe { write(&to[0], first, run.iter().copied()) };
        // SAFETY: the same. The marks of a miss are -1 as `i32`.
        let hits = |first, run: &[SurfaceHit]| unsafe {
            write(&to[0], first, run.iter().map(|found| found.hit.t));
            write(&to[1], first, run.iter().map(|found| found.hit.triangle));
            write(&to[2], first, run.iter().map(|found| found.instance));
            write(&to[3], first, run.iter().map(|found| found.hit.barycentrics));
            write(&to[4], first, run.iter().map(|found| found.normal));
        };
        match self.kind {
            Kind::Occluded => self.trace::<Occluded>(target, flags),
            Kind::Visible => self.trace::<Visible>(target, flags),
            Kind::Contains => self.trace::<Contains>(target, flags),
            Kind::Count => self.trace::<Count>(target, counts),
            Kind::Closest => self.trace::<ClosestSurface>(target, hits),
        }
    }

    fn trace<Q: Query>(
        &self,
        target: Target,
        store: impl Fn(usize, &[Q::Answer]) + Sync,
    ) -> Result<()> {
        if let Some(packed) = target.scattered() {
            return self.trace_by_origin::<Q>(packed, store);
        }
        let (tracer, origin) = (target.tracer().with_mask(self.mask), target.origin());
        // The commonest rays take one pass, which costs no more than the Rust call's copy.
        if origin == [0.0; 3]
            && self.kind != Kind::Visible
            && let [Some(origins), Some(directions)] = [0, 1].map(|at| self.rays.packed(at))
            && let [Some([tmin, ..]), Some([tmax, ..])] = [2, 3].map(|at| self.rays.constant(at))
        {
            let (parts, range) = ([origins, directions], [tmin as f32, tmax as f32]);
            return cancellable(|progress| {
                tracer.query_separate::<Q>(parts, range, store, progress)
            });
        }
        let make = |first, rays: &mut _| self.make(first, rays, origin);
        cancellable(|progress| tracer.query_in_runs::<Q>(self.rays.count(), make, store, progress))
    }

    fn trace_by_origin<Q: Query>(
        &self,
        Packed { geometry, scene, tracer, by_origin, .. }: &Packed,
        store: impl Fn(usize, &[Q::Answer]),
    ) -> Result<()> {
        const BATCH: usize = 1 << 18;
        let ray = |number| {
            let (origin, mut ray) = (scene.origin_for(self.rays.value(0, number)), [NO_RAY]);
            self.make(number, &mut ray, origin);
            Ok((origin, ray[0]))
        };
        let pack = |origin| -> Result<Tracer> {
            Ok(Tracer::new(tracer.device(), &geometry.pack(Some(origin))?)?)
        };
        let query = |tracer: &Tracer, rays: &[Ray]| {
            let mut answers = vec![Q::Answer::default(); rays.len()];
            tracer.with_mask(self.mask).query::<Q>(rays, &mut answers, |_| Continue(()))?;
            Ok(answers)
        };
        for first in (0..self.rays.count()).step_by(BATCH) {
            let rays = (first..self.rays.count().min(first + BATCH)).map(ray);
            store(first, &by_origin.trace(first, rays, pack, query)?);
            check_signals()?;
        }
        Ok(())
    }

    /// Makes the rays from number `first` on, about a local origin.
    fn make(&self, first: usize, rays: &mut [Ray], origin: [f64; 3]) {
        let narrow = |[x, y, z]: [f64; 3]| [x as f32, y as f32, z as f32];
        let local = |[x, y, z]: [f64; 3]| narrow([x - origin[0], y - origin[1], z - origin[2]]);
        self.rays.read(0, first, rays, |ray, at| ray.origin = local(at));
        if self.kind == Kind::Visible {
            return self
                .rays
                .read(1, first, rays, |ray, end| *ray = Ray::between(ray.origin, local(end)));
        }
        self.rays.read(1, first, rays, |ray, along| ray.direction = narrow(along));
        self.rays.read(2, first, rays, |ray, [t, ..]| ray.tmin = t as f32);
        self.rays.read(3, first, rays, |ray, [t, ..]| ray.tmax = t as f32);
    }
}

const NO_RAY: Ray = Ray { origin: [0.0; 3], tmin: 0.0, direction: [0.0; 3], tmax: 0.0 };
