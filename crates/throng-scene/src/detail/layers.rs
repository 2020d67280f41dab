//! Parts that lie close over others, as labels, clothes and roads do. Simplified apart, they would cut through each
//! other, which shows at any distance.

use rayon::prelude::*;

use super::photograph::{SIDE, direction, photograph, view_from};
use crate::{Part, model::bounds_of};

const VIEWS: usize = 12;
/// A part lies over another where it is this near to it, in units of the shape's radius,
const NEAR: f32 = 0.05;
/// in at least this share of what shows of it.
const LEAST_SHARE: f32 = 0.3;

/// For each part, the greatest error with which it keeps its place among the layers.
pub fn most_errors(parts: &[Part]) -> Vec<f32> {
    let (bounds, mut most) = (bounds_of(parts), vec![f32::INFINITY; parts.len()]);
    let (center, radius) = (bounds.center().as_vec3(), bounds.half().length() as f32);
    if parts.len() < 2 || !radius.is_normal() {
        return most;
    }
    // For each texel of each view, the two nearest parts with their depths.
    let view = |number: usize| {
        let turn = view_from(direction(number, VIEWS, -1.0)) / radius;
        let mut fronts = vec![[(f32::NEG_INFINITY, 0); 2]; SIDE.pow(2)];
        for (number, part) in parts.iter().enumerate() {
            let samples = photograph(std::slice::from_ref(part), |at| turn * (at - center));
            for (front, depth) in
                fronts.iter_mut().zip(samples).filter_map(|(front, sample)| Some((front, sample?.depth)))
            {
                if depth > front[1].0 {
                    *front = if depth > front[0].0 {
                        [(depth, number), front[0]]
                    } else {
                        [front[0], (depth, number)]
                    };
                }
            }
        }
        fronts
    };
    let (mut shown, mut gaps) = (vec![0; parts.len()], Vec::new());
    for [(depth, outer), (behind, inner)] in
        (0..VIEWS).into_par_iter().flat_map_iter(view).collect::<Vec<_>>()
    {
        shown[outer] += usize::from(depth.is_finite());
        gaps.extend((depth - behind < NEAR).then_some(([outer, inner], depth - behind)));
    }
    gaps.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for pair in gaps
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|pair| pair.len() as f32 > LEAST_SHARE * shown[pair[0].0[0]] as f32)
    {
        let (layers, gap) = pair[pair.len() / 2];
        layers.into_iter().for_each(|part| most[part] = most[part].min(gap * radius / 3.0));
    }
    most
}
