//! Packs runs into rounds, each of which fits the scratch lists even if nothing is culled.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{DVec3, UVec4};

use super::runs::Run;
use crate::{gpu::shaders::Flags, layout::*, mirror::table::Source};

const BUCKETS: usize = TASKS as usize + 1;
/// Entries that a bucket of many threads holds however small the lists are.
const LEAST_WIDE: u32 = 64;

/// The spans of one round that read one buffer of columns.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub source: Source,
    pub spans: Range<u32>,
    pub groups: Range<u32>,
    /// Only the camera's spans have a late phase.
    pub first_camera_group: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Round {
    pub geometry_page: usize,
    pub sweeps: Vec<Sweep>,
    pub records: u32,
    /// The most entries that each bucket can receive. The tasks are the last.
    pub capacities: [u32; BUCKETS],
    pub has_camera: bool,
    entries: u32,
}

impl Round {
    fn new(geometry_page: usize) -> Self {
        Self {
            geometry_page,
            sweeps: Vec::new(),
            records: 0,
            capacities: [0; BUCKETS],
            has_camera: false,
            entries: 0,
        }
    }

    pub fn instance_groups(&self) -> u32 {
        self.sweeps.last().map_or(0, |sweep| sweep.groups.end)
    }

    pub fn cluster_groups(&self) -> u32 {
        self.capacities[TASKS as usize].div_ceil(CHUNK_ROWS / TASK_CLUSTERS)
    }

    /// Place 0 stays empty, so that no triangle has the id 0.
    pub fn list_end(&self) -> u32 {
        1 + self.capacities.iter().sum::<u32>()
    }

    pub fn list_starts(&self) -> [UVec4; COUNTERS as usize / 4] {
        let mut starts = [1; COUNTERS as usize];
        for (bucket, capacity) in self.capacities.iter().enumerate() {
            starts[bucket + 1] = starts[bucket] + capacity;
        }
        bytemuck::cast(starts)
    }

    fn add(&mut self, run: &Run, rows: Range<u32>, eye: DVec3, spans: &mut Vec<Span>) {
        let (group, span) = (self.instance_groups(), spans.len() as u32);

        let mut sweep = self.sweeps.pop_if(|sweep| sweep.source == *run.source).unwrap_or_else(|| Sweep {
            source: run.source.clone(),
            spans: span..span,
            groups: group..group,
            first_camera_group: None,
        });
        sweep.spans.end += 1;
        sweep.groups.end += rows.end.div_ceil(CHUNK_ROWS) - rows.start / CHUNK_ROWS;
        sweep.first_camera_group = sweep.first_camera_group.or(run.is_for_camera().then_some(group));
        self.sweeps.push(sweep);
        self.records += rows.len() as u32;
        self.has_camera |= run.is_for_camera();
        let offset = run.set.parent.translation - eye;
        spans.push(Span {
            offset: offset.as_vec3(),
            offset_low: (offset - offset.as_vec3().as_dvec3()).as_vec3(),
            segment: run.set.segment_address(run.segment),
            batch: run.batch.address,
            first_row: rows.start,
            end_row: rows.end,
            first_group: group,
            views: run.views,
            rung: run.rung as u32,
            ..Span::zeroed()
        });
    }
}

/// Calls `need` with each bucket that one row of a run may fill, and the most entries that it may add.
fn worst_case(run: &Run, rasterisers: Flags, mut need: impl FnMut(u32, u32)) {
    let may_dither = run.set.flags.intersects(Flags::DISSOLVE | Flags::LEVELS.when(run.is_for_camera()));
    need(TASKS, run.cost().tasks * run.views.count_ones());
    for (kind, sizes) in (0..).zip(&run.cost().clusters) {
        for (size, &clusters) in (0..).zip(sizes).filter(|&(_, &clusters)| clusters > 0) {
            if rasterisers.contains(Flags::COMPUTE) {
                // A cluster whose triangles are shared between threads moves to a wider bucket.
                (size..SIZES).for_each(|bucket| need(bucket, clusters * run.views.count_ones()));
            }
            if rasterisers.contains(Flags::HARDWARE) {
                for view in (0..VIEWS).filter(|view| run.views & 1 << view != 0) {
                    need(hardware_bucket(view, kind, size), clusters);
                    if may_dither && kind < CUTOUT_KIND {
                        need(hardware_bucket(view, CUTOUT_KIND, size), clusters);
                    }
                }
            }
        }
    }
}

#[derive(Debug)]
pub struct Plan {
    /// At least one, and the last is for the camera.
    pub rounds: Vec<Round>,
    pub spans: Vec<Span>,
}

impl Plan {
    /// The records, and likewise the lists, take at most `scratch_bytes` unless a single row needs more.
    pub fn new(runs: &[Run], eye: DVec3, rasterisers: Flags, scratch_bytes: u64) -> Self {
        let most_records = (scratch_bytes / size_of::<Record>() as u64) as u32;
        let all_entries = (scratch_bytes / size_of::<Entry>() as u64) as u32;
        let wide = |bucket: u32| (all_entries >> (4 + bucket - SIZES)).max(LEAST_WIDE);
        let most_entries = all_entries.saturating_sub(1 + (SIZES..COMPUTE_BUCKETS).map(wide).sum::<u32>());

        let (mut rounds, mut spans) = (Vec::<Round>::new(), Vec::with_capacity(runs.len()));
        for run in runs {
            let mut row_entries = 0;
            worst_case(run, rasterisers, |_, entries| row_entries += entries);
            let room = |round: &Round| {
                most_records
                    .saturating_sub(round.records)
                    .min(most_entries.saturating_sub(round.entries) / row_entries)
            };
            let mut rows = run.rows.clone();
            while !rows.is_empty() {
                if rounds.last().is_none_or(|round| round.geometry_page != run.batch.page || room(round) == 0)
                {
                    rounds.push(Round::new(run.batch.page));
                }
                let last = rounds.len() - 1;
                let round = &mut rounds[last];
                let count = room(round).clamp(1, rows.len() as u32);
                round.add(run, rows.start..rows.start + count, eye, &mut spans);
                round.entries += count * row_entries;
                worst_case(run, rasterisers, |bucket, entries| {
                    round.capacities[bucket as usize] += count * entries
                });
                rows.start += count;
            }
        }

        for round in &mut rounds {
            let clusters = round.capacities[SIZES as usize - 1];
            (SIZES..COMPUTE_BUCKETS)
                .for_each(|bucket| round.capacities[bucket as usize] = wide(bucket).min(clusters));
        }
        let last = rounds.pop().unwrap_or(Round::new(0));
        rounds.push(Round { has_camera: true, ..last });
        Self { rounds, spans }
    }
}
