//! Finds the runs of rows that each view may see, by walking the top of each segment's tree.

use std::ops::Range;

use glam::{DVec3, Vec3A};
use throng_scene::{
    Bounds, FeedKind,
    table::{Segment, Spread},
};

use crate::{
    layout::{CAMERA, Frame, VIEWS},
    mirror::{
        ladder::{Cost, Rung},
        models::StoredBatch,
        sets::{GROUP, StoredSet},
        table::Source,
    },
};

/// A node whose rows hold no more clusters than this is left to the GPU whole.
const LEAF_CLUSTERS: usize = 8192;
/// Covers a level's cross-fade and rounding, so that a rung never overrules the GPU's own choice.
const RUNG_MARGIN: f32 = 1.05;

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
    /// Every row is past this rung of the model's ladder.
    pub rung: usize,
}

impl Run<'_> {
    pub fn is_for_camera(&self) -> bool {
        self.views == 1 << CAMERA
    }

    /// The most that one row costs in one view.
    pub fn cost(&self) -> &Cost {
        &self.batch.costs[self.rung][usize::from(!self.is_for_camera())]
    }
}

/// Shadows come first, because shading needs all of them; then runs are grouped by page.
pub fn find<'a>(
    sets: impl Iterator<Item = &'a StoredSet> + Clone,
    eye: DVec3,
    frame: &Frame,
    cascades: u32,
) -> Vec<Run<'a>> {
    let mut walk = Walk { eye, frame, found: Vec::new() };
    let mut runs = Vec::new();
    for views in [cascades, 1 << CAMERA].into_iter().filter(|&views| views != 0) {
        for set in sets.clone().filter(|set| set.casts_shadows || views == 1 << CAMERA) {
            walk.add_set(set, views, &mut runs);
        }
    }
    runs.sort_by_key(|run| (run.is_for_camera(), run.batch.page, run.source));
    runs
}

/// What is known of some rows from where they are.
#[derive(Clone, Copy)]
struct Verdict {
    /// The views that may see them.
    views: u32,
    rung: usize,
    /// Whether the same would be said of any part of them.
    is_final: bool,
}

struct Walk<'a> {
    eye: DVec3,
    frame: &'a Frame,
    found: Vec<(Range<usize>, Verdict)>,
}

impl Walk<'_> {
    fn add_set<'a>(&mut self, set: &'a StoredSet, views: u32, runs: &mut Vec<Run<'a>>) {
        let whole = match set.bounds {
            Some(bounds) if set.feed != FeedKind::Gpu => self.judge(set, bounds, set.spread, views),
            // What a kernel writes may be anywhere.
            _ => Verdict { views, rung: 0, is_final: true },
        };
        if whole.views == 0 {
            return;
        }
        for (group, segments) in set.table.segments.chunks(GROUP).enumerate() {
            let spread = set.groups.get(group).filter(|_| segments.len() > 1 && !whole.is_final);
            let verdict = spread.map_or(whole, |&spread| self.judge_spread(set, spread, whole.views));
            for (segment, stored) in (group * GROUP..).zip(segments).take_while(|_| verdict.views != 0) {
                let Some(stored) = stored.as_ref().filter(|stored| stored.rows > 0) else { continue };
                match set.table.trees().get(segment) {
                    Some(Some(tree)) if !verdict.is_final => {
                        self.visit(set, tree, tree.root(), verdict.views)
                    }
                    _ => self.found.push((0..stored.rows, verdict)),
                }
                for (rows, Verdict { views, rung, .. }) in self.found.drain(..) {
                    let (rows, source) = (rows.start as u32..rows.end as u32, &stored.source);
                    let run = |batch| Run { set, batch, segment, source, rows: rows.clone(), views, rung };
                    runs.extend(set.model.batches.iter().map(run).filter(|run| run.cost().total() > 0));
                }
            }
        }
    }

    fn visit(&mut self, set: &StoredSet, tree: &Segment, node: (usize, usize), views: u32) {
        let (verdict, rows) = (self.judge_spread(set, tree.spread(node), views), tree.places(node));
        if verdict.views == 0 {
            return;
        }
        if !verdict.is_final
            && node.0 > 0
            && rows.len() * set.model.clusters[verdict.rung] as usize > LEAF_CLUSTERS
        {
            return tree.children(node).for_each(|child| self.visit(set, tree, child, verdict.views));
        }
        match self.found.last_mut() {
            Some((last, said))
                if (last.end, said.views, said.rung) == (rows.start, verdict.views, verdict.rung) =>
            {
                last.end = rows.end
            }
            _ => self.found.push((rows, verdict)),
        }
    }

    fn judge_spread(&self, set: &StoredSet, spread: Spread, views: u32) -> Verdict {
        self.judge(set, spread.bounds(set.model.reach).transformed(&set.parent), spread, views)
    }

    /// `bounds` holds the rows' triangles, in the world.
    fn judge(&self, set: &StoredSet, bounds: Bounds, spread: Spread, views: u32) -> Verdict {
        let (mut touching, mut holding) =
            if self.frame.culling == 0 { (views, views) } else { self.test(set, bounds, views) };
        let distances = || {
            let farthest = ((bounds.center() - self.eye).abs() + bounds.half()).length();
            [bounds.distance_to(self.eye) as f32 * 0.9999, farthest as f32]
        };
        if let Some([_, end]) = set.dissolve.far.filter(|_| self.frame.culling != 0) {
            let [nearest, farthest] = distances();
            touching *= u32::from(nearest < end);
            holding *= u32::from(farthest < end);
        }
        let (mut rung, mut last_rung) = (0, 0);
        if touching != 0 && set.model.ladder.rungs.len() > 1 {
            let (stretch, view) = (spread.stretch * set.parent_stretch, touching.trailing_zeros());
            // A cascade's rows are judged as if they stood where it starts.
            let start = (view as usize).checked_sub(2).map_or(0.0, |before| self.frame.cascade_fades[before]);
            let [nearest, farthest] = if view == CAMERA { distances() } else { [start; 2] };
            [rung, last_rung] =
                [nearest, farthest].map(|distance| self.rung(set, distance, stretch, touching));
        }
        Verdict { views: touching, rung, is_final: touching == holding && rung == last_rung }
    }

    /// The last rung that rows at a distance are surely past, in all of some views. See `levels.wesl`.
    fn rung(&self, set: &StoredSet, distance: f32, stretch: f32, views: u32) -> usize {
        let (lenses, stretch) = (&self.frame.lenses, stretch * RUNG_MARGIN);
        let (camera, distance) =
            (&lenses[CAMERA as usize], (distance - stretch * set.model.level_reach) / RUNG_MARGIN);
        let pixel = if camera.perspective == 0.0 { 1.0 } else { distance } / camera.pixels_per_metre;
        let cascades = (CAMERA + 1..VIEWS).filter(|view| views & 1 << view != 0);
        let texels = cascades.map(|view| self.frame.shadow_error / lenses[view as usize].pixels_per_metre);
        let error = texels.reduce(f32::min).unwrap_or(pixel * self.frame.pixel_error);
        // A condition of zero always holds.
        let is_past = |rung: &Rung| {
            rung.distance <= distance.max(0.0)
                && rung.span * stretch <= (pixel * camera.size.y).max(0.0)
                && rung.error * stretch <= error.max(0.0)
        };
        set.model.ladder.rungs.partition_point(is_past).max(1) - 1
    }

    /// Those of `views` that a box may touch, and those that hold all of it.
    fn test(&self, set: &StoredSet, bounds: Bounds, views: u32) -> (u32, u32) {
        if bounds.is_empty() {
            return (0, 0);
        }
        let center = bounds.center() - self.eye;
        // The GPU places vertices in single precision, from the set's origin.
        let rounding =
            1e-6 * (center.abs() + bounds.half() + (set.parent.translation - self.eye).abs()).element_sum();
        let (center, half) = (center.as_vec3a(), (bounds.half() + rounding).as_vec3a());
        let (mut touching, mut holding) = (views, views);
        for (view, lens) in self.frame.lenses.iter().enumerate().filter(|(view, _)| views & 1 << view != 0) {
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
