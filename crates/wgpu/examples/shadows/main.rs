//! Draws tumbling boxes with traced shadows, and rebuilds the top level for each frame.
//!
//! It needs no window: the frames go to an animated PNG, `shadows.png` unless an argument names another.

use anyhow::Result;
use glam::{Mat4, Quat, Vec3, Vec4};
use occlude_pack::{Geometry, Instance, Scene, Transform, Triangles};
use std::f32::consts::TAU;
use std::fs::File;
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 640, height: 400, depth_or_array_layers: 1 };
const FRAMES: u32 = 60;
const BOXES: u32 = 48;
const COLOUR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// A cube's corner has a bit for each axis. Its triangles face outwards.
#[rustfmt::skip]
const CUBE: [[u32; 3]; 12] = [
    [0, 2, 1], [1, 2, 3], [4, 5, 6], [5, 7, 6], [0, 1, 4], [1, 5, 4],
    [2, 6, 3], [3, 6, 7], [0, 4, 2], [2, 4, 6], [1, 3, 5], [3, 7, 5],
];

/// The ground and then the boxes, at a time that runs from 0 to 1.
fn transforms(time: f32) -> Vec<Transform> {
    let ground = Mat4::from_translation(Vec3::NEG_Y) * Mat4::from_scale(Vec3::new(40.0, 1.0, 40.0));
    let boxes = (0..BOXES).map(|number| {
        let along = TAU * number as f32 / BOXES as f32;
        let wave = 3.0 * along + TAU * time;
        let place = Vec3::new(4.0 + wave.cos(), 2.0 + 1.2 * wave.sin(), 0.0);
        let tumble = Quat::from_rotation_z(wave);
        Mat4::from_rotation_y(along)
            * Mat4::from_scale_rotation_translation(Vec3::new(0.8, 0.1, 0.14), tumble, place)
    });
    [ground].into_iter().chain(boxes).map(|it| [0, 1, 2].map(|row| it.row(row).into())).collect()
}

fn main() -> Result<()> {
    let corner = |bits: u32| [1, 2, 4].map(|axis| if bits & axis == 0 { -1.0 } else { 1.0 });
    let corners = Vec::from_iter((0..8).map(corner));
    let cube = Triangles::indexed(&corners, &CUBE)?;
    let instances = Vec::from_iter(transforms(0.0).into_iter().map(|it| Instance::new(0, it)));
    let mut scene = Scene::instanced(&[Geometry::from(&cube)], &instances, Default::default())?;

    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let pipeline = pipeline(&device);

    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let view = glam::camera::rh::view::look_at_mat4(Vec3::new(0.0, 10.0, 11.0), Vec3::Y, Vec3::Y);
    let aspect = SIZE.width as f32 / SIZE.height as f32;
    let camera = glam::camera::rh::proj::directx::perspective(0.7, aspect, 1.0, 100.0) * view;
    let triangles = CUBE.map(|it| it.map(|bits| Vec4::from((Vec3::from(corner(bits)), 1.0))));
    let scene_buffer = buffer(scene.bytes(), BufferUsages::STORAGE | BufferUsages::COPY_DST);
    let camera = buffer(bytemuck::bytes_of(&camera), BufferUsages::UNIFORM);
    let triangles = buffer(bytemuck::cast_slice(&triangles), BufferUsages::STORAGE);
    let entries = [(0, &scene_buffer), (1, &camera), (2, &triangles)]
        .map(|(binding, it)| wgpu::BindGroupEntry { binding, resource: it.as_entire_binding() });
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    let [colour, depth] = [COLOUR, DEPTH].map(|format| target(&device, format));
    let zeros = vec![0; (4 * SIZE.width * SIZE.height) as usize];
    let pixels = buffer(&zeros, BufferUsages::COPY_DST | BufferUsages::MAP_READ);

    let file = std::env::args_os().nth(1).unwrap_or("shadows.png".into());
    let mut png = png::Encoder::new(File::create(&file)?, SIZE.width, SIZE.height);
    png.set_color(png::ColorType::Rgba);
    png.set_animated(FRAMES, 0)?;
    png.set_frame_delay(1, 30)?;
    let mut png = png.write_header()?;

    for frame in 0..FRAMES {
        // The meshes stay as they are, so only the top level's bytes travel.
        let changed = scene.set_transforms(&transforms(frame as f32 / FRAMES as f32))?;
        queue.write_buffer(&scene_buffer, changed.start as u64, &scene.bytes()[changed]);

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = begin_pass(&mut encoder, &colour, &depth);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3 * CUBE.len() as u32, 0..instances.len() as u32);
        drop(pass);

        let bytes_per_row = Some(4 * SIZE.width);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        let to = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout };
        encoder.copy_texture_to_buffer(colour.texture().as_image_copy(), to, SIZE);
        encoder.map_buffer_on_submit(&pixels, wgpu::MapMode::Read, .., drop);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        png.write_image_data(&pixels.get_mapped_range(..)?)?;
        pixels.unmap();
    }
    png.finish()?;
    println!("Wrote {FRAMES} frames to {}.", file.display());
    Ok(())
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let source = [occlude_pack::WGSL, include_str!("shader.wgsl")].concat();
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("place"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("shade"),
            compilation_options: Default::default(),
            targets: &[Some(COLOUR.into())],
        }),
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn target(device: &wgpu::Device, format: TextureFormat) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: SIZE,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colour: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: colour,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                ..Default::default()
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
