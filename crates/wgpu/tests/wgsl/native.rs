//! wgpu, on the first device that it finds.

use crate::runtime::{Program, ROW, Runtime};
use occlude_pack::Ray;
use occlude_wgpu::Gpu;
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

pub struct Native {
    gpu: Gpu,
    /// A software driver takes seconds to compile one.
    pipelines: Mutex<HashMap<Program, wgpu::ComputePipeline>>,
}

impl Native {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Native> = LazyLock::new(|| Native {
            gpu: Gpu::open(|_| true).unwrap(),
            pipelines: Mutex::default(),
        });
        &SHARED
    }

    fn module(&self, program: &Program) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(program.source.as_str().into());
        self.gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    fn compute_pipeline(&self, program: &Program) -> wgpu::ComputePipeline {
        let tag = program.tag.map(|tag| ("OCCLUDE_TAG", tag.into()));
        let compile = || self.gpu.pipeline(&self.module(program), tag.as_slice());
        self.pipelines.lock().unwrap().entry(program.clone()).or_insert_with(compile).clone()
    }

    fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        program: &Program,
        buffers: [&wgpu::Buffer; 3],
        height: u32,
    ) {
        let (device, module) = (&self.gpu.device, &self.module(program));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: ROW, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &self.gpu.bind(&pipeline.get_bind_group_layout(0), buffers), &[]);
        pass.draw(0..3, 0..1);
    }
}

impl Runtime for Native {
    fn run(&self, program: &Program, scene: &[u8], rays: &[Ray], answer_bytes: usize) -> Vec<u8> {
        let gpu = &self.gpu;
        let answers = gpu.output(answer_bytes as u64, wgpu::BufferUsages::STORAGE);
        let buffers = [&gpu.upload(scene), &gpu.upload(rays), &answers];
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if program.in_fragments {
            self.draw(&mut encoder, program, buffers, (rays.len() as u32).div_ceil(ROW));
        } else {
            let pass = encoder.begin_compute_pass(&Default::default());
            gpu.dispatch(pass, &self.compute_pipeline(program), buffers);
        }
        gpu.queue.submit([encoder.finish()]);
        gpu.download(&answers).unwrap()
    }
}

#[test]
fn a_dispatch_reaches_more_rays_than_one_row_of_workgroups_holds() {
    let scene = occlude_harness::Model::torus().pack(Default::default()).unwrap();
    // As many as a set of the benchmark's suite has.
    let rays = vec![Ray::new([0.0; 3], [0.0; 3]); 1 << 22];
    let program = Program::new("u32", "index + mask");
    let answers: Vec<u32> = program.run_masked(Native::shared(), &scene, &rays, 1);
    assert!(answers.into_iter().eq(1..=1 << 22));
}
