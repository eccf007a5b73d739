//! Runs a query of occlude's WGSL on each ray of a buffer, for its tests and its benchmark.
//!
//! Programs need none of this. They depend on `occlude-pack`, as the example does.

use anyhow::{Context, Result};
use bytemuck::Pod;
use occlude_pack::Ray;
use std::sync::mpsc;
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, Features};

/// The bindings and the compute entry point. It follows the library, and needs a type `Answer`
/// and `fn query(ray: OccludeRay, index: u32) -> Answer`.
pub const TRACE: &str = include_str!("trace.wgsl");

/// The threads of a workgroup, as in [`TRACE`].
pub const GROUP: u32 = 64;

/// A device of wgpu's, with all the limits that its adapter allows.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The device, which can write timestamps if its adapter can.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the first adapter that `wanted` accepts. `WGPU_BACKEND` narrows the choice.
    pub fn open(wanted: impl Fn(&wgpu::AdapterInfo) -> bool) -> Result<Self> {
        let instance = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
        };
        let instance = wgpu::Instance::new(instance);
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let adapter = adapters.iter().find(|adapter| wanted(&adapter.get_info()));
        let adapter = adapter.context("wgpu finds no such device")?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: adapter.features() & Features::TIMESTAMP_QUERY,
                required_limits: adapter.limits(),
                ..Default::default()
            }))?;
        Ok(Self { device, queue })
    }

    /// A storage buffer that holds `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> wgpu::Buffer {
        let (contents, usage) = (bytemuck::cast_slice(data), BufferUsages::STORAGE);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// A buffer of zeros that [`Gpu::download`] can read.
    pub fn output(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        let usage = usage | BufferUsages::COPY_SRC;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// What `buffer` holds once all earlier submissions have run.
    pub fn download<T: Pod + Send>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let (sender, receiver) = mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(
            &self.device,
            &self.queue,
            &buffer.slice(..),
            move |bytes| _ = sender.send(bytes.map(|it| bytemuck::pod_collect_to_vec(&it))),
        );
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(receiver.recv()??)
    }

    /// The pipeline of a module that holds [`TRACE`], with these values for its overrides.
    pub fn pipeline(
        &self,
        module: &wgpu::ShaderModule,
        constants: &[(&str, f64)],
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: Some("trace"),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                ..Default::default()
            },
            cache: None,
        })
    }

    /// Binds the scene, the rays and the answers.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: [&wgpu::Buffer; 3],
    ) -> wgpu::BindGroup {
        let entries = [0, 1, 2].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: buffers[binding as usize].as_entire_binding(),
        });
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        self.device.create_bind_group(&descriptor)
    }

    /// Records the trace of all the rays. `buffers` are the scene, the rays and the answers.
    pub fn dispatch(
        &self,
        mut pass: wgpu::ComputePass,
        pipeline: &wgpu::ComputePipeline,
        buffers @ [_, rays, _]: [&wgpu::Buffer; 3],
    ) {
        let groups = (rays.size() / size_of::<Ray>() as u64).div_ceil(GROUP.into()) as u32;
        let rows = groups.div_ceil(self.device.limits().max_compute_workgroups_per_dimension);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind(&pipeline.get_bind_group_layout(0), buffers), &[]);
        pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
    }
}
