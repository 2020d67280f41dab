//! Makes a texture's mip levels, averaging in linear light.

use std::{
    borrow::Cow,
    sync::{Arc, LazyLock},
};

use rayon::prelude::*;
use throng_scene::{ColorSpace, Texture};

use super::atlas::Patch;

type Pixel = [u8; 4];

static LINEAR_OF_SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let value = byte as f32 / 255.0;
        if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
    })
});

const STEPS: f32 = 8191.0;

static SRGB_OF_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let borders: Vec<f32> = LINEAR_OF_SRGB.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    (0..=STEPS as u32)
        .map(|step| borders.partition_point(|&border| border < step as f32 / STEPS) as u8)
        .collect()
});

/// A texture's levels, from its stash if they are there.
pub fn prepared(texture: &Texture, keeps: bool) -> Arc<Vec<Arc<Patch>>> {
    texture.stash().get_or_make(keeps, || patches(texture).into_iter().map(Arc::new).collect())
}

/// Each level down to 1×1, finest first, with a border of one texel from the opposite side.
fn patches(texture: &Texture) -> Vec<Patch> {
    let mut size = texture.size().map(|side| side as usize);
    let mut pixels = Cow::Borrowed(texture.pixels().as_chunks().0);
    let mut patches = Vec::new();
    loop {
        patches.push(bordered(&pixels, size));
        if size == [1, 1] {
            return patches;
        }
        let halved = size.map(|side| (side / 2).max(1));
        (pixels, size) = (shrink(&pixels, size, halved, texture.color_space()).into(), halved);
    }
}

fn bordered(pixels: &[Pixel], [width, height]: [usize; 2]) -> Patch {
    let row_bytes = ((width + 2) * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
    let mut bytes = vec![0; row_bytes * (height + 2)];
    for (y, row) in bytes.chunks_exact_mut(row_bytes).enumerate() {
        let (source, row) = (&pixels[(y + height - 1) % height * width..][..width], row.as_chunks_mut().0);
        row[1..=width].copy_from_slice(source);
        (row[0], row[width + 1]) = (source[width - 1], source[0]);
    }
    Patch { size: [width as u32 + 2, height as u32 + 2], row_bytes: row_bytes as u32, pixels: bytes }
}

/// The source texels under one of `to` texels, each with the share that it covers.
fn footprint(at: usize, from: usize, to: usize) -> impl Iterator<Item = (usize, f32)> {
    let (start, end) = (at * from, (at + 1) * from);
    (start / to..end.div_ceil(to))
        .map(move |texel| (texel, (end.min((texel + 1) * to) - start.max(texel * to)) as f32 / from as f32))
}

fn shrink(pixels: &[Pixel], from: [usize; 2], to: [usize; 2], space: ColorSpace) -> Vec<Pixel> {
    let plain = std::array::from_fn(|byte| byte as f32 / 255.0);
    let is_srgb = |channel| space == ColorSpace::Srgb && channel < 3;
    let decode: [&[f32; 256]; 4] =
        std::array::from_fn(|channel| if is_srgb(channel) { &*LINEAR_OF_SRGB } else { &plain });
    let encode = &**SRGB_OF_LINEAR;
    let columns: Vec<Vec<_>> = (0..to[0]).map(|x| footprint(x, from[0], to[0]).collect()).collect();
    let mut shrunk = vec![[0; 4]; to[0] * to[1]];
    shrunk.par_chunks_mut(to[0]).enumerate().with_min_len(16).for_each(|(y, row)| {
        let rows: Vec<_> = footprint(y, from[1], to[1]).collect();
        for (pixel, columns) in row.iter_mut().zip(&columns) {
            let mut sum = glam::Vec4::ZERO;
            for (y, down) in &rows {
                for (x, across) in columns {
                    let texel = pixels[y * from[0] + x];
                    sum += glam::Vec4::from(std::array::from_fn(|c| decode[c][usize::from(texel[c])]))
                        * (down * across);
                }
            }
            *pixel = std::array::from_fn(|c| {
                if is_srgb(c) {
                    encode[(sum[c].min(1.0) * STEPS + 0.5) as usize]
                } else {
                    (sum[c] * 255.0 + 0.5) as u8
                }
            });
        }
    });
    shrunk
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_in_linear_light() {
        let pixels = [[0, 0, 0, 0], [255; 4]];
        assert_eq!(shrink(&pixels, [2, 1], [1, 1], ColorSpace::Srgb), [[188, 188, 188, 128]]);
        assert_eq!(shrink(&pixels, [2, 1], [1, 1], ColorSpace::Linear), [[128; 4]]);
    }

    #[test]
    fn an_even_colour_survives_odd_sizes() {
        for byte in 0..=255 {
            assert_eq!(shrink(&[[byte; 4]; 35], [7, 5], [3, 2], ColorSpace::Srgb), [[byte; 4]; 6]);
        }
    }
}
