//! Plumbing between the renderer's own terms and wgpu's.

pub mod bindings;
pub mod elastic;
pub mod hooks;
pub mod pipelines;
pub mod pool;
pub mod script;
pub mod shaders;
pub mod upload;
pub mod wgsl;

/// A buffer that is not mapped.
pub fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// A 2D texture of one level, with `[width, height, layers]`.
pub fn texture_descriptor(
    label: &str,
    [width, height, depth_or_array_layers]: [u32; 3],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// A view that is an array even of one layer.
pub fn array_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    let dimension = Some(wgpu::TextureViewDimension::D2Array);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}

/// For a view of the first level of one layer.
pub fn layer_descriptor(base_array_layer: u32) -> wgpu::TextureViewDescriptor<'static> {
    wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        mip_level_count: Some(1),
        base_array_layer,
        array_layer_count: Some(1),
        ..Default::default()
    }
}

/// The view of a new texture that shaders can read as well.
pub fn image(
    device: &wgpu::Device,
    label: &str,
    size: glam::UVec2,
    layers: u32,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let usage = usage | wgpu::TextureUsages::TEXTURE_BINDING;
    device
        .create_texture(&texture_descriptor(label, [size.x, size.y, layers], format, usage))
        .create_view(&Default::default())
}

/// The memory that some buffers and textures take.
pub fn bytes_of<'a>(
    buffers: impl IntoIterator<Item = &'a wgpu::Buffer>,
    views: impl IntoIterator<Item = &'a wgpu::TextureView>,
) -> u64 {
    let textures = views.into_iter().map(wgpu::TextureView::texture);
    let textures = textures.map(|texture| texture.format().theoretical_memory_footprint(texture.size()));
    buffers.into_iter().map(wgpu::Buffer::size).chain(textures).sum()
}

/// The size of the largest storage buffer that can be bound whole.
pub fn binding_limit(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31)
}
