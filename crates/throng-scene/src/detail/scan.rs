//! Turns a triangle into rows of pixels, for measuring silhouettes and baking impostors.

use std::ops::Range;

use glam::Vec2;

/// Calls `each` with the row and the columns of the pixels whose centres the triangle holds, in a square picture.
#[inline]
pub fn spans([mut a, mut b, mut c]: [Vec2; 3], side: u32, mut each: impl FnMut(u32, Range<u32>)) {
    // The first pixel whose centre is not before a coordinate. The cast rounds down, and NaN to 0.
    let first = |at: f32| ((at + 0.499_99) as u32).min(side);
    let rows = first(a.y.min(b.y).min(c.y))..first(a.y.max(b.y).max(c.y));
    if rows.is_empty() {
        return;
    }
    let order = |low: &mut Vec2, high: &mut Vec2| {
        if low.y > high.y {
            std::mem::swap(low, high);
        }
    };
    order(&mut a, &mut b);
    order(&mut b, &mut c);
    order(&mut a, &mut b);
    let [long, upper, lower] = [c - a, b - a, c - b].map(|edge| edge.x / edge.y.max(1e-6));
    for row in rows {
        let y = row as f32 + 0.5;
        let far = a.x + (y - a.y) * long;
        let near = b.x + (y - b.y) * if y < b.y { upper } else { lower };
        each(row, first(far.min(near))..first(far.max(near)));
    }
}
