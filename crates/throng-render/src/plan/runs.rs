//! Finds the runs of rows that each view may see, by walking the top of each segment's tree.

use std::ops::Range;

use glam::{DVec3, Vec3A};
use throng_scene::{
    Bounds, FeedKind,
    table::{Segment, Spread},
};

use crate::{
    layout::{CAMERA, Lens},
    mirror::{
        models::StoredBatch,
        sets::{GROUP, StoredSet},
        table::Source,
    },
};

/// A node whose rows hold no more clusters than this is left to the GPU whole.
const LEAF_CLUSTERS: usize = 8192;

/// Rows of one segment, with one batch of their model.
#[derive(Clone, Debug)]
pub struct Run<'a> {
    pub set: &'a StoredSet,
    pub batch: &'a StoredBatch,
    pub segment: usize,
    pub source: &'a Source,
    /// Places in the segment.
    pub rows: Range<u32>,
    /// The camera alone, or any cascades.
    pub views: u32,
}

impl Run<'_> {
    pub fn is_for_camera(&self) -> bool {
        self.views == 1 << CAMERA
    }
}

/// `lenses` are those of the views to be drawn, or none to keep every row. Shadows come first, because
/// shading needs all of them; then runs are grouped by page.
pub fn find<'a>(
    sets: impl Iterator<Item = &'a StoredSet> + Clone,
    eye: DVec3,
    lenses: Option<&[Lens]>,
    cascades: u32,
) -> Vec<Run<'a>> {
    let mut walk = Walk { eye, lenses, found: Vec::new() };
    let mut runs = Vec::new();
    for views in [cascades, 1 << CAMERA].into_iter().filter(|&views| views != 0) {
        for set in sets.clone().filter(|set| set.casts_shadows || views == 1 << CAMERA) {
            walk.add_set(set, views, &mut runs);
        }
    }
    runs.sort_by_key(|run| (run.is_for_camera(), run.batch.page, run.source));
    runs
}

struct Walk<'a> {
    eye: DVec3,
    lenses: Option<&'a [Lens]>,
    found: Vec<(Range<usize>, u32)>,
}

impl Walk<'_> {
    fn add_set<'a>(&mut self, set: &'a StoredSet, views: u32, runs: &mut Vec<Run<'a>>) {
        // What a kernel writes may be anywhere.
        let whole = set
            .bounds
            .filter(|_| set.feed != FeedKind::Gpu)
            .map_or((views, views), |bounds| self.test(set, bounds, views));
        if whole.0 == 0 || set.model.batches.is_empty() {
            return;
        }
        let leaf_rows =
            LEAF_CLUSTERS / set.model.batches.iter().map(|batch| batch.clusters as usize).sum::<usize>();
        for (group, segments) in set.table.segments.chunks(GROUP).enumerate() {
            let spread = set.groups.get(group).filter(|_| segments.len() > 1 && whole.0 != whole.1);
            let (touching, holding) = spread.map_or(whole, |&spread| self.test_spread(set, spread, whole.0));
            for (segment, stored) in (group * GROUP..).zip(segments).take_while(|_| touching != 0) {
                let Some(stored) = stored.as_ref().filter(|stored| stored.rows > 0) else { continue };
                match set.table.trees().get(segment) {
                    Some(Some(tree)) if touching != holding => {
                        self.visit(set, tree, leaf_rows, tree.root(), touching)
                    }
                    _ => self.found.push((0..stored.rows, touching)),
                }
                for (rows, views) in self.found.drain(..) {
                    let (rows, source) = (rows.start as u32..rows.end as u32, &stored.source);
                    runs.extend(set.model.batches.iter().map(|batch| Run {
                        set,
                        batch,
                        segment,
                        source,
                        rows: rows.clone(),
                        views,
                    }));
                }
            }
        }
    }

    fn test_spread(&self, set: &StoredSet, spread: Spread, views: u32) -> (u32, u32) {
        self.test(set, spread.bounds(set.model.reach).transformed(&set.parent), views)
    }

    fn visit(&mut self, set: &StoredSet, tree: &Segment, leaf_rows: usize, node: (usize, usize), views: u32) {
        let (touching, holding) = self.test_spread(set, tree.spread(node), views);
        let rows = tree.places(node);
        if touching != holding && node.0 > 0 && rows.len() > leaf_rows {
            tree.children(node).for_each(|child| self.visit(set, tree, leaf_rows, child, touching));
        } else if touching != 0 {
            match self.found.last_mut() {
                Some((last, views)) if (last.end, *views) == (rows.start, touching) => last.end = rows.end,
                _ => self.found.push((rows, touching)),
            }
        }
    }

    /// Those of `views` that a box may touch, and those that hold all of it.
    fn test(&self, set: &StoredSet, bounds: Bounds, views: u32) -> (u32, u32) {
        let Some(lenses) = self.lenses else { return (views, views) };
        if bounds.is_empty() {
            return (0, 0);
        }
        let center = bounds.center() - self.eye;
        // The GPU places vertices in single precision, from the set's origin.
        let rounding =
            1e-6 * (center.abs() + bounds.half() + (set.parent.translation - self.eye).abs()).element_sum();
        let (center, half) = (center.as_vec3a(), (bounds.half() + rounding).as_vec3a());
        let (mut touching, mut holding) = (views, views);
        for (view, lens) in lenses.iter().enumerate().filter(|(view, _)| views & 1 << view != 0) {
            for plane in &lens.planes[..lens.plane_count as usize] {
                let normal = Vec3A::from_vec4(*plane);
                let (distance, reach) = (normal.dot(center) + plane.w, normal.abs().dot(half));
                holding &= !(u32::from(distance < reach) << view);
                if distance < -reach {
                    touching &= !(1 << view);
                    break;
                }
            }
        }
        (touching, holding)
    }
}
