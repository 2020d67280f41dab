//! Turns a triangle into rows of pixels, for measuring silhouettes and baking impostors.

use std::ops::Range;

use glam::{Vec2, Vec4};

/// Calls `each` with the row and the columns of the pixels whose centres the triangle holds, in a square picture.
#[inline]
pub fn spans([a, b, c]: [Vec2; 3], side: u32, mut each: impl FnMut(u32, Range<u32>)) {
    // The first pixels whose centres are not before four coordinates. Adding 2²³ rounds them into the low bits.
    let firsts = |at: Vec4| {
        let rounded = at.max(Vec4::ZERO).min(Vec4::splat(side as f32)) + 8_388_608.0;
        rounded.to_array().map(|value| value.to_bits() & 0xffff)
    };
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let [left, top, right, bottom] = firsts(Vec4::new(low.x, low.y, high.x, high.y));
    if top >= bottom || left >= right {
        return;
    }
    // Each edge bounds the rows on its left or on its right. A level one does neither.
    let facing = (b - a).perp_dot(c - a);
    let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| {
        let (rise, slope) = (to.y - from.y, (to.x - from.x) / (to.y - from.y));
        let line = |bounds: bool, never: f32| if bounds { [from.x, slope] } else { [never, 0.0] };
        (from.y, line(rise * facing < 0.0, low.x), line(rise * facing > 0.0, high.x))
    });
    for first in (top..bottom).step_by(4) {
        let y = first as f32 + Vec4::new(0.5, 1.5, 2.5, 3.5);
        let (starts, ends) =
            edges.iter().fold((Vec4::MIN, Vec4::MAX), |(starts, ends), &(from, left, right)| {
                (starts.max(left[0] + (y - from) * left[1]), ends.min(right[0] + (y - from) * right[1]))
            });
        let spans = firsts(starts).into_iter().zip(firsts(ends));
        (first..bottom).zip(spans).for_each(|(row, (start, end))| each(row, start..end));
    }
}
