//! Finds the runs of rows that each view may see, by walking the top of each set's tree.

use std::ops::Range;

use glam::{DVec3, Vec3A};
use throng_scene::Bounds;

use crate::{
    layout::{CAMERA, CHUNK_ROWS, Lens},
    mirror::{
        models::StoredBatch,
        sets::{StoredScene, StoredSet},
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
    /// Counted from the segment's first.
    pub rows: Range<u32>,
    /// The camera alone, or any cascades.
    pub views: u32,
}

impl Run<'_> {
    pub fn is_for_camera(&self) -> bool {
        self.views == 1 << CAMERA
    }

    pub fn column_page(&self) -> usize {
        self.set.table.segments[self.segment].block.page
    }
}

/// `lenses` are those of the views to be drawn, or none to keep every row. Shadows come first, because
/// shading needs all of them; then runs are grouped by page.
pub fn find<'a>(scene: &'a StoredScene, eye: DVec3, lenses: Option<&[Lens]>, cascades: u32) -> Vec<Run<'a>> {
    let mut walk = Walk { eye, lenses, found: Vec::new() };
    let mut runs = Vec::new();
    for views in [cascades, 1 << CAMERA].into_iter().filter(|&views| views != 0) {
        for set in scene.sets.values().filter(|set| set.casts_shadows || views == 1 << CAMERA) {
            let clusters: u32 = set.model.batches.iter().map(|batch| batch.clusters).sum();
            if clusters > 0 && set.table.rows > 0 {
                let level = set.table.tree().len().saturating_sub(1);
                walk.visit(set, LEAF_CLUSTERS / clusters as usize, (level, 0), set.bounds, views);
                walk.found.drain(..).for_each(|(rows, views)| cut(set, rows, views, &mut runs));
            }
        }
    }
    runs.sort_by_key(|run| (run.is_for_camera(), run.batch.page, run.column_page()));
    runs
}

/// Makes a run for each segment and batch.
fn cut<'a>(set: &'a StoredSet, rows: Range<usize>, views: u32, runs: &mut Vec<Run<'a>>) {
    let size = set.table.segment_rows;
    for segment in rows.start / size..rows.end.div_ceil(size) {
        let [start, end] =
            [rows.start, rows.end].map(|row| row.saturating_sub(segment * size).min(size) as u32);
        runs.extend(set.model.batches.iter().map(|batch| Run {
            set,
            batch,
            segment,
            rows: start..end,
            views,
        }));
    }
}

struct Walk<'a> {
    eye: DVec3,
    lenses: Option<&'a [Lens]>,
    found: Vec<(Range<usize>, u32)>,
}

impl Walk<'_> {
    fn visit(
        &mut self,
        set: &StoredSet,
        leaf_rows: usize,
        (level, node): (usize, usize),
        bounds: Bounds,
        views: u32,
    ) {
        let (touching, holding) = self.test(set, bounds, views);
        let tree = set.table.tree();
        let width = if tree.is_empty() { set.table.rows } else { (CHUNK_ROWS as usize) << level };
        let rows = node * width..set.table.rows.min((node + 1) * width);
        if touching != holding && level > 0 && rows.len() > leaf_rows {
            for (child, spread) in tree[level - 1].iter().enumerate().skip(2 * node).take(2) {
                let bounds = spread.bounds(set.model.reach).transformed(&set.parent);
                self.visit(set, leaf_rows, (level - 1, child), bounds, touching);
            }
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
