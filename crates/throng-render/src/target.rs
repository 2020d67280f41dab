//! The host's textures that a frame is drawn into.

use glam::{DMat4, UVec2};
use throng_scene::DepthOrder;
use wgpu::{TextureAspect, TextureFormat, TextureUsages};

use crate::{
    RenderError,
    gpu::{self, shaders::Flags},
};

/// Draws the host's shadow casters into one cascade, given its `clip_from_world`.
pub(crate) type Casters<'a> = &'a mut dyn FnMut(&mut wgpu::RenderPass<'_>, DMat4);

/// Where a live frame goes, and how it meets what the host draws. A plain `&Texture` will do for the simplest.
pub struct Target<'a> {
    pub(crate) color: &'a wgpu::Texture,
    pub(crate) depth: Option<(&'a wgpu::Texture, DepthOrder)>,
    pub(crate) keeps: bool,
    pub(crate) casters: Option<Casters<'a>>,
}

impl<'a> Target<'a> {
    /// Fills the first level of a texture, background included.
    ///
    /// It needs the usage `RENDER_ATTACHMENT`; with no other option, `STORAGE_BINDING` on `Rgba8Unorm` will do
    /// and is faster. Float formats receive linear colour, and all others sRGB. Alpha is straight. In a
    /// multisampled texture, all samples of a pixel get the same colour and depth.
    pub fn new(color: &'a wgpu::Texture) -> Self {
        Self { color, depth: None, keeps: false, casters: None }
    }

    /// Also writes depth, as [`Camera::clip_from_world`](throng_scene::Camera::clip_from_world) gives it at the
    /// place in each pixel that [`View::jitter`](crate::View::jitter) names.
    pub fn depth(self, texture: &'a wgpu::Texture, order: DepthOrder) -> Self {
        Self { depth: Some((texture, order)), ..self }
    }

    /// Draws no background, and leaves alone whatever the depth texture says is nearer: for drawing after the
    /// host's own passes. If any material blends, the depth texture needs the usage `TEXTURE_BINDING` too.
    pub fn over_contents(self) -> Self {
        Self { keeps: true, ..self }
    }

    /// Lets the host's geometry cast the sun's shadows. `draw` is called for each cascade with its
    /// `clip_from_world`, in a pass that has only a `Depth32Float` attachment. Compare with `Greater`.
    pub fn shadow_casters(self, draw: &'a mut dyn FnMut(&mut wgpu::RenderPass<'_>, DMat4)) -> Self {
        Self { casters: Some(draw), ..self }
    }
}

impl<'a> From<&'a wgpu::Texture> for Target<'a> {
    fn from(color: &'a wgpu::Texture) -> Self {
        Self::new(color)
    }
}

impl std::fmt::Debug for Target<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Target")
            .field("color", self.color)
            .field("depth", &self.depth)
            .finish_non_exhaustive()
    }
}

/// A target that has been found fit to draw into.
#[derive(Clone, Debug)]
pub(crate) struct Canvas {
    pub color: wgpu::TextureView,
    pub depth: Option<(wgpu::TextureView, DepthOrder)>,
    /// The same depth for reading, if it hides what blends.
    pub hiding_depth: Option<wgpu::TextureView>,
    pub keeps: bool,
    /// Whether compute can write it.
    pub is_storage: bool,
}

impl Canvas {
    /// Uses the views of the `last` canvas again where it can.
    pub fn new(target: &Target, last: Option<Self>) -> Result<Self, RenderError> {
        let Target { color, depth, keeps, .. } = *target;
        let is_attachment =
            |texture: &wgpu::Texture| texture.usage().contains(TextureUsages::RENDER_ATTACHMENT);
        let shape = |texture: &wgpu::Texture| {
            (texture.width(), texture.height(), texture.sample_count(), texture.dimension())
        };
        let is_storage = color.format() == TextureFormat::Rgba8Unorm
            && color.usage().contains(TextureUsages::STORAGE_BINDING)
            && depth.is_none()
            && !keeps;
        let is_color =
            matches!(color.format().sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
        if color.dimension() != wgpu::TextureDimension::D2 || !is_color {
            return Err(RenderError::Target("must be a 2D colour texture, of no integer format"));
        } else if !is_storage && !is_attachment(color) {
            return Err(RenderError::Target("needs the usage RENDER_ATTACHMENT"));
        } else if depth.is_some_and(|(depth, _)| !depth.format().has_depth_aspect() || !is_attachment(depth))
        {
            return Err(RenderError::Target(
                "needs a depth texture of a depth format, with the usage RENDER_ATTACHMENT",
            ));
        } else if depth.is_some_and(|(depth, _)| shape(depth) != shape(color)) {
            return Err(RenderError::Target("needs colour and depth of the same size and sample count"));
        }
        let readable =
            depth.filter(|(depth, _)| keeps && depth.usage().contains(TextureUsages::TEXTURE_BINDING));
        let last_hiding = last.as_ref().and_then(|last| last.hiding_depth.clone());
        let (last_color, last_depth) =
            last.map(|last| (last.color, last.depth.map(|(view, _)| view))).unzip();
        Ok(Self {
            color: first_level(color, last_color, TextureAspect::All),
            hiding_depth: readable
                .map(|(depth, _)| first_level(depth, last_hiding, TextureAspect::DepthOnly)),
            depth: depth.map(|(texture, order)| {
                (first_level(texture, last_depth.flatten(), TextureAspect::All), order)
            }),
            keeps,
            is_storage,
        })
    }

    /// Fails if the frame blends and the target is not fit for that.
    pub fn check_blending(&self, flags: Flags) -> Result<(), RenderError> {
        let texture = self.color.texture();
        let features = texture.format().guaranteed_format_features(wgpu::Features::empty()).flags;
        if !(self.keeps && flags.contains(Flags::BLENDS)) {
            Ok(())
        } else if self.depth.is_some() && self.hiding_depth.is_none() {
            Err(RenderError::Target(
                "needs a depth texture with the usage TEXTURE_BINDING, to hide what blends",
            ))
        } else if !features.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE) {
            Err(RenderError::Target(
                "needs a format that can be blended, to keep its contents under what blends",
            ))
        } else {
            Ok(())
        }
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.color.texture().width(), self.color.texture().height())
    }

    /// Whether the target holds linear values, above 1 too.
    pub fn is_float(&self) -> bool {
        use TextureFormat::*;
        matches!(
            self.color.texture().format(),
            R16Float | Rg16Float | Rgba16Float | R32Float | Rg32Float | Rgba32Float | Rg11b10Ufloat
        )
    }

    /// Whether the shader must apply the sRGB curve, because the format does not.
    pub fn needs_encoding(&self) -> bool {
        !self.is_float() && !self.color.texture().format().is_srgb()
    }
}

fn first_level(
    texture: &wgpu::Texture,
    known: Option<wgpu::TextureView>,
    aspect: TextureAspect,
) -> wgpu::TextureView {
    let new = || texture.create_view(&wgpu::TextureViewDescriptor { aspect, ..gpu::layer_descriptor(0) });
    known.filter(|view| view.texture() == texture).unwrap_or_else(new)
}
