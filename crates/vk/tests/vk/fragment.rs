//! The include in a fragment shader.

#![allow(unsafe_op_in_unsafe_fn, reason = "nearly every line is a Vulkan call")]

use crate::slats::Slats;
use occlude_vk::ash::{self, vk};
use occlude_vk::pack::{Hit, Storage};
use occlude_vk::raw::{Layout, Owned};
use occlude_vk::testing::with_device;
use occlude_vk::{Buffer, Device, Tracer};

const SIZE: vk::Extent2D = vk::Extent2D { width: 5, height: 2 };
const FORMAT: vk::Format = vk::Format::R32G32_UINT;
const COLOUR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;

#[test]
fn a_fragment_shader_can_ask_both_queries_of_the_tracers_upload() {
    let mut expected = [[0, Hit::NO_TRIANGLE]; 10];
    expected[..3].copy_from_slice(&[[1, 0], [1, 1], [1, 2]]);
    with_device(|device| {
        for storage in [Storage::Exact, Storage::Compact] {
            let scene = Tracer::new(device, &Slats::new(3).scene(storage)).unwrap();
            // SAFETY: validation checks the calls, and `Device::run` waits before anything drops.
            let pixels = unsafe { draw(device, scene.buffer()) };
            assert_eq!(device.download::<[u32; 2]>(&pixels).unwrap(), expected);
        }
    });
}

unsafe fn draw(device: &Device, scene: &Buffer) -> Buffer {
    let raw = device.raw().2;
    let (_memory, image, view) = target(device);
    let pass = render_pass(device);
    let views = [view.raw()];
    let info = vk::FramebufferCreateInfo::default().render_pass(pass.raw()).attachments(&views);
    let info = info.width(SIZE.width).height(SIZE.height).layers(1);
    let frame = device
        .context()
        .own(raw.create_framebuffer(&info, None).unwrap(), ash::Device::destroy_framebuffer);

    let storage = vk::DescriptorType::STORAGE_BUFFER;
    let layout =
        Layout::new(device.context(), vk::ShaderStageFlags::FRAGMENT, &[storage], 0).unwrap();
    let pipeline = pipeline(device, &layout, pass.raw());
    let set = layout.new_set().unwrap();
    let range = [device.descriptor(scene).unwrap()];
    let write = vk::WriteDescriptorSet::default().dst_set(set.raw).descriptor_type(storage);
    raw.update_descriptor_sets(&[write.buffer_info(&range)], &[]);

    let pixels = device.buffer(u64::from(8 * SIZE.width * SIZE.height)).unwrap();
    let to = device.descriptor(&pixels).unwrap().buffer;
    let drawn = device.run(|commands| {
        let (drawing, graphics) = (commands.next_raw(), vk::PipelineBindPoint::GRAPHICS);
        let begin =
            vk::RenderPassBeginInfo::default().render_pass(pass.raw()).framebuffer(frame.raw());
        raw.cmd_begin_render_pass(drawing, &begin.render_area(SIZE.into()), Default::default());
        raw.cmd_bind_pipeline(drawing, graphics, pipeline.raw());
        raw.cmd_bind_descriptor_sets(drawing, graphics, layout.raw(), 0, &[set.raw], &[]);
        raw.cmd_draw(drawing, 3, 1, 0, 0);
        raw.cmd_end_render_pass(drawing);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(COLOUR).layer_count(1);
        let all =
            [vk::BufferImageCopy::default().image_subresource(layers).image_extent(SIZE.into())];
        let source = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        raw.cmd_copy_image_to_buffer(commands.next_raw(), image.raw(), source, to, &all);
        Ok(())
    });
    drawn.unwrap();
    pixels
}

unsafe fn target(
    device: &Device,
) -> (Owned<vk::DeviceMemory>, Owned<vk::Image>, Owned<vk::ImageView>) {
    let raw = device.raw().2;
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(FORMAT)
        .extent(SIZE.into())
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
    let image =
        device.context().own(raw.create_image(&info, None).unwrap(), ash::Device::destroy_image);
    let needs = raw.get_image_memory_requirements(image.raw());
    let info = vk::MemoryAllocateInfo::default()
        .allocation_size(needs.size)
        .memory_type_index(needs.memory_type_bits.trailing_zeros());
    let memory =
        device.context().own(raw.allocate_memory(&info, None).unwrap(), ash::Device::free_memory);
    raw.bind_image_memory(image.raw(), memory.raw(), 0).unwrap();
    let all =
        vk::ImageSubresourceRange::default().aspect_mask(COLOUR).level_count(1).layer_count(1);
    let info = vk::ImageViewCreateInfo::default()
        .image(image.raw())
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(FORMAT)
        .subresource_range(all);
    let view = device
        .context()
        .own(raw.create_image_view(&info, None).unwrap(), ash::Device::destroy_image_view);
    (memory, image, view)
}

unsafe fn render_pass(device: &Device) -> Owned<vk::RenderPass> {
    let attachments = [vk::AttachmentDescription::default()
        .format(FORMAT)
        .samples(vk::SampleCountFlags::TYPE_1)
        .load_op(vk::AttachmentLoadOp::DONT_CARE)
        .final_layout(vk::ImageLayout::TRANSFER_SRC_OPTIMAL)];
    let colours = [vk::AttachmentReference::default().layout(vk::ImageLayout::GENERAL)];
    let subpasses = [vk::SubpassDescription::default().color_attachments(&colours)];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    device.context().own(
        device.raw().2.create_render_pass(&info, None).unwrap(),
        ash::Device::destroy_render_pass,
    )
}

unsafe fn pipeline(device: &Device, layout: &Layout, pass: vk::RenderPass) -> Owned<vk::Pipeline> {
    let modules = ["example-raster-vertex", "example-raster-fragment"]
        .map(|name| device.context().shader_module(occlude_shaders::spirv(name).unwrap()).unwrap());
    let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main");
    let stages = [
        stage.stage(vk::ShaderStageFlags::VERTEX).module(modules[0].raw()),
        stage.stage(vk::ShaderStageFlags::FRAGMENT).module(modules[1].raw()),
    ];
    let vertices = Default::default();
    let triangles = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewports = [vk::Viewport::default().width(SIZE.width as f32).height(SIZE.height as f32)];
    let scissors = [SIZE.into()];
    let view =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let writes = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertices)
        .input_assembly_state(&triangles)
        .viewport_state(&view)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .layout(layout.raw())
        .render_pass(pass);
    let made = device.raw().2.create_graphics_pipelines(Default::default(), &[info], None);
    device.context().own(made.unwrap()[0], ash::Device::destroy_pipeline)
}
