//! A surface on the device, and the launches of `bake.hlsl` in it.

#![allow(unsafe_code, reason = "a dispatch promises that its kernel stays in bounds")]

use crate::face::{FaceId, Hit};
use crate::geometry::{Triangle, wide};
use crate::meter::Meter;
use crate::points::Neighbourhood;
use crate::probe::Probe;
use crate::{Directions, Error, Surface};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use occlude_pack::Ray;
use occlude_pack::assembly::{Flattened, Packed};
use occlude_shaders::{ProgramId, layout::TRACE_GROUP};
use occlude_trace::{AdaptiveTracer, Buffer, CommandList, Device, Tracer};
use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::OnceLock;

/// A surface on the device, rounded about one origin. Only a mesh with clusters that lie too far
/// apart for `f32` needs more than one.
#[derive(Debug)]
pub struct Frame<'a> {
    pub geometry: &'a Flattened<'a>,
    tracer: AdaptiveTracer<'a>,
    neighbourhood: OnceLock<Neighbourhood>,
}

/// What the kernel adds up for each probe.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// The weights of the directions that are open up to a distance.
    Open(&'a Directions, f64),
    /// The weights of those that first meet the inside of a solid. The buffer has each triangle's
    /// outward normal as three signed bytes and a spare one, or zero if it bounds no solid.
    Inside(&'a Directions, &'a Buffer),
}

impl<'a> Query<'a> {
    fn directions(self) -> &'a Directions {
        let (Self::Open(directions, _) | Self::Inside(directions, _)) = self;
        directions
    }
}

/// The push constants of `bake.hlsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Launch {
    nadir: [f32; 3],
    first_probe: u32,
    first_direction: u32,
    ray_count: u32,
    direction_count: u32,
    is_even: u32,
    distance: f32,
}

/// The bit of a sum that says that one of its rays is unfinished.
const UNFINISHED: u64 = 1 << 63;

impl<'a> Frame<'a> {
    /// The most probes on the device at a time.
    const PROBES: u64 = 1 << 19;

    pub fn new(
        device: &Device,
        packed: Cow<'a, Packed>,
        geometry: &'a Flattened<'a>,
    ) -> Result<Self, Error> {
        let tracer = AdaptiveTracer::new(device, packed)?;
        Ok(Self { tracer, geometry, neighbourhood: OnceLock::new() })
    }

    pub fn packed(&self) -> &Packed {
        self.tracer.packed()
    }

    pub fn origin(&self) -> DVec3 {
        self.packed().origin().into()
    }

    /// A triangle as the kernels see it.
    pub fn triangle(&self, face: impl Into<FaceId>) -> Triangle {
        let FaceId { instance, triangle } = face.into();
        self.packed().triangle(self.geometry, instance, triangle).map(wide)
    }

    /// Of the flat mesh.
    pub fn triangle_count(&self) -> u32 {
        self.geometry.merged().indices.len() as u32
    }

    /// Kept between calls, since it costs far more than a few points do.
    pub fn neighbourhood(&self, surface: &Surface) -> &Neighbourhood {
        self.neighbourhood.get().unwrap_or_else(|| {
            // Built outside the lock: a thread that waits for rayon may take up a second call.
            let built = Neighbourhood::new(self, surface);
            self.neighbourhood.get_or_init(|| built)
        })
    }

    /// Settles on a BVH for up to so many rays, which may then come from several threads.
    pub fn expect(&self, rays: u64) -> Result<(), Error> {
        Ok(self.tracer.expect(rays)?)
    }

    pub fn occluded(&self, rays: &[Ray]) -> Result<Vec<bool>, Error> {
        Ok(self.tracer.for_rays(rays.len() as u64)?.occluded(rays)?)
    }

    pub fn closest(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>, Error> {
        let hits = self.tracer.for_rays(rays.len() as u64)?.closest_instance(rays)?;
        Ok(hits.into_iter().map(|hit| hit.map(Hit::from)).collect())
    }

    /// Each query's value for each probe. The meter counts probes, as the first query passes them.
    pub fn sum<const N: usize>(
        &self,
        probes: &[Probe],
        queries: [Query; N],
        meter: &mut Meter,
    ) -> Result<Vec<[f64; N]>, Error> {
        let each: u64 = queries.iter().map(|query| query.directions().count() as u64).sum();
        let tracer = self.tracer.for_rays(each.saturating_mul(probes.len() as u64))?;
        let device = tracer.device();
        let fitting = device.limits().buffer_bytes() / size_of::<Probe>() as u64;
        let mut values = Vec::with_capacity(probes.len());
        for probes in probes.chunks(fitting.clamp(1, Self::PROBES) as usize) {
            let (first, uploaded) = (values.len(), device.upload(probes)?);
            values.resize(first + probes.len(), [0.0; N]);
            for (column, &query) in queries.iter().enumerate() {
                let (directions, mut stage) = (query.directions(), meter.stage());
                let report = |finished| stage(if column == 0 { finished } else { 0 });
                let sums = Self::launch(&tracer, &uploaded, probes.len() as u64, query, report)?;
                for (probe, sum) in (first..values.len()).zip(sums) {
                    if sum & UNFINISHED != 0 {
                        let ray = probe * directions.count();
                        return Err(occlude_trace::Error::Unfinished { ray }.into());
                    }
                    values[probe][column] = directions.value(sum);
                }
            }
        }
        Ok(values)
    }

    /// The open share or weight of `directions` for each probe.
    pub fn open(
        &self,
        probes: &[Probe],
        directions: &Directions,
        distance: f64,
        meter: &mut Meter,
    ) -> Result<Vec<f64>, Error> {
        Ok(self.sum(probes, [Query::Open(directions, distance)], meter)?.into_flattened())
    }

    /// `finished` gets the number of probes that are done.
    fn launch(
        tracer: &Tracer,
        probes: &Buffer,
        count: u64,
        query: Query,
        mut finished: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Vec<u64>, Error> {
        use ProgramId::{Bake, BakeInside, BakeInsideInstanced, BakeInstanced};
        let (programs, directions, distance, outward) = match query {
            Query::Open(directions, distance) => {
                ([Bake, BakeInstanced], directions, distance, None)
            }
            Query::Inside(directions, outward) => {
                ([BakeInside, BakeInsideInstanced], directions, f64::INFINITY, Some(outward))
            }
        };
        let program = tracer.choose(programs);
        let device = tracer.device();
        let (records, sums) = (device.upload(&directions.records)?, device.buffer(8 * count)?);
        let buffers = [tracer.buffer(), probes, &records, &sums];
        let buffers: Vec<_> = buffers.into_iter().chain(outward).collect();
        let each = directions.count() as u64;
        let record = |list: &mut CommandList, batch: std::ops::Range<u64>| {
            if batch.start == 0 {
                list.fill(&sums, 0)?;
            }
            let launch = Launch {
                nadir: directions.nadir,
                first_probe: (batch.start / each) as u32,
                first_direction: (batch.start % each) as u32,
                ray_count: (batch.end - batch.start) as u32,
                direction_count: each as u32,
                is_even: directions.is_even.into(),
                distance: distance as f32,
            };
            // SAFETY: these are the program's bindings. The rays lie within the probes and the
            // directions, `outward` covers the flat mesh, and the traversal is bounded.
            unsafe {
                list.dispatch(program, &buffers, &launch, launch.ray_count.div_ceil(TRACE_GROUP))
            };
            Ok(())
        };
        tracer.run_batches(count * each, record, |rays| finished(rays.done / each))?;
        Ok(device.download(&sums)?)
    }
}
