//! The exact bounds of a set, found without transforming every vertex of every instance.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::{Bounds, FeedKind, Model, Set, Shape};

/// Rows that one thread takes at a time.
const BATCH: usize = 1 << 16;

/// Grows `bounds` to hold a set's triangles. Only instances that may stick out of the box so far have
/// their vertices visited.
pub(crate) fn grow(bounds: Bounds, set: &Set, model: &Model) -> Bounds {
    let reach = model
        .shapes()
        .iter()
        .flat_map(Shape::parts)
        .map(|part| f64::from(part.mesh.reach()))
        .fold(0.0, f64::max);
    let posed = |shape: &Shape, world_from_model: DAffine3| {
        shape.rig().map(|_| shape.posed_bounds().transformed(&world_from_model))
    };
    let outer = |shape: &Shape, world_from_model: DAffine3| {
        let axes = world_from_model.matrix3.transpose();
        let lengths = DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let ball = Bounds::around(world_from_model.translation, lengths * reach);
        let boxed = shape.bounds().transformed(&world_from_model);
        Bounds { min: ball.min.max(boxed.min), max: ball.max.min(boxed.max) }
    };
    let exact = |shape: &Shape, world_from_model: DAffine3| {
        let corners = shape.parts().iter().flat_map(|part| part.mesh.data().corners());
        Bounds::of(corners.map(|corner| world_from_model.transform_point3(corner.as_dvec3())))
    };
    let grow_by_batch = |first: usize| {
        let rows = first..set.instances().len().min(first + BATCH);
        // Rows often come sorted, each farther out than the last; visiting them in a scrambled order
        // finds the far ones early.
        let scrambled = (0..rows.len().next_power_of_two())
            .map(|i| first + i.reverse_bits().unbounded_shr((rows.len() - 1).leading_zeros()));
        scrambled
            .filter(|row| rows.contains(row))
            .filter_map(|row| Some((set.shape(model, row), set.world_transform(row)?)))
            .filter(|(shape, _)| !shape.bounds().is_empty())
            .fold(bounds, |so_far, (shape, transform)| {
                if let Some(posed) = posed(shape, transform) {
                    return so_far.union(posed);
                }
                let outer = outer(shape, transform);
                // Rounding must not make a row that only touches the box look as if it stuck out.
                let inner = Bounds::around(outer.center(), outer.half() * (1.0 - 1e-9));
                if so_far.contains(&inner) { so_far } else { so_far.union(exact(shape, transform)) }
            })
    };
    match set.instances().len() {
        _ if set.feed() == FeedKind::Gpu => bounds.union(set.loose_bounds(model).unwrap_or(bounds)),
        0 => bounds,
        rows if rows <= BATCH => grow_by_batch(0),
        rows => (0..rows).into_par_iter().step_by(BATCH).map(grow_by_batch).reduce(|| bounds, Bounds::union),
    }
}
