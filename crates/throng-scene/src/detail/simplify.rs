//! A mesh's chain of ever coarser meshes. Each step halves it by whichever means strays least.

use std::sync::OnceLock;

use bytemuck::cast_slice;
use glam::Vec3;
use meshopt::{SimplifyOptions, SimplifyVertex};
use rayon::prelude::*;

use super::{
    FEWEST_TRIANGLES, kept, pieces,
    silhouette::Silhouettes,
    soup::{Soup, Vertex},
};
use crate::{Mesh, Part, mesh::area_of, spatial::kd_order};

/// What a difference of normals counts for, against one of positions as large as the triangles around.
const NORMAL_WEIGHT: f32 = 0.5;
/// Moving a border can open a crack beside another mesh, so it counts as a larger error.
const BORDER_PENALTY: f32 = 2.0;
/// A step must leave at most this share of the triangles.
const PROGRESS: f32 = 0.8;
/// Larger meshes are cut into patches of this many triangles, which are simplified side by side.
const PATCH: usize = 1 << 15;

/// Each mesh with its error, finest first.
type Chain = Vec<(f32, Mesh)>;

/// What of its material a mesh's chain depends on.
#[derive(Clone, Copy, PartialEq)]
enum Finish {
    Plain,
    Textured,
    /// Its outline is in its texture, so its borders must stay.
    Cutout,
}

/// What has been worked out about a mesh.
#[derive(Default)]
pub struct Chains {
    by_finish: [OnceLock<Chain>; 3],
    pub(super) pieces: OnceLock<usize>,
}

/// With `keeps_uvs`, also a part without maps keeps its texture coordinates.
pub fn chain(part: &Part, keeps_uvs: bool) -> &[(f32, Mesh)] {
    let finish = match part.cutoff() {
        _ if part.mesh.data().triangles.len() <= FEWEST_TRIANGLES => return &[],
        Some(_) => Finish::Cutout,
        None if keeps_uvs || part.material.maps().iter().any(Option::is_some) => Finish::Textured,
        None => Finish::Plain,
    };
    let chain: &Chain = kept(&part.mesh.chains().by_finish[finish as usize], || build(&part.mesh, finish));
    chain
}

/// One way of halving a mesh.
struct Step {
    error: f32,
    soup: Soup,
    means: Means,
}

#[derive(Clone, Copy, PartialEq)]
enum Means {
    KeepingBorders,
    MovingBorders,
    Thinning,
}

fn build(mesh: &Mesh, finish: Finish) -> Chain {
    let is_textured = finish != Finish::Plain;
    let mut soup = Soup::of(mesh.data(), is_textured);
    if mesh.data().normals.is_empty() {
        // Flat faces are lit by their slopes, so those count too.
        let normals = soup.rounded_normals(&soup.welds());
        soup.vertices.iter_mut().zip(normals).for_each(|(vertex, normal)| vertex.normal = normal);
    }
    let (silhouettes, mut steps) = rayon::join(|| Silhouettes::of(&soup), || halvings(&soup, finish));
    let (mut chain, mut error, mut moves_borders) = (Chain::new(), 0f32, false);
    loop {
        let taken = steps.into_iter().find_map(|step| {
            let (error, moves) =
                (error.hypot(step.error), moves_borders || step.means == Means::MovingBorders);
            let finished = || match finish {
                // A cut-out's triangles say little of its silhouette, and its steps keep its area.
                Finish::Cutout => step.soup.to_mesh(mesh.data(), is_textured),
                _ => silhouettes.restored(&step.soup, error, moves)?.to_mesh(mesh.data(), is_textured),
            };
            let (level, next) = rayon::join(finished, || halvings(&step.soup, finish));
            Some((error, moves, level?, next))
        });
        let Some(taken) = taken else { return chain };
        let level;
        (error, moves_borders, level, steps) = taken;
        chain.push((error, level));
    }
}

/// The ways that get anywhere, the best first.
fn halvings(soup: &Soup, finish: Finish) -> Vec<Step> {
    if soup.triangles.len() <= FEWEST_TRIANGLES {
        return Vec::new();
    }
    let welds = soup.welds();
    let mut locks = vec![SimplifyVertex::None; welds.len()];
    for ((lock, vertex), &weld) in locks.iter_mut().zip(&soup.vertices).zip(&welds) {
        lock.set(SimplifyVertex::Protect, vertex.uvs != soup.vertices[weld as usize].uvs);
    }
    // A mesh of one piece may be a tile, which must go on meeting the next.
    let is_ragged = || {
        soup.borders(&welds).iter().filter(|&&is_border| is_border).count() * 16 > welds.len()
            && pieces::numbers(soup).1 > 1
    };
    let attempt = |means| {
        let (error, soup) = match means {
            Means::KeepingBorders => collapse(soup, &locks, SimplifyOptions::LockBorder),
            Means::MovingBorders if finish == Finish::Cutout || !is_ragged() => return None,
            Means::MovingBorders => collapse(soup, &locks, SimplifyOptions::None),
            Means::Thinning => pieces::thin(soup, finish == Finish::Cutout)?,
        };
        Some(Step {
            error: error * if means == Means::MovingBorders { BORDER_PENALTY } else { 1.0 },
            soup,
            means,
        })
    };
    let mut steps: Vec<Step> = [Means::KeepingBorders, Means::MovingBorders, Means::Thinning]
        .into_par_iter()
        .filter_map(attempt)
        .collect();
    let useful = 1..=(PROGRESS * soup.triangles.len() as f32) as usize;
    steps.retain(|step| step.error.is_finite() && useful.contains(&step.soup.triangles.len()));
    steps.sort_by(|a, b| a.error.total_cmp(&b.error));
    steps
}

/// What a difference counts for in each number of a [`Vertex`] after its position. That of texture coordinates comes
/// to how far the picture slides, and that of colours to how much it shows.
fn weights(soup: &Soup) -> [f32; 14] {
    let [first, second] = [0, 1].map(|set| {
        let area =
            |triangle: &[u32; 3]| area_of(triangle.map(|at| soup.vertices[at as usize].uvs[set].extend(0.0)));
        let around_a_vertex =
            6.0 * soup.triangles.iter().map(area).sum::<f32>() / soup.triangles.len() as f32;
        // Coordinates that pick flat colours from a palette have no area.
        if around_a_vertex > 0.0 { around_a_vertex.sqrt().recip().min(1e4) } else { 1.0 }
    });
    let brightness =
        soup.vertices.iter().map(|vertex| Vec3::from_slice(&vertex.color).max_element()).sum::<f32>();
    let color = 1.5 / (brightness / soup.vertices.len() as f32).max(0.01).sqrt();
    let (normal, motion) = (NORMAL_WEIGHT, 1.0);
    [normal, normal, normal, first, first, second, second, color, color, color, 1.0, motion, motion, motion]
}

/// Collapses edges until half the triangles are left. Returns the error too.
fn collapse(soup: &Soup, locks: &[SimplifyVertex], options: SimplifyOptions) -> (f32, Soup) {
    let options = options
        | SimplifyOptions::ErrorAbsolute
        | SimplifyOptions::Permissive
        | SimplifyOptions::ErrorClamped;
    let weights = weights(soup);
    let halve = |triangles: &[[u32; 3]], options| {
        let mut error = 0.0;
        let indices = meshopt::simplify_with_attributes_and_locks(
            triangles.as_flattened(),
            &soup.adapter(),
            &cast_slice(&soup.vertices)[3..],
            &weights,
            size_of::<Vertex>(),
            locks,
            3 * (triangles.len() / 2).max(FEWEST_TRIANGLES),
            f32::MAX,
            options,
            Some(&mut error),
        );
        (error, indices.as_chunks().0.to_vec())
    };
    let (error, triangles) = if soup.triangles.len() <= 2 * PATCH
        || !options.contains(SimplifyOptions::LockBorder)
    {
        halve(&soup.triangles, options)
    } else {
        let middle = |(number, triangle)| (soup.corners(triangle).iter().sum::<Vec3>(), number as u32);
        let order = kd_order(soup.triangles.par_iter().enumerate().map(middle), PATCH);
        let patch = |numbers: &[u32]| {
            let triangles: Vec<_> = numbers.iter().map(|&number| soup.triangles[number as usize]).collect();
            // A last patch that is mostly border could be halved only with great error.
            if triangles.len() < PATCH / 8 {
                (0.0, triangles)
            } else {
                halve(&triangles, options | SimplifyOptions::Sparse)
            }
        };
        let (errors, patches): (Vec<f32>, Vec<_>) = order.par_chunks(PATCH).map(patch).unzip();
        (errors.into_iter().fold(0.0, f32::max), patches.concat())
    };
    (error, soup.with(triangles))
}
