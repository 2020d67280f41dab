use std::{fmt, sync::Arc};

use crate::{ContentId, SceneError, error::require, table::Stash};

/// How a texture's bytes stand for numbers. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// For base colour and emission.
    Srgb,
    /// For normals, roughness, metalness and occlusion.
    Linear,
}

/// An RGBA picture, 8 bits a channel. Cloning is cheap, and equal textures are stored once on the GPU.
#[derive(Clone)]
pub struct Texture {
    size: [u32; 2],
    space: ColorSpace,
    pixels: Arc<Vec<u8>>,
    id: ContentId,
    stash: Arc<Stash>,
}

impl Texture {
    /// Takes rows from the top down, four bytes a pixel. The renderer makes the mipmaps.
    pub fn new(size: [u32; 2], space: ColorSpace, pixels: Vec<u8>) -> Result<Self, SceneError> {
        let area = u128::from(size[0]) * u128::from(size[1]);
        require(area > 0, "a texture's size", "at least 1×1")?;
        require(pixels.len() as u128 == area * 4, "a texture's data", "width × height × 4 bytes")?;
        let id = ContentId::of(&[bytemuck::bytes_of(&size), &[space as u8], &pixels]);
        Ok(Self { size, space, pixels: Arc::new(pixels), id, stash: Arc::default() })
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
    pub fn stash(&self) -> &Stash {
        &self.stash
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
        write!(f, "Texture({}×{}, {:?})", self.size[0], self.size[1], self.space)
    }
}
