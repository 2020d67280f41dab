//! Packs runs into rounds, each of which fits the scratch lists even if nothing is culled.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::UVec4;

use super::runs::Run;
use crate::{
    gpu::shaders::Flags,
    layout::*,
    mirror::{ladder::Cost, table::Source},
};

const BUCKETS: usize = TASKS as usize + 1;
/// Entries that a bucket of many threads holds however small the lists are.
const LEAST_WIDE: u32 = 64;
/// The records grow beyond this size, and the lists beyond twice that, only to keep a frame within `FEW_ROUNDS`.
const USUAL_BYTES: u64 = 128 << 20;
const FEW_ROUNDS: u64 = 16;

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
    /// The cost of all rows, by their views and by whether they may be dithered.
    tallies: Vec<(u32, bool, Cost)>,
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
            tallies: Vec::new(),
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

    fn add(&mut self, run: &Run, rows: Range<u32>, spans: &mut Vec<Span>) {
        let (group, span) = (self.instance_groups(), spans.len() as u32);
        if self.sweeps.last().is_none_or(|sweep| sweep.source != *run.source) {
            let source = run.source.clone();
            self.sweeps.push(Sweep {
                source,
                spans: span..span,
                groups: group..group,
                first_camera_group: None,
            });
        }
        if let Some(sweep) = self.sweeps.last_mut() {
            sweep.spans.end += 1;
            sweep.groups.end += rows.end.div_ceil(CHUNK_ROWS) - rows.start / CHUNK_ROWS;
            sweep.first_camera_group = sweep.first_camera_group.or(run.is_for_camera().then_some(group));
        }
        let cost = run.cost.combine(run.cost, |cost, _| cost * rows.len() as u32);
        match self.tallies.iter_mut().rfind(|tally| (tally.0, tally.1) == (run.views, run.may_dither)) {
            Some((.., tally)) => *tally = tally.combine(cost, |a, b| a + b),
            None => self.tallies.push((run.views, run.may_dither, cost)),
        }
        self.records += rows.len() as u32;
        self.has_camera |= run.is_for_camera();
        spans.push(Span {
            offset: run.offset[0],
            offset_low: run.offset[1],
            segment: run.segment,
            batch: run.batch,
            first_row: rows.start,
            end_row: rows.end,
            first_group: group,
            views: run.views,
            rung: run.rung,
            ..Span::zeroed()
        });
    }

    /// Turns the tallies into capacities. `wide` gives that of a bucket of many threads.
    fn close(&mut self, rasterisers: Flags, wide: impl Fn(u32) -> u32) {
        for (views, may_dither, cost) in self.tallies.drain(..) {
            let mut need = |bucket: u32, entries: u32| self.capacities[bucket as usize] += entries;
            for view in (0..VIEWS).filter(|view| views & 1 << view != 0) {
                need(TASKS, cost.tasks);
                for (kind, sizes) in (0..).zip(cost.clusters) {
                    for (size, clusters) in (0..).zip(sizes) {
                        let in_hardware = clusters * u32::from(rasterisers.contains(Flags::HARDWARE));
                        need(size, clusters * u32::from(rasterisers.contains(Flags::COMPUTE)));
                        need(hardware_bucket(view, kind, size), in_hardware);
                        need(
                            hardware_bucket(view, CUTOUT_KIND, size),
                            in_hardware * u32::from(may_dither && kind < CUTOUT_KIND),
                        );
                    }
                }
            }
        }
        let clusters: u32 = self.capacities[..SIZES as usize].iter().sum();
        (SIZES..COMPUTE_BUCKETS)
            .for_each(|bucket| self.capacities[bucket as usize] = wide(bucket).min(clusters));
    }
}

/// The places in the lists that [`Round::close`] keeps for one row of a run.
fn entries_of(run: &Run, rasterisers: Flags) -> u32 {
    let (mut entries, all) = (run.cost.tasks, run.cost.total());
    if rasterisers.contains(Flags::COMPUTE) {
        entries += all;
    }
    if rasterisers.contains(Flags::HARDWARE) {
        entries += all
            + u32::from(run.may_dither)
                * run.cost.clusters[..CUTOUT_KIND as usize].as_flattened().iter().sum::<u32>();
    }
    entries * run.views.count_ones()
}

#[derive(Debug)]
pub struct Plan {
    /// At least one, and the last is for the camera.
    pub rounds: Vec<Round>,
    pub spans: Vec<Span>,
}

impl Plan {
    /// The records, and likewise the lists, take at most `scratch_bytes` unless a single row needs more.
    pub fn new(runs: &[Vec<Run>], rasterisers: Flags, scratch_bytes: u64) -> Self {
        let row_bytes = |run: &Run| {
            size_of::<Record>().max(entries_of(run, rasterisers) as usize * size_of::<Entry>() / 2)
        };
        let needed: u64 =
            runs.iter().flatten().map(|run| run.rows.len() as u64 * row_bytes(run) as u64).sum();
        let bytes = (needed / FEW_ROUNDS).next_power_of_two().max(USUAL_BYTES).min(scratch_bytes);
        let most_records = (bytes / size_of::<Record>() as u64) as u32;
        let all_entries = (scratch_bytes.min(2 * bytes) / size_of::<Entry>() as u64) as u32;
        let wide = |bucket: u32| (all_entries >> (4 + bucket - SIZES)).max(LEAST_WIDE);
        let most_entries = all_entries.saturating_sub(1 + (SIZES..COMPUTE_BUCKETS).map(wide).sum::<u32>());

        let (mut rounds, mut round) = (Vec::new(), Round::new(runs.first().map_or(0, |runs| runs[0].page)));
        let mut spans = Vec::with_capacity(runs.iter().map(Vec::len).sum());
        for run in runs.iter().flatten() {
            let (mut rows, row_entries) = (run.rows.clone(), entries_of(run, rasterisers));
            while !rows.is_empty() {
                let free = most_entries.saturating_sub(round.entries);
                let room = most_records.saturating_sub(round.records).min(free / row_entries);
                if round.geometry_page != run.page || (room == 0 && round.records > 0) {
                    rounds.push(std::mem::replace(&mut round, Round::new(run.page)));
                    continue;
                }
                let count = room.clamp(1, rows.len() as u32);
                round.add(run, rows.start..rows.start + count, &mut spans);
                round.entries += count * row_entries;
                rows.start += count;
            }
        }
        rounds.push(Round { has_camera: true, ..round });
        rounds.iter_mut().for_each(|round| round.close(rasterisers, wide));
        Self { rounds, spans }
    }
}
