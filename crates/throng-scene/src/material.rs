use glam::{Affine2, Vec2, Vec3, Vec4};

use crate::{
    ContentId, SceneError, Texture,
    error::{require, require_color},
};

/// glTF's metallic-roughness material. Each factor multiplies its map. The default is matte white.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Linear colour and alpha.
    pub base_color: Vec4,
    /// From 0 (plastic, wood, stone) to 1 (metal).
    pub metallic: f32,
    /// From 0 (mirror) to 1 (matte).
    pub roughness: f32,
    /// Radiance that the surface gives off.
    pub emissive: Vec3,
    /// Scales the slope of the normal map.
    pub normal_scale: f32,
    /// From 0 (the occlusion map has no effect) to 1.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether the camera sees back faces too. Both sides cast shadows either way, except on a sky: an
    /// unlit, closed mesh that faces inwards.
    pub double_sided: bool,
    /// Shows the base colour as it is, whatever the light.
    pub unlit: bool,
    /// The share of the sun's light on the far side that shines through, from 0 to 1. `None` is 0.35 for
    /// [leaves](crate::Part::is_leaves) and 0 for all else.
    pub translucency: Option<f32>,
    /// How much of a clear varnish lies on top, from 0 to 1.
    pub clear_coat: f32,
    /// The varnish's roughness.
    pub clear_coat_roughness: f32,
    /// The metres that red, green and blue light spread under the surface, as in skin or wax. Blended materials
    /// ignore it.
    pub subsurface: Vec3,
    /// Draws only the edges of the triangles, as lines.
    pub wireframe: bool,
    /// The pixels across a line, up to 64.
    pub line_width: f32,
    /// The pixels across a point, up to 64.
    pub point_size: f32,
    /// Multiplies the lightmap.
    pub lightmap_strength: f32,
    /// Colour and alpha.
    pub base_color_map: Option<TextureMap>,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_map: Option<TextureMap>,
    /// Tangent-space normals, +Y up.
    pub normal_map: Option<TextureMap>,
    /// How much ambient light arrives, in red.
    pub occlusion_map: Option<TextureMap>,
    /// The colour of emission.
    pub emissive_map: Option<TextureMap>,
    /// The radiance that baked light gives a white surface, in the place of the diffuse light from all around. An
    /// instance's [region](crate::Instance::region) applies before the map's transform, and its cell does not.
    pub lightmap: Option<TextureMap>,
    /// A picture of a lit ball. The surface takes its colour by the way that it faces, in the place of all light.
    pub matcap: Option<TextureMap>,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface has holes, in shadows too, where alpha is below this value.
    Cutout(f32),
    /// The surface covers that share of what is behind it, and of the light.
    Blend,
    /// Its colour, times alpha, is added to what is behind it. It casts no shadow.
    Add,
    /// Its colour, faded to white by alpha, multiplies what is behind it. It is not lit.
    Multiply,
    /// Like `Add`, but it adds less to what is already bright.
    Screen,
}

impl AlphaMode {
    /// Whether such surfaces are sorted and laid over the others, and opacities blend rather than dither.
    pub fn blends(self) -> bool {
        !matches!(self, Self::Opaque | Self::Cutout(_))
    }
}

/// A texture and how it is laid on a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureMap {
    /// The picture.
    pub texture: Texture,
    /// Which of the mesh's texture coordinates to use: 0 or 1.
    pub uv_set: u8,
    /// Applied to the coordinates first.
    pub transform: Affine2,
    /// What lies beyond the edges, across and down.
    pub wrap: [Wrap; 2],
    /// Shows magnified texels as squares instead of blending them.
    pub pixelated: bool,
}

/// What a texture shows outside 0..1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// Itself again.
    #[default]
    Repeat,
    /// Its edge.
    Clamp,
    /// Itself, mirrored each time.
    Mirror,
}

impl From<Texture> for TextureMap {
    fn from(texture: Texture) -> Self {
        Self { texture, uv_set: 0, transform: Affine2::IDENTITY, wrap: [Wrap::Repeat; 2], pixelated: false }
    }
}

impl TextureMap {
    /// The linear value at a mesh's texture coordinates, from the finest level.
    pub(crate) fn sample(&self, uv: Vec2) -> Vec4 {
        let size = self.texture.size().map(i64::from);
        let at = self.transform.transform_point2(uv) * Vec2::new(size[0] as f32, size[1] as f32);
        let texel = |point: Vec2| {
            self.texture.texel([0, 1].map(|axis| {
                let (at, side) = (point[axis].floor() as i64, size[axis]);
                (match self.wrap[axis] {
                    _ if (0..side).contains(&at) => at,
                    Wrap::Repeat => at.rem_euclid(side),
                    Wrap::Clamp => at.clamp(0, side - 1),
                    Wrap::Mirror => at.rem_euclid(2 * side).min((!at).rem_euclid(2 * side)),
                }) as u32
            }))
        };
        if self.pixelated {
            return texel(at);
        }
        let (corner, part) = (at - 0.5, (at - 0.5).fract_gl());
        let row = |start: Vec2| texel(start).lerp(texel(start + Vec2::X), part.x);
        row(corner).lerp(row(corner + Vec2::Y), part.y)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            base_color: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.8,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            translucency: None,
            clear_coat: 0.0,
            clear_coat_roughness: 0.0,
            subsurface: Vec3::ZERO,
            wireframe: false,
            line_width: 1.5,
            point_size: 4.0,
            lightmap_strength: 1.0,
            base_color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            occlusion_map: None,
            emissive_map: None,
            lightmap: None,
            matcap: None,
        }
    }
}

/// Borrows each map as the material is borrowed.
macro_rules! maps_of {
    ($material:expr) => {{
        let Material {
            base_color_map,
            metallic_roughness_map,
            normal_map,
            occlusion_map,
            emissive_map,
            lightmap,
            matcap,
            ..
        } = $material;
        [base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map, lightmap, matcap]
    }};
}

impl Material {
    /// A matte material of one linear colour.
    pub fn color(color: impl Into<Vec3>) -> Self {
        Self { base_color: color.into().extend(1.0), ..Self::default() }
    }

    /// The seven maps, in the order of their fields.
    pub fn maps(&self) -> [Option<&TextureMap>; 7] {
        maps_of!(self).map(Option::as_ref)
    }

    /// Equal for materials of equal content, in every run.
    pub fn id(&self) -> ContentId {
        // The debug form has every field, and a texture's has its content's id.
        ContentId::of(&[format!("{self:?}").as_bytes()])
    }

    /// Drops every map of `texture`, and says whether there was one.
    pub(crate) fn unmap(&mut self, texture: &Texture) -> bool {
        maps_of!(self).map(|slot| slot.take_if(|map| map.texture == *texture).is_some()).contains(&true)
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        require_color(self.base_color.truncate(), "the base colour")?;
        require_color(self.emissive, "the emissive colour")?;
        for (what, value) in [
            ("the base colour's alpha", self.base_color.w),
            ("metallic", self.metallic),
            ("translucency", self.translucency.unwrap_or(0.0)),
            ("roughness", self.roughness),
            ("the clear coat", self.clear_coat),
            ("the clear coat's roughness", self.clear_coat_roughness),
            ("the occlusion strength", self.occlusion_strength),
        ] {
            require((0.0..=1.0).contains(&value), what, "from 0 to 1")?;
        }
        require_color(self.subsurface, "the spread under the surface")?;
        require_color(Vec3::splat(self.lightmap_strength), "the lightmap's strength")?;
        for pixels in [self.line_width, self.point_size] {
            require(
                pixels > 0.0 && pixels <= 64.0,
                "the width of lines and points",
                "above 0 and at most 64 pixels",
            )?;
        }
        require(self.normal_scale.is_finite(), "the normal scale", "finite")?;
        if let AlphaMode::Cutout(cutoff) = self.alpha_mode {
            require(cutoff.is_finite(), "the alpha cut-off", "finite")?;
        }
        self.maps().into_iter().flatten().try_for_each(|map| {
            require(map.uv_set < 2, "a map's UV set", "0 or 1")?;
            require(map.transform.is_finite(), "a map's transform", "finite")
        })
    }
}
