//! Develops the picture into the host's texture.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::Job;
use crate::{
    RenderError,
    gpu::{
        pipelines::{Drawing, Program},
        script::{Attachment, Call, RenderPass, Script, Work},
        shaders::Flags,
    },
};

/// The first level of a host's texture that has been found fit to draw into.
#[derive(Clone, Debug)]
pub struct Target {
    view: wgpu::TextureView,
}

impl Target {
    pub fn new(texture: &wgpu::Texture) -> Result<Self, RenderError> {
        let is_color = texture.format().has_color_aspect()
            && matches!(
                texture.format().sample_type(None, None),
                Some(wgpu::TextureSampleType::Float { .. })
            );
        if texture.dimension() != wgpu::TextureDimension::D2 || texture.sample_count() != 1 || !is_color {
            return Err(RenderError::Target(
                "must be a 2D colour texture with one sample a pixel, of no integer format",
            ));
        } else if !is_storage(texture) && !texture.usage().contains(TextureUsages::RENDER_ATTACHMENT) {
            return Err(RenderError::Target(
                "needs the usage RENDER_ATTACHMENT, or STORAGE_BINDING if it is Rgba8Unorm",
            ));
        }
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            array_layer_count: Some(1),
            ..Default::default()
        });
        Ok(Self { view })
    }

    pub fn texture(&self) -> &wgpu::Texture {
        self.view.texture()
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.texture().width(), self.texture().height())
    }

    /// Whether the target holds linear values, above 1 too.
    pub fn is_float(&self) -> bool {
        use TextureFormat::*;
        matches!(
            self.texture().format(),
            R16Float | Rg16Float | Rgba16Float | R32Float | Rg32Float | Rgba32Float | Rg11b10Ufloat
        )
    }

    /// Whether the shader must apply the sRGB curve, because the format does not.
    pub fn needs_encoding(&self) -> bool {
        !self.is_float() && !self.texture().format().is_srgb()
    }
}

fn is_storage(texture: &wgpu::Texture) -> bool {
    texture.format() == TextureFormat::Rgba8Unorm && texture.usage().contains(TextureUsages::STORAGE_BINDING)
}

pub fn present(script: &mut Script, job: Job, target: &Target) {
    let program = |entry| Program::compute("present", entry, job.flags & Flags::SAMPLES);
    if job.flags.contains(Flags::SAMPLES) {
        script.dispatch("present", program("accumulate"), Work::tiled(job.size()));
    }
    if is_storage(target.texture()) {
        script.bind_texture("target", &target.view);
        script.dispatch("present", program("store"), Work::tiled(job.size()));
    } else {
        let color = Some((target.texture().format(), wgpu::ColorWrites::ALL));
        let program = Program {
            drawing: Some(Drawing { culls_backs: false, color, has_depth: false }),
            ..program("blit")
        };
        let call =
            Call { program, viewport: [UVec2::ZERO, job.size()], work: Work::Direct(UVec2::new(3, 1)) };
        let color = Some(Attachment { view: target.view.clone(), clears: true });
        script.render("present", RenderPass { color, depth: None, calls: vec![call] });
    }
}
