//! A scene on a device, and its queries.

#![allow(unsafe_code, reason = "vouches for the accesses of the traversal kernels")]

use crate::answer::{Answer, InstanceHit};
use crate::arrays::{Rays, Results};
use crate::batch::Progress;
use crate::buffer::Buffer;
use crate::build::{Launch, Status};
use crate::commands::CommandList;
use crate::device::{AsDevice, Device, default_vec};
use crate::error::{Error, require, within};
use crate::limits::RAY_BYTES;
use crate::query::sealed::Programs;
use crate::query::{
    Closest, ClosestInstance, ClosestSurface, Contains, Count, Occluded, Query, Visible,
};
use crate::rows;
use crate::stream::{self, Drain, Fill, Record, read_ahead};
use occlude_pack::{Hit, Ray, Scene, SceneOptions, Storage};
use occlude_shaders::{
    ProgramId,
    layout::{ALL_INSTANCES, TAG_INSTANCED, TRACE_GROUP},
};
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// A scene on a device, which answers any number of rays in bounded memory. Any number of threads
/// can use it at once, and clones share the upload.
#[derive(Clone, Debug)]
pub struct Tracer {
    device: Device,
    buffer: Buffer,
    options: SceneOptions,
    instanced: bool,
    has_oriented_nodes: bool,
    mask: u32,
    /// Tells the device whether its learned batch size is this scene's.
    number: u64,
    /// What the builder reports, for a scene that was built on the device.
    status: Option<Status>,
    twins_unknown: bool,
}

impl Tracer {
    /// Uploads a scene.
    pub fn new(device: &impl AsDevice, scene: &Scene) -> Result<Self, Error> {
        let device = device.as_device();
        Self::uploaded_by(device, scene, |bytes| device.upload(bytes))
    }

    /// Adds the upload of a scene to `list`, which then holds the staging memory.
    ///
    /// # Safety
    /// The list runs before any query of the result does.
    pub unsafe fn record_upload(
        device: &impl AsDevice,
        scene: &Scene,
        list: &mut CommandList,
    ) -> Result<Self, Error> {
        let device = device.as_device();
        Self::uploaded_by(device, scene, |bytes| device.record_upload(list, bytes))
    }

    fn uploaded_by(
        device: &Device,
        scene: &Scene,
        upload: impl FnOnce(&[u8]) -> Result<Buffer, Error>,
    ) -> Result<Self, Error> {
        let size = scene.bytes().len() as u64;
        within("bytes in the packed scene", size, device.limits().buffer_bytes())?;
        let tracer =
            Self::over(device, upload(scene.bytes())?, scene.options(), scene.is_instanced());
        Ok(Self { has_oriented_nodes: scene.has_oriented_nodes(), ..tracer })
    }

    /// The tracer of a scene that the builder writes to `buffer`.
    pub(crate) fn built(device: &Device, buffer: &Buffer, status: Status, launch: Launch) -> Self {
        let instanced = launch.tag == TAG_INSTANCED;
        let tracer = Self::over(device, buffer.clone(), SceneOptions::default(), instanced);
        Self { status: Some(status), twins_unknown: launch.twins_unknown != 0, ..tracer }
    }

    fn over(device: &Device, buffer: Buffer, options: SceneOptions, instanced: bool) -> Self {
        static SCENES: AtomicU64 = AtomicU64::new(0);
        Self {
            device: device.clone(),
            buffer: buffer.read_only(),
            options,
            instanced,
            has_oriented_nodes: false,
            mask: ALL_INSTANCES,
            number: SCENES.fetch_add(1, Relaxed),
            status: None,
            twins_unknown: false,
        }
    }

    /// The device that holds the scene.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The scene's packed bytes, for a shader that uses the HLSL include. They cannot be written.
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// How the scene was packed.
    pub fn options(&self) -> SceneOptions {
        self.options
    }

    /// The same upload, in which rays meet only the instances whose mask shares a bit with `mask`.
    /// A scene without instances has every bit.
    pub fn with_mask(&self, mask: u32) -> Self {
        Self { mask, ..self.clone() }
    }

    pub(crate) fn mask(&self) -> u32 {
        self.mask
    }

    /// Whether each ray is blocked: the any-hit query of a shadow ray.
    pub fn occluded(&self, rays: &[Ray]) -> Result<Vec<bool>, Error> {
        self.collect::<Occluded>(rays)
    }

    /// The same into a slice as long as `rays`. After an error its contents mean nothing.
    pub fn occluded_into(&self, rays: &[Ray], answers: &mut [bool]) -> Result<(), Error> {
        self.query::<Occluded>(rays, answers, |_| ControlFlow::Continue(()))
    }

    /// Each ray's closest hit. The scene must have been packed with `triangle_map`.
    pub fn closest(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>, Error> {
        self.collect::<Closest>(rays)
    }

    /// The same into a slice as long as `rays`. After an error its contents mean nothing.
    pub fn closest_into(&self, rays: &[Ray], hits: &mut [Option<Hit>]) -> Result<(), Error> {
        self.query::<Closest>(rays, hits, |_| ControlFlow::Continue(()))
    }

    /// Each ray's closest hit, and the instance that it lies in.
    pub fn closest_instance(&self, rays: &[Ray]) -> Result<Vec<Option<InstanceHit>>, Error> {
        self.collect::<ClosestInstance>(rays)
    }

    /// How many times each ray crosses a surface. A crossing at an edge or a vertex counts once.
    pub fn count(&self, rays: &[Ray]) -> Result<Vec<u32>, Error> {
        self.collect::<Count>(rays)
    }

    /// Whether each point lies inside the closed mesh, whatever its winding. For an open mesh it
    /// is whether an odd number of faces lie above the point, along +Z.
    pub fn contains(&self, points: &[[f32; 3]]) -> Result<Vec<bool>, Error> {
        self.collect_made::<Contains>(points.len(), |at| Ray::new(points[at], [0.0, 0.0, 1.0]))
    }

    /// Whether `from[i]` and `to[i]` see each other. Either may lie on a surface.
    pub fn visible(&self, from: &[[f32; 3]], to: &[[f32; 3]]) -> Result<Vec<bool>, Error> {
        require(from.len() == to.len(), || {
            format!("{} points cannot be paired with {}", from.len(), to.len())
        })?;
        self.collect_made::<Visible>(from.len(), |at| Ray::between(from[at], to[at]))
    }

    fn collect<Q: Query>(&self, rays: &[Ray]) -> Result<Vec<Q::Answer>, Error> {
        let mut answers = default_vec(rays.len())?;
        self.query::<Q>(rays, &mut answers, |_| ControlFlow::Continue(())).map(|()| answers)
    }

    /// Makes the rays straight into staging memory, a batch at a time.
    fn collect_made<Q: Query>(
        &self,
        count: usize,
        ray: impl Fn(usize) -> Ray + Sync,
    ) -> Result<Vec<Q::Answer>, Error> {
        let mut answers = default_vec(count)?;
        let fill = |first, to: &mut [Ray]| (first..).zip(to).for_each(|(at, to)| *to = ray(at));
        let drain = stream::into_slice(&self.device, &mut answers);
        self.stream::<Q>(count, &fill, drain, |_| ControlFlow::Continue(()))?;
        Ok(answers)
    }

    /// Any query, into a slice as long as `rays`. It calls `progress` on this thread after each
    /// batch. After an error the answers mean nothing.
    pub fn query<Q: Query>(
        &self,
        rays: &[Ray],
        answers: &mut [Q::Answer],
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        require(rays.len() == answers.len(), || {
            format!("there are {} rays, but room for {} answers", rays.len(), answers.len())
        })?;
        let fill = |first, to: &mut [Ray]| {
            stream::write_past_cache(rays[first..].iter().map(read_ahead).copied(), to)
        };
        self.stream::<Q>(rays.len(), &fill, stream::into_slice(&self.device, answers), progress)
    }

    /// [`Tracer::query`] for `count` rays that lie in any form. `make` writes a run of them, and
    /// `take` gets a run of answers, once for each. Both are given the number of the run's first
    /// ray, on several threads at once.
    pub fn query_in_runs<Q: Query>(
        &self,
        count: usize,
        make: impl Fn(usize, &mut [Ray]) + Sync,
        take: impl Fn(usize, &[Q::Answer]) + Sync,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let drain = stream::into_runs(&self.device, &take);
        self.stream::<Q>(count, &stream::from_runs(&make), drain, progress)
    }

    /// The same for rays with one range, whose origins and directions lie in two slices.
    pub fn query_separate<Q: Query>(
        &self,
        [origins, directions]: [&[[f32; 3]]; 2],
        [tmin, tmax]: [f32; 2],
        take: impl Fn(usize, &[Q::Answer]) + Sync,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        require(origins.len() == directions.len(), || {
            format!(
                "{} origins cannot be paired with {} directions",
                origins.len(),
                directions.len()
            )
        })?;
        let fill = |first: usize, to: &mut [Ray]| {
            let [origins, directions] =
                [origins, directions].map(|all| all[first..].iter().map(read_ahead));
            let ray = |(&origin, &direction)| Ray { origin, tmin, direction, tmax };
            stream::write_past_cache(origins.zip(directions).map(ray), to);
        };
        self.stream::<Q>(origins.len(), &fill, stream::into_runs(&self.device, &take), progress)
    }

    fn stream<Q: Query>(
        &self,
        count: usize,
        fill: Fill<'_>,
        mut drain: impl Drain<Q::Answer>,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        // Fails alike for any number of rays, none included.
        self.program::<Q>()?;
        let record: Record = &|list, rays, answers| self.record::<Q>(list, rays, answers);
        let result = self.device.with_batch_size(self.number, |size| {
            stream::trace(&self.device, record, size, count, fill, &mut drain, progress)
        });
        // A build from bad input leaves every ray unfinished, and knows why.
        if let (Err(Error::Unfinished { .. }), Some(status)) = (&result, &self.status) {
            status.read(&self.device)?;
        }
        result
    }

    /// Adds a query to `list`. It reads all the [`Ray`]s of one buffer, and writes an
    /// [`Answer::Raw`] for each to the start of the other.
    pub fn record<Q: Query>(
        &self,
        list: &mut CommandList,
        rays: &Buffer,
        answers: &Buffer,
    ) -> Result<(), Error> {
        if Q::PROGRAMS == ClosestSurface::PROGRAMS {
            let rays = Rays::interleaved(rays)?;
            return self.record_arrays(list, &rays, Results::SurfaceHits(answers));
        }
        // SAFETY: this is the query's program for the scene's kind.
        unsafe { self.record_program::<Q::Answer>(list, self.program::<Q>()?, rays, answers) }
    }

    /// The program that answers a query on this scene.
    pub fn program<Q: Query>(&self) -> Result<ProgramId, Error> {
        require(self.options.triangle_map || !Q::NEEDS_PRIMITIVE_IDS, || {
            "closest hits, counts and inside tests need a scene packed with `triangle_map`".into()
        })?;
        require(!self.twins_unknown || Q::PROGRAMS != Contains::PROGRAMS, || {
            "the device's builder does not look for faces that are written twice, so inside tests \
             need `distinct_faces`, or a scene that was packed on the CPU"
                .into()
        })?;
        let [exact, compact, instanced] = Q::PROGRAMS;
        let is_compact = self.options.storage == Storage::Compact && !self.instanced;
        Ok(if is_compact { compact } else { self.choose([exact, instanced]) })
    }

    /// Of the programs for a mesh in exact storage and for instances, the one that reads this scene.
    pub fn choose(&self, [mesh, instanced]: [ProgramId; 2]) -> ProgramId {
        match (self.instanced, self.has_oriented_nodes) {
            (true, _) => instanced,
            (false, true) => mesh.for_oriented_nodes(),
            (false, false) => mesh,
        }
    }

    /// Whether the scene has instances or cut-outs, which a shader needs `OCCLUDE_INSTANCES` for.
    pub fn is_instanced(&self) -> bool {
        self.instanced
    }

    /// [`Tracer::record`] for any program that takes the scene, rays, answers, the number of rays and a mask.
    ///
    /// # Safety
    /// `program` is compiled from `entry/query.hlsl` for this kind of scene or for any, and writes an `A::Raw` for each ray.
    pub unsafe fn record_program<A: Answer>(
        &self,
        list: &mut CommandList,
        program: ProgramId,
        rays: &Buffer,
        answers: &Buffer,
    ) -> Result<(), Error> {
        let (count, room) = (ray_count(rays)?, answers.size() / size_of::<A::Raw>() as u64);
        require(count <= room, || format!("there are {count} rays, but room for {room} answers"))?;
        answers.check_writable(&[rays])?;
        for range in self.device.limits().dispatches(count, TRACE_GROUP) {
            let count = (range.end - range.start) as u32;
            let rays = rays.slice_of::<Ray>(range.clone())?;
            let buffers = [&self.buffer, &rays, &answers.slice_of::<A::Raw>(range)?];
            let (launch, groups) = ([count, self.mask], rows::groups(&self.device, program, count));
            // SAFETY: the scene was packed by this release, the slices hold this many rays and
            // answers, and the kernel takes any bits as a ray.
            unsafe { list.dispatch(program, &buffers, &launch, groups) };
        }
        Ok(())
    }

    /// Runs work on `rays` rays in batches of the size that the device has learned, so that no
    /// submission lasts long. `record` adds one batch's commands, and `progress` follows each.
    ///
    /// A batch starts at a multiple of 64, holds at most 2^26 rays, and fits one dispatch in
    /// workgroups of [`TRACE_GROUP`].
    pub fn run_batches(
        &self,
        rays: u64,
        mut record: impl FnMut(&mut CommandList, Range<u64>) -> Result<(), Error>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.device.with_batch_size(self.number, |size| {
            let mut done = 0;
            while done < rays {
                let count = self.device.limits().dispatch_rays(TRACE_GROUP, size.get());
                let (count, mut list) = (count.min(rays - done), CommandList::new());
                record(&mut list, done..done + count)?;
                let (submission, start) = (self.device.submit(list)?, Instant::now());
                submission.wait()?;
                size.learn(count, start.elapsed());
                done += count;
                Progress::report(done, rays, &mut progress)?;
            }
            Ok(())
        })
    }
}

pub(crate) fn ray_count(rays: &Buffer) -> Result<u64, Error> {
    require(rays.size().is_multiple_of(RAY_BYTES), || {
        format!("{} bytes are no whole number of rays, which have {RAY_BYTES}", rays.size())
    })?;
    Ok(rays.size() / RAY_BYTES)
}
