//! A scene on a device, and its queries.

#![allow(unsafe_code, reason = "vouches for the accesses of the traversal kernels")]

use crate::answer::Answer;
use crate::batch::Progress;
use crate::buffer::Buffer;
use crate::commands::CommandList;
use crate::device::{AsDevice, Device, default_vec};
use crate::error::{Error, require, within};
use crate::limits::RAY_BYTES;
use crate::staging::host_bytes;
use crate::stream::{self, Record};
use occlude_pack::{Hit, Ray, Scene, SceneOptions, Storage};
use occlude_shaders::{
    ProgramId,
    layout::{ALL_INSTANCES, TREE_GROUP},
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
    /// Tells the device whether its learned batch size is this scene's.
    number: u64,
}

impl Tracer {
    /// Uploads a scene.
    pub fn new(device: &impl AsDevice, scene: &Scene) -> Result<Self, Error> {
        let device = device.as_device();
        Self::filled_by(device, scene, |buffer| device.write(buffer, scene.bytes()))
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
        Self::filled_by(device, scene, |buffer| {
            let mut staging = device.host_buffer(buffer.size())?;
            // SAFETY: the buffer is new.
            unsafe { host_bytes(&mut staging) }.copy_from_slice(scene.bytes());
            list.copy(&staging, buffer)
        })
    }

    fn filled_by(
        device: &Device,
        scene: &Scene,
        fill: impl FnOnce(&Buffer) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        static SCENES: AtomicU64 = AtomicU64::new(0);
        let size = scene.bytes().len() as u64;
        within("bytes in the packed scene", size, device.limits().buffer_bytes())?;
        let buffer = device.buffer(size)?;
        fill(&buffer)?;
        let (buffer, number) = (buffer.read_only(), SCENES.fetch_add(1, Relaxed));
        Ok(Self { device: device.clone(), buffer, options: scene.options(), number })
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

    /// Whether each ray is blocked: the any-hit query of a shadow ray.
    pub fn occluded(&self, rays: &[Ray]) -> Result<Vec<bool>, Error> {
        let mut answers = default_vec(rays.len())?;
        self.occluded_into(rays, &mut answers).map(|()| answers)
    }

    /// The same into a slice as long as `rays`. After an error its contents mean nothing.
    pub fn occluded_into(&self, rays: &[Ray], answers: &mut [bool]) -> Result<(), Error> {
        self.occluded_with(rays, answers, |_| ControlFlow::Continue(()))
    }

    /// The same, and calls `progress` on this thread after each batch.
    pub fn occluded_with(
        &self,
        rays: &[Ray],
        answers: &mut [bool],
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.stream(&|list, from, to| self.record_occluded(list, from, to), rays, answers, progress)
    }

    /// Each ray's closest hit. The scene must have been packed with `triangle_map`.
    pub fn closest(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>, Error> {
        let mut hits = default_vec(rays.len())?;
        self.closest_into(rays, &mut hits).map(|()| hits)
    }

    /// The same into a slice as long as `rays`. After an error its contents mean nothing.
    pub fn closest_into(&self, rays: &[Ray], hits: &mut [Option<Hit>]) -> Result<(), Error> {
        self.closest_with(rays, hits, |_| ControlFlow::Continue(()))
    }

    /// The same, and calls `progress` on this thread after each batch.
    pub fn closest_with(
        &self,
        rays: &[Ray],
        hits: &mut [Option<Hit>],
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        // Fails alike for any number of rays, none included.
        self.closest_program()?;
        self.stream(&|list, from, to| self.record_closest(list, from, to), rays, hits, progress)
    }

    fn stream<A: Answer>(
        &self,
        record: Record<'_>,
        rays: &[Ray],
        answers: &mut [A],
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.device.with_batch_size(self.number, |size| {
            stream::trace(&self.device, record, size, rays, answers, progress)
        })
    }

    /// Adds an occlusion query to `list`. It reads all the [`Ray`]s of one buffer, and writes a
    /// `u32` for each to the start of the other, which [`Answer::from_raw`] explains.
    pub fn record_occluded(
        &self,
        list: &mut CommandList,
        rays: &Buffer,
        answers: &Buffer,
    ) -> Result<(), Error> {
        let program = match self.options.storage {
            Storage::Exact => ProgramId::Tree,
            Storage::Compact => ProgramId::TreeCompact,
        };
        // SAFETY: this is the occlusion program of the scene's storage.
        unsafe { self.record_program::<bool>(list, program, rays, answers) }
    }

    /// The same for a closest-hit query, which writes a [`Hit`] for each ray.
    pub fn record_closest(
        &self,
        list: &mut CommandList,
        rays: &Buffer,
        hits: &Buffer,
    ) -> Result<(), Error> {
        // SAFETY: this is the closest-hit program of the scene's storage.
        unsafe { self.record_program::<Option<Hit>>(list, self.closest_program()?, rays, hits) }
    }

    fn closest_program(&self) -> Result<ProgramId, Error> {
        require(self.options.triangle_map, || {
            "the closest hit needs a scene that was packed with `triangle_map`".into()
        })?;
        Ok(match self.options.storage {
            Storage::Exact => ProgramId::TreeClosest,
            Storage::Compact => ProgramId::TreeCompactClosest,
        })
    }

    /// The same for any program that takes the scene, rays, answers and the number of rays.
    ///
    /// # Safety
    /// `program` is compiled from `entry/query.hlsl`, and writes an `A::Raw` for each ray.
    pub unsafe fn record_program<A: Answer>(
        &self,
        list: &mut CommandList,
        program: ProgramId,
        rays: &Buffer,
        answers: &Buffer,
    ) -> Result<(), Error> {
        let (count, room) = (rays.size() / RAY_BYTES, answers.size() / size_of::<A::Raw>() as u64);
        require(rays.size().is_multiple_of(RAY_BYTES), || {
            format!("{} bytes are no whole number of rays, which have {RAY_BYTES}", rays.size())
        })?;
        require(count <= room, || format!("there are {count} rays, but room for {room} answers"))?;
        answers.check_writable(&[rays])?;
        for range in self.device.limits().dispatches(count, TREE_GROUP) {
            let count = (range.end - range.start) as u32;
            let rays = rays.slice_of::<Ray>(range.clone())?;
            let buffers = [&self.buffer, &rays, &answers.slice_of::<A::Raw>(range)?];
            let launch = [count, ALL_INSTANCES];
            // SAFETY: the scene was packed by this release, the slices hold this many rays and
            // answers, and the kernel takes any bits as a ray.
            unsafe { list.dispatch(program, &buffers, &launch, count.div_ceil(TREE_GROUP)) };
        }
        Ok(())
    }

    /// Runs work on `rays` rays in batches of the size that the device has learned, so that no
    /// submission lasts long. `record` adds one batch's commands, and `progress` follows each.
    ///
    /// A batch starts at a multiple of 64, holds at most 2^26 rays, and fits one dispatch in
    /// workgroups of [`TREE_GROUP`].
    pub fn run_batches(
        &self,
        rays: u64,
        mut record: impl FnMut(&mut CommandList, Range<u64>) -> Result<(), Error>,
        mut progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.device.with_batch_size(self.number, |size| {
            let mut done = 0;
            while done < rays {
                let count = self.device.limits().dispatch_rays(TREE_GROUP, size.get());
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
