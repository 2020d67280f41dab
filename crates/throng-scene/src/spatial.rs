//! Puts points in an order in which every aligned run of them is compact.

use glam::Vec3;
use rayon::prelude::*;

use crate::huge;

/// Points that one thread sorts alone.
const SERIAL: usize = 1 << 13;

/// The numbers of some points, in the order of a k-d tree's leaves. Each run of `leaf << n` numbers that starts
/// at a multiple of that number is one node of the tree.
pub fn kd_order(points: impl IndexedParallelIterator<Item = (Vec3, u32)>, leaf: usize) -> Vec<u32> {
    let mut items = huge::with_capacity(points.len());
    points.collect_into_vec(&mut items);
    split(&mut items, leaf);
    items.iter().map(|&(_, index)| index).collect()
}

fn split(items: &mut [(Vec3, u32)], leaf: usize) {
    if items.len() <= leaf {
        return;
    }
    // A sample tells the longest axis well enough.
    let sample = items.iter().step_by(items.len() / 1024 + 1);
    let (min, max) =
        sample.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), &(at, _)| (min.min(at), max.max(at)));
    let middle = items.len().div_ceil(leaf).next_power_of_two() / 2 * leaf;
    match (max - min).max_position() {
        0 => items.select_nth_unstable_by(middle, |a, b| a.0.x.total_cmp(&b.0.x)),
        1 => items.select_nth_unstable_by(middle, |a, b| a.0.y.total_cmp(&b.0.y)),
        _ => items.select_nth_unstable_by(middle, |a, b| a.0.z.total_cmp(&b.0.z)),
    };
    let (low, high) = items.split_at_mut(middle);
    if middle > SERIAL {
        rayon::join(|| split(low, leaf), || split(high, leaf));
    } else {
        split(low, leaf);
        split(high, leaf);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffled_line_comes_back_leaf_by_leaf() {
        let mut places: Vec<u32> = (0..1000).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut places);
        let order =
            kd_order((0..1000).into_par_iter().map(|at| (Vec3::Z * places[at as usize] as f32, at)), 16);
        assert_eq!(order.len(), 1000);
        for (at, &index) in order.iter().enumerate() {
            assert_eq!(places[index as usize] as usize / 16, at / 16);
        }
    }
}
