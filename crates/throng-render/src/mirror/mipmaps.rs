//! Makes a texture's mip levels, averaging in linear light.

use std::{borrow::Cow, sync::Arc};

use glam::Vec4;
use rayon::prelude::*;
use throng_scene::{ColorSpace, Texture, packing::srgb_of};

use super::atlas::Patch;

type Pixel = [u8; 4];

/// A cut-out's texel with less alpha has no colour of its own.
const CLEAR: f32 = 0.02;

/// What a texture's levels are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Usage {
    Filtered,
    /// The base colour of a cut-out. What is cut away adds no colour. Alpha is not averaged, which would close
    /// the holes or eat the leaves: each texel takes one of those under it, the least to the greatest in a dither.
    /// So whatever the cut-off, every part of every level keeps its coverage.
    Cutout,
    /// The base colour of what blends. A texel adds colour as far as it is opaque.
    Blended,
    /// There is only the finest.
    Exact,
}

/// A texture's levels, from its stash if they are there.
pub fn prepared(texture: &Texture, usage: Usage, keeps: bool) -> Arc<Vec<Arc<Patch>>> {
    let make = || patches(texture, usage).into_iter().map(Arc::new).collect();
    texture.stash(usage as usize).get_or_make(keeps, make)
}

/// One level.
struct Picture<'a> {
    size: [usize; 2],
    pixels: Cow<'a, [Pixel]>,
    /// Where alpha counts, each texel's true mean alpha.
    weights: Vec<f32>,
}

/// Each level down to 1×1, finest first, with a border of one texel from the opposite side.
fn patches(texture: &Texture, usage: Usage) -> Vec<Patch> {
    let pixels: &[Pixel] = texture.pixels().as_chunks().0;
    let has_alpha = matches!(usage, Usage::Cutout | Usage::Blended);
    let weights = pixels.iter().take_while(|_| has_alpha).map(|pixel| f32::from(pixel[3]) / 255.0);
    let finest = Picture {
        size: texture.size().map(|side| side as usize),
        pixels: pixels.into(),
        weights: weights.collect(),
    };
    let next = |last: &Picture| {
        (last.size != [1, 1] && usage != Usage::Exact).then(|| shrink(last, texture.color_space(), usage))
    };
    let mut levels: Vec<Picture> = std::iter::successors(Some(finest), next).collect();
    for number in (1..levels.len()).rev().filter(|_| has_alpha) {
        let (finer, coarser) = levels.split_at_mut(number);
        bleed(&mut finer[number - 1], &coarser[0]);
    }
    levels.iter().map(|level| bordered(&level.pixels, level.size)).collect()
}

/// Gives clear texels the colour around them, since filtering blends theirs in.
fn bleed(fine: &mut Picture, coarse: &Picture) {
    let [width, height] = fine.size;
    for (at, pixel) in fine.pixels.to_mut().iter_mut().enumerate().filter(|(at, _)| fine.weights[*at] < CLEAR)
    {
        let above =
            at / width * coarse.size[1] / height * coarse.size[0] + at % width * coarse.size[0] / width;
        pixel[..3].copy_from_slice(&coarse.pixels[above][..3]);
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
pub fn footprint(at: usize, from: usize, to: usize) -> impl Iterator<Item = (usize, f32)> {
    let (start, end) = (at * from, (at + 1) * from);
    (start / to..end.div_ceil(to))
        .map(move |texel| (texel, (end.min((texel + 1) * to) - start.max(texel * to)) as f32 / from as f32))
}

/// The next level.
fn shrink<'a>(fine: &Picture, space: ColorSpace, usage: Usage) -> Picture<'a> {
    let (from, to) = (fine.size, fine.size.map(|side| (side / 2).max(1)));
    let columns: Vec<Vec<_>> = (0..to[0]).map(|x| footprint(x, from[0], to[0]).collect()).collect();
    let (mut pixels, mut weights) = (vec![[0; 4]; to[0] * to[1]], vec![0.0; to[0] * to[1]]);
    let rows = pixels.par_chunks_mut(to[0]).zip(weights.par_chunks_mut(to[0])).enumerate();
    rows.with_min_len(16).for_each(|(y, (pixels, weights))| {
        let (rows, mut alphas): (Vec<_>, _) = (footprint(y, from[1], to[1]).collect(), Vec::new());
        for (x, ((pixel, weight), columns)) in pixels.iter_mut().zip(weights).zip(&columns).enumerate() {
            let mut sum = Vec4::ZERO;
            alphas.clear();
            for (y, down) in &rows {
                for (x, across) in columns {
                    let (texel, own) = (fine.pixels[y * from[0] + x], fine.weights.get(y * from[0] + x));
                    let share = down * across * own.map_or(1.0, |own| own.max(1e-6));
                    (sum, *weight) = (sum + space.decode(texel) * share, *weight + share);
                    alphas.extend(own.map(|_| (texel[3], down * across)));
                }
            }
            *pixel = (sum / *weight).to_array().map(|value| (value * 255.0 + 0.5) as u8);
            if space == ColorSpace::Srgb {
                (0..3).for_each(|channel| pixel[channel] = srgb_of(sum[channel] / *weight));
            }
            pixel[3] = match usage {
                Usage::Blended => (*weight * 255.0 + 0.5) as u8,
                _ => dithered_alpha(&mut alphas, [x, y], to[0] + to[1]).unwrap_or(pixel[3]),
            };
        }
    });
    weights.truncate(fine.weights.len());
    Picture { size: to, pixels: pixels.into(), weights }
}

/// The alpha at a rank that runs evenly over the picture (Roberts's R₂ sequence), and otherwise for each `seed`.
fn dithered_alpha(alphas: &mut [(u8, f32)], [x, y]: [usize; 2], seed: usize) -> Option<u8> {
    alphas.sort_unstable_by_key(|&(alpha, _)| alpha);
    let greatest = alphas.last()?.0;
    let [x, y] = if seed.ilog2().is_multiple_of(2) { [x, y] } else { [y, x] };
    let mut rank =
        (x as f64 * 0.754_877_666_2 + y as f64 * 0.569_840_291 + seed as f64 * 0.618_034).fract() as f32;
    let reached = alphas.iter().find(|(_, share)| {
        rank -= share;
        rank < 0.0
    });
    Some(reached.map_or(greatest, |&(alpha, _)| alpha))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The texels of each level.
    fn levels(size: [u32; 2], space: ColorSpace, usage: Usage, pixels: &[Pixel]) -> Vec<Vec<Pixel>> {
        let texels = |patch: &Patch| {
            let rows = patch.pixels.chunks(patch.row_bytes as usize).skip(1).take(patch.size[1] as usize - 2);
            rows.flat_map(|row| &row.as_chunks().0[1..patch.size[0] as usize - 1]).copied().collect()
        };
        patches(&Texture::new(size, space, pixels.concat()).unwrap(), usage).iter().map(texels).collect()
    }

    #[test]
    fn black_and_white_average_in_linear_light() {
        let mean = |space| levels([2, 1], space, Usage::Filtered, &[[0, 0, 0, 0], [255; 4]]).remove(1);
        assert_eq!(mean(ColorSpace::Srgb), [[188, 188, 188, 128]]);
        assert_eq!(mean(ColorSpace::Linear), [[128; 4]]);
    }

    #[test]
    fn an_even_colour_survives_odd_sizes() {
        for byte in 0..=255 {
            assert_eq!(
                levels([7, 5], ColorSpace::Srgb, Usage::Filtered, &[[byte; 4]; 35])[1],
                [[byte; 4]; 6]
            );
        }
    }

    #[test]
    fn a_masks_levels_keep_their_colour_and_the_coverage_of_each_half_at_any_cut_off() {
        // Thin, soft lines on the left; thin gaps on the right. What is clear is black.
        let alpha = |x: usize, y: usize| {
            [[255, 140, 0, 0, 0, 0, 0], [0, 90, 255, 255, 255, 255, 255]][x / 256][(x + y / 3) % 7]
        };
        let pixel = |alpha: u8| if alpha == 0 { [0; 4] } else { [9, 99, 9, alpha] };
        let pixels: Vec<Pixel> = (0..512 * 512).map(|at| pixel(alpha(at % 512, at / 512))).collect();
        let coverage = |pixels: &[Pixel]| {
            let side = pixels.len().isqrt();
            [(0, 51), (0, 200), (1, 51), (1, 200)].map(|(half, cutoff)| {
                let passing = pixels
                    .iter()
                    .enumerate()
                    .filter(|(at, pixel)| at % side * 2 / side == half && pixel[3] >= cutoff);
                2.0 * passing.count() as f32 / pixels.len() as f32
            })
        };
        for level in &levels([512; 2], ColorSpace::Srgb, Usage::Cutout, &pixels)[..5] {
            let (found, finest) = (coverage(level), coverage(&pixels));
            assert!((0..4).all(|at| (found[at] - finest[at]).abs() < 0.03), "{found:?}, not {finest:?}");
            assert!(level.iter().all(|pixel| pixel[..3] == [9, 99, 9]));
        }
    }
}
