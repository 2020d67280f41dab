//! A texture that Throng fills, and the copy of it that egui shows.

use egui_wgpu::RenderState;
use throng::{
    Error, Gpu,
    wgpu::{
        self,
        util::{TextureBlitter, TextureBlitterBuilder},
    },
};

pub struct Canvas {
    /// With straight alpha.
    pub texture: wgpu::Texture,
    pub id: egui::TextureId,
    /// Multiplied by alpha, as egui expects.
    shown: wgpu::TextureView,
    state: RenderState,
}

/// For [`Canvas::publish`]. It outlasts canvases, of which a resize makes many.
pub fn premultiplier(device: &wgpu::Device) -> TextureBlitter {
    let alpha = wgpu::BlendComponent::REPLACE;
    let color = wgpu::BlendComponent { src_factor: wgpu::BlendFactor::SrcAlpha, ..alpha };
    TextureBlitterBuilder::new(device, wgpu::TextureFormat::Rgba8Unorm)
        .blend_state(wgpu::BlendState { color, alpha })
        .build()
}

impl Canvas {
    pub fn new(state: &RenderState, gpu: &Gpu, size: [u32; 2]) -> Result<Self, Error> {
        let texture = gpu.target(size)?;
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let shown = gpu.texture(size, texture.format(), usage)?.create_view(&Default::default());
        let id =
            state.renderer.write().register_native_texture(&gpu.device, &shown, wgpu::FilterMode::Linear);
        Ok(Self { texture, id, shown, state: state.clone() })
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }

    /// Hands the texture's present contents to egui.
    pub fn publish(&self, premultiplier: &TextureBlitter) {
        let RenderState { device, queue, .. } = &self.state;
        let mut encoder = device.create_command_encoder(&Default::default());
        premultiplier.copy(device, &mut encoder, &self.texture.create_view(&Default::default()), &self.shown);
        queue.submit([encoder.finish()]);
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.state.renderer.write().free_texture(&self.id);
    }
}
