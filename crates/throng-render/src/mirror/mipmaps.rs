//! Makes a texture's mip levels, averaging in linear light.

use std::{borrow::Cow, sync::Arc};

use glam::Vec4;
use rayon::prelude::*;
use throng_scene::{ColorSpace, Texture, packing::srgb_of};

use super::atlas::Patch;

type Pixel = [u8; 4];

/// What a texture's levels are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Usage {
    Filtered,
    /// The base colour of a cut-out. What is cut away adds little colour. Alpha is not averaged, which would close
    /// the holes or eat the leaves: each texel takes one of those under it, the least to the greatest in a dither.
    /// So whatever the cut-off, every part of every level keeps its coverage.
    Cutout,
    /// There is only the finest.
    Exact,
}

/// A texture's levels, from its stash if they are there.
pub fn prepared(texture: &Texture, usage: Usage, keeps: bool) -> Arc<Vec<Arc<Patch>>> {
    let make = || patches(texture, usage).into_iter().map(Arc::new).collect();
    texture.stash(usage == Usage::Cutout).get_or_make(keeps, make)
}

/// Each level down to 1×1, finest first, with a border of one texel from the opposite side.
fn patches(texture: &Texture, usage: Usage) -> Vec<Patch> {
    let mut size = texture.size().map(|side| side as usize);
    let mut pixels = Cow::Borrowed(texture.pixels().as_chunks().0);
    let mut patches = Vec::new();
    loop {
        patches.push(bordered(&pixels, size));
        if size == [1, 1] || usage == Usage::Exact {
            return patches;
        }
        let halved = size.map(|side| (side / 2).max(1));
        (pixels, size) = (shrink(&pixels, size, halved, texture.color_space(), usage).into(), halved);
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

fn shrink(pixels: &[Pixel], from: [usize; 2], to: [usize; 2], space: ColorSpace, usage: Usage) -> Vec<Pixel> {
    let columns: Vec<Vec<_>> = (0..to[0]).map(|x| footprint(x, from[0], to[0]).collect()).collect();
    let mut shrunk = vec![[0; 4]; to[0] * to[1]];
    shrunk.par_chunks_mut(to[0]).enumerate().with_min_len(16).for_each(|(y, row)| {
        let (rows, mut under): (Vec<_>, Vec<(Pixel, f32)>) =
            (footprint(y, from[1], to[1]).collect(), Vec::new());
        for (x, (pixel, columns)) in row.iter_mut().zip(&columns).enumerate() {
            under.clear();
            for (y, down) in &rows {
                under.extend(columns.iter().map(|(x, across)| (pixels[y * from[0] + x], down * across)));
            }
            let weight = |&(texel, share): &(Pixel, f32)| match usage {
                Usage::Cutout => share * (f32::from(texel[3]) + 0.1),
                _ => share,
            };
            let mean = under.iter().map(|at| space.decode(at.0) * weight(at)).sum::<Vec4>()
                / under.iter().map(weight).sum::<f32>();
            *pixel = mean.to_array().map(|value| (value * 255.0 + 0.5) as u8);
            if space == ColorSpace::Srgb {
                (0..3).for_each(|channel| pixel[channel] = srgb_of(mean[channel]));
            }
            if usage == Usage::Cutout {
                pixel[3] = dithered_alpha(&mut under, [x, y], to[0] + to[1]);
            }
        }
    });
    shrunk
}

/// The alpha at a rank that runs evenly over the picture (Roberts's R₂ sequence), and otherwise for each `seed`.
fn dithered_alpha(under: &mut [(Pixel, f32)], [x, y]: [usize; 2], seed: usize) -> u8 {
    let [x, y] = if seed.ilog2() % 2 == 0 { [x, y] } else { [y, x] };
    let mut rank =
        (x as f64 * 0.754_877_666_2 + y as f64 * 0.569_840_291 + seed as f64 * 0.618_034).fract() as f32;
    under.sort_unstable_by_key(|(texel, _)| texel[3]);
    let reached = under.iter().position(|(_, share)| {
        rank -= share;
        rank < 0.0
    });
    under[reached.unwrap_or(under.len() - 1)].0[3]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_in_linear_light() {
        let pixels = [[0, 0, 0, 0], [255; 4]];
        assert_eq!(
            shrink(&pixels, [2, 1], [1, 1], ColorSpace::Srgb, Usage::Filtered),
            [[188, 188, 188, 128]]
        );
        assert_eq!(shrink(&pixels, [2, 1], [1, 1], ColorSpace::Linear, Usage::Filtered), [[128; 4]]);
    }

    #[test]
    fn an_even_colour_survives_odd_sizes() {
        for byte in 0..=255 {
            assert_eq!(
                shrink(&[[byte; 4]; 35], [7, 5], [3, 2], ColorSpace::Srgb, Usage::Filtered),
                [[byte; 4]; 6]
            );
        }
    }

    #[test]
    fn a_masks_levels_keep_the_coverage_of_each_half_at_any_cut_off() {
        // Thin, soft lines on the left; thin gaps on the right.
        let alpha = |x: usize, y: usize| {
            [[255, 140, 0, 0, 0, 0, 0], [0, 90, 255, 255, 255, 255, 255]][x / 256][(x + y / 3) % 7]
        };
        let mut pixels: Vec<Pixel> = (0..512 * 512).map(|at| [9, 99, 9, alpha(at % 512, at / 512)]).collect();
        let coverage = |pixels: &[Pixel], side: usize| {
            [(0, 51), (0, 200), (1, 51), (1, 200)].map(|(half, cutoff)| {
                let passing = pixels
                    .iter()
                    .enumerate()
                    .filter(|(at, pixel)| at % side * 2 / side == half && pixel[3] >= cutoff);
                2.0 * passing.count() as f32 / pixels.len() as f32
            })
        };
        let finest = coverage(&pixels, 512);
        for side in [256, 128, 64, 32] {
            pixels = shrink(&pixels, [2 * side; 2], [side; 2], ColorSpace::Srgb, Usage::Cutout);
            let found = coverage(&pixels, side);
            assert!(
                (0..4).all(|at| (found[at] - finest[at]).abs() < 0.025),
                "{side}: {found:?}, not {finest:?}"
            );
        }
    }
}
