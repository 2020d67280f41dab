use std::{fmt, sync::Arc};

use glam::Vec4;

use crate::{ContentId, SceneError, error::require, packing::linear_of, table::Stash};

/// How a texture's bytes stand for numbers. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// For base colour and emission.
    Srgb,
    /// For normals, roughness, metalness and occlusion.
    Linear,
}

impl ColorSpace {
    /// A pixel's linear values.
    #[inline]
    pub fn decode(self, pixel: [u8; 4]) -> Vec4 {
        let [r, g, b, a] = pixel;
        match self {
            Self::Srgb => Vec4::new(linear_of(r), linear_of(g), linear_of(b), f32::from(a) / 255.0),
            Self::Linear => Vec4::from(pixel.map(f32::from)) / 255.0,
        }
    }
}

/// An RGBA picture, 8 bits a channel. Cloning is cheap, and equal textures are stored once on the GPU.
#[derive(Clone)]
pub struct Texture {
    size: [u32; 2],
    space: ColorSpace,
    pixels: Arc<Vec<u8>>,
    id: ContentId,
    least_alpha: u8,
    stashes: Arc<[Stash; 4]>,
}

impl Texture {
    /// Takes rows from the top down, four bytes a pixel. The renderer makes the mipmaps.
    pub fn new(size: [u32; 2], space: ColorSpace, pixels: Vec<u8>) -> Result<Self, SceneError> {
        let area = u128::from(size[0]) * u128::from(size[1]);
        require(area > 0, "a texture's size", "at least 1×1")?;
        require(pixels.len() as u128 == area * 4, "a texture's data", "width × height × 4 bytes")?;
        let id = ContentId::of(&[bytemuck::bytes_of(&size), &[space as u8], &pixels]);
        let least_alpha = pixels.as_chunks::<4>().0.iter().map(|pixel| pixel[3]).fold(u8::MAX, u8::min);
        Ok(Self { size, space, pixels: Arc::new(pixels), id, least_alpha, stashes: Arc::default() })
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// How the bytes stand for numbers.
    pub fn color_space(&self) -> ColorSpace {
        self.space
    }

    /// The bytes as they were given.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    #[doc(hidden)]
    pub fn stash(&self, usage: usize) -> &Stash {
        &self.stashes[usage]
    }

    /// The alpha of the clearest texel, from 0 to 1.
    pub fn least_alpha(&self) -> f32 {
        f32::from(self.least_alpha) / 255.0
    }

    #[inline]
    pub(crate) fn texel(&self, [x, y]: [u32; 2]) -> Vec4 {
        self.space.decode(self.pixels.as_chunks().0[y as usize * self.size[0] as usize + x as usize])
    }

    /// The mean linear value, from some thousands of texels.
    pub fn mean(&self) -> Vec4 {
        let pixels = self.pixels.as_chunks().0;
        let some = pixels.iter().step_by((pixels.len() >> 12) | 1);
        some.clone().map(|&pixel| self.space.decode(pixel)).sum::<Vec4>() / some.len() as f32
    }

    /// Equal for textures of equal content.
    pub fn id(&self) -> ContentId {
        self.id
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Texture({}×{}, {:?}, {:x?})", self.size[0], self.size[1], self.space, self.id)
    }
}
