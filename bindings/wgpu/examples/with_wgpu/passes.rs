//! wgpu's own passes, which know nothing of ashsift.

use wgpu::{Buffer, CommandBuffer, ShaderModule, TextureFormat, TextureUsages};

use crate::support::Host;
use crate::{KEYS, SIDE};

/// Writes the keys, and flags those that are to be drawn.
pub fn fill(host: &Host, module: &ShaderModule, keys: &Buffer, flags: &Buffer) -> CommandBuffer {
    let pipeline = host.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("fill"),
        layout: None,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let group = host.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("fill"),
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[(0, keys), (1, flags)]
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }),
    });
    host.encode(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(KEYS as u32 / 64, 1, 1);
    })
}

/// Draws as many of `keys` as `command` says, a pixel each, and copies the picture to `pixels`.
pub fn draw(host: &Host, module: &ShaderModule, keys: &Buffer, command: &Buffer, pixels: &Buffer) -> CommandBuffer {
    let picture = host.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::R32Uint,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let pipeline = points(&host.device, module, picture.format());
    host.encode(|encoder| {
        let view = &picture.create_view(&Default::default());
        let target =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_vertex_buffer(0, keys.slice(..));
        pass.draw_indirect(command, 0);
        drop(pass);

        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
        let pixels = wgpu::TexelCopyBufferInfo { buffer: pixels, layout };
        encoder.copy_texture_to_buffer(picture.as_image_copy(), pixels, picture.size());
    })
}

fn points(device: &wgpu::Device, module: &ShaderModule, format: TextureFormat) -> wgpu::RenderPipeline {
    let options = wgpu::PipelineCompilationOptions { constants: &[("side", SIDE.into())], ..Default::default() };
    let keys = wgpu::VertexBufferLayout {
        array_stride: 4,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Uint32],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("points"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: options.clone(),
            buffers: &[Some(keys)],
        },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: options,
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
