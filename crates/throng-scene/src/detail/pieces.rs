//! Meshes of many separate pieces, such as leaves. They are simplified by dropping pieces and enlarging the rest
//! (Cook and others, "Stochastic Simplification of Aggregate Detail", 2007).

use glam::Vec3;
use rayon::prelude::*;

use super::soup::Soup;
use crate::{Mesh, mesh::area_of, spatial::kd_order};

/// Fewer pieces are not a crowd in which one can stand for another.
const FEWEST: usize = 8;
/// The share of the distance to a dropped leaf that counts as error. One leaf is much like the next.
const LEAF_SHIFT: f32 = 0.5;

/// How many separate pieces a mesh has.
pub fn count(mesh: &Mesh) -> usize {
    *mesh.chains().pieces.get_or_init(|| numbers(&Soup::of(mesh.data(), false)).1)
}

/// The piece of each vertex, and the number of pieces.
pub(super) fn numbers(soup: &Soup) -> (Vec<u32>, usize) {
    fn root(parents: &mut [u32], mut at: u32) -> u32 {
        while parents[at as usize] != at {
            parents[at as usize] = parents[parents[at as usize] as usize];
            at = parents[at as usize];
        }
        at
    }
    // A parent never comes after its child.
    let mut parents = soup.welds();
    for (a, b) in soup.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (a, c)]) {
        let (a, b) = (root(&mut parents, a), root(&mut parents, b));
        parents[a.max(b) as usize] = a.min(b);
    }
    let mut count = 0;
    for at in 0..parents.len() {
        let is_root = parents[at] as usize == at;
        parents[at] = if is_root { count } else { parents[parents[at] as usize] };
        count += u32::from(is_root);
    }
    (parents, count as usize)
}

#[derive(Clone, Copy, Default)]
struct Piece {
    area: f32,
    center: Vec3,
    radius: f32,
}

fn measure(soup: &Soup, numbers: &[u32], count: usize) -> Vec<Piece> {
    let mut pieces = vec![Piece::default(); count];
    for triangle in &soup.triangles {
        let (piece, corners) = (&mut pieces[numbers[triangle[0] as usize] as usize], soup.corners(triangle));
        let area = area_of(corners).max(f32::MIN_POSITIVE);
        piece.area += area;
        piece.center = piece.center.lerp(corners.iter().sum::<Vec3>() / 3.0, area / piece.area);
    }
    for (vertex, &number) in soup.vertices.iter().zip(numbers) {
        let piece = &mut pieces[number as usize];
        piece.radius = piece.radius.max(vertex.position.distance(piece.center));
    }
    pieces
}

/// Of each two small pieces that are neighbours, one takes the area of both. Returns the error too.
pub fn thin(soup: &Soup, is_leaves: bool) -> Option<(f32, Soup)> {
    let (numbers, count) = Some(numbers(soup)).filter(|(_, count)| *count >= FEWEST)?;
    let pieces = measure(soup, &numbers, count);
    let mut radii: Vec<f32> = pieces.iter().map(|piece| piece.radius).collect();
    let largest = 2.0 * *radii.select_nth_unstable_by(count * 3 / 4, f32::total_cmp).1;
    let small: Vec<_> = (0..).zip(&pieces).filter(|(_, piece)| piece.radius <= largest).collect();
    let order = kd_order(small.par_iter().map(|&(number, piece)| (piece.center, number)), 2);

    let (mut scales, mut rng) = (vec![1.0; count], fastrand::Rng::with_seed(count as u64));
    let (mut shifts, mut growths) = (0.0, 0.0);
    let pairs = order.as_chunks::<2>().0;
    for pair in pairs {
        let [a, b] = pair.map(|number| number as usize);
        let area = pieces[a].area + pieces[b].area;
        let (stays, goes) = if rng.f32() * area < pieces[a].area { (a, b) } else { (b, a) };
        (scales[stays], scales[goes]) = ((area / pieces[stays].area).sqrt(), 0.0);
        shifts += pieces[a].center.distance_squared(pieces[b].center);
        growths += (pieces[stays].radius * (scales[stays] - 1.0)).powi(2);
    }
    let shift = (shifts / pairs.len() as f32).sqrt() * if is_leaves { LEAF_SHIFT } else { 1.0 };
    let error = shift.max((growths / pairs.len() as f32).sqrt());

    let mut grown = soup.clone();
    for (vertex, &number) in grown.vertices.iter_mut().zip(&numbers) {
        let (center, scale) = (pieces[number as usize].center, scales[number as usize]);
        if scale != 1.0 {
            vertex.position = center.lerp(vertex.position, scale);
        }
    }
    let stays = |triangle: &&[u32; 3]| scales[numbers[triangle[0] as usize] as usize] > 0.0;
    Some((error, grown.with(soup.triangles.iter().filter(stays).copied().collect())))
}
