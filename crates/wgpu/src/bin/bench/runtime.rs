//! wgpu as the benchmark's runtime for the WGSL.

use anyhow::{Context, Result, bail, ensure};
use occlude_harness::{Uploaded, WgslRuntime};
use occlude_pack::{Ray, Scene, WGSL};
use occlude_shaders::layout::{TAG_EXACT, TAG_INSTANCED};
use occlude_vk::{Answer, Error, Job};
use occlude_wgpu::{Gpu, TRACE};
use rayon::prelude::*;
use std::collections::HashSet;
use std::time::Duration;
use wgpu::{BufferUsages, ShaderRuntimeChecks};

const QUERY: &str = "alias Answer = u32;
fn query(ray: OccludeRay, index: u32) -> u32 { return occlude_query(0u, ray); }";

pub struct Runtime {
    gpu: Gpu,
    variants: Vec<Variant>,
}

struct Variant {
    /// Empty for what a user gets by default.
    name: String,
    for_meshes: wgpu::ComputePipeline,
    for_instances: wgpu::ComputePipeline,
}

struct GpuScene {
    buffer: wgpu::Buffer,
    instanced: bool,
}

impl Runtime {
    /// Runs our library with wgpu's checks and without, and the `others`, each a name and a text.
    pub fn new(gpu: Gpu, others: &[(String, String)]) -> Result<Self> {
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        ensure!(has_timestamps, "this device has no timestamps, so nothing can be timed");
        let checked = ShaderRuntimeChecks::checked();
        let mut libraries =
            vec![("", WGSL, checked), ("trusted", WGSL, ShaderRuntimeChecks::unchecked())];
        libraries.extend(others.iter().map(|(name, text)| (&**name, &**text, checked)));
        let compiled = libraries.into_par_iter().map(|(name, text, checks)| {
            compile(&gpu, name, text, checks).with_context(|| format!("cannot compile {name}"))
        });
        let variants = compiled.collect::<Result<Vec<_>>>()?.into_flattened();
        let names = HashSet::<&String>::from_iter(variants.iter().map(|it| &it.name));
        ensure!(names.len() == variants.len(), "two variants have one name; rename a file");
        Ok(Self { gpu, variants })
    }

    fn upload(&self, what: &'static str, bytes: &[u8]) -> Result<wgpu::Buffer, Error> {
        let limits = self.gpu.device.limits();
        let limit = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        match bytes.len() as u64 {
            size if size > limit => Err(Error::TooLarge { what, size, limit }),
            _ => Ok(self.gpu.upload(bytes)),
        }
    }
}

/// A library as it is, and with `OCCLUDE_TAG` set.
fn compile(
    gpu: &Gpu,
    name: &str,
    library: &str,
    checks: ShaderRuntimeChecks,
) -> Result<[Variant; 2]> {
    let source = wgpu::ShaderSource::Wgsl([library, TRACE, QUERY].concat().into());
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(name), source };
    let errors = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    // SAFETY: only our own library goes unchecked. On a scene that this release packed, its loops
    // end and its indices are in bounds.
    #[allow(unsafe_code, reason = "measures what wgpu's checks cost")]
    let module = unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) };
    if let Some(error) = pollster::block_on(errors.pop()) {
        bail!("{error}");
    }
    let tagged = |tag: u32| gpu.pipeline(&module, &[("OCCLUDE_TAG", tag.into())]);
    let (any, (for_meshes, for_instances)) = rayon::join(
        || gpu.pipeline(&module, &[]),
        || rayon::join(|| tagged(TAG_EXACT), || tagged(TAG_INSTANCED)),
    );
    let with_tag = if name.is_empty() { "tag".into() } else { format!("{name}+tag") };
    Ok([
        Variant { name: name.into(), for_meshes: any.clone(), for_instances: any },
        Variant { name: with_tag, for_meshes, for_instances },
    ])
}

impl WgslRuntime for Runtime {
    fn variants(&self) -> Vec<String> {
        self.variants.iter().map(|it| it.name.clone()).filter(|name| !name.is_empty()).collect()
    }

    fn upload_scene(&self, scene: &Scene) -> Result<Uploaded, Error> {
        let buffer = self.upload("bytes in the packed scene", scene.bytes())?;
        Ok(Box::new(GpuScene { buffer, instanced: scene.is_instanced() }))
    }

    fn upload_rays(&self, rays: &[Ray]) -> Result<Uploaded, Error> {
        Ok(Box::new(self.upload("bytes of rays", bytemuck::cast_slice(rays))?))
    }

    fn job(
        &self,
        variant: Option<&str>,
        scene: &Uploaded,
        rays: &Uploaded,
    ) -> Result<Box<dyn Job<Answer = bool> + Send>, Error> {
        let variant = self.variants.iter().find(|it| it.name == variant.unwrap_or_default());
        let (Some(variant), Some(GpuScene { buffer, instanced }), Some(rays)) =
            (variant, scene.downcast_ref(), rays.downcast_ref::<wgpu::Buffer>())
        else {
            return Err(Error::WrongDevice);
        };
        let pipeline = if *instanced { &variant.for_instances } else { &variant.for_meshes };
        let (gpu, ray_count) = (self.gpu.clone(), rays.size() / size_of::<Ray>() as u64);
        let clock =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        Ok(Box::new(Trace {
            pipeline: pipeline.clone(),
            buffers: [
                buffer.clone(),
                rays.clone(),
                gpu.output(4 * ray_count, BufferUsages::STORAGE),
            ],
            clock: gpu.device.create_query_set(&clock),
            ticks: gpu.output(16, BufferUsages::QUERY_RESOLVE),
            gpu,
        }))
    }
}

struct Trace {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    /// The scene, the rays and the answers.
    buffers: [wgpu::Buffer; 3],
    clock: wgpu::QuerySet,
    ticks: wgpu::Buffer,
}

impl Job for Trace {
    type Answer = bool;

    fn time(&self) -> Result<Duration, Error> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.clock,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let pass = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let pass = encoder.begin_compute_pass(&pass);
        self.gpu.dispatch(pass, &self.pipeline, self.buffers.each_ref());
        encoder.resolve_query_set(&self.clock, 0..2, &self.ticks, 0);
        self.gpu.queue.submit([encoder.finish()]);
        let ticks: Vec<u64> = self.gpu.download(&self.ticks).map_err(|_| Error::DeviceLost)?;
        let period = f64::from(self.gpu.queue.get_timestamp_period());
        Ok(Duration::from_nanos((ticks[1].saturating_sub(ticks[0]) as f64 * period) as u64))
    }

    fn answers(&self) -> Result<Vec<bool>, Error> {
        let [.., answers] = &self.buffers;
        let words = self.gpu.download(answers).map_err(|_| Error::DeviceLost)?;
        let answer = |(ray, word)| bool::from_raw(word).ok_or(Error::Unfinished { ray });
        words.into_iter().enumerate().map(answer).collect()
    }
}
