//! From spans to the rasterisers' commands: `cull_instances`, `cull_clusters` and `prepare`.

use super::Job;
use crate::{
    gpu::{
        pipelines::Program,
        script::{Script, Work},
        shaders::Flags,
    },
    layout::{CHUNK_ROWS, MARKS_AT, Stage, TOTALS_AT},
    plan::rounds::Round,
};

const PREPARE: Program = Program::compute("prepare", "main", Flags::empty());

/// So many keep the largest GPU busy. Beyond that, each takes several turns, and an idle turn costs next to nothing.
/// The references for culling are small, and must take several turns too.
pub const ENOUGH_WORKGROUPS: u32 = if cfg!(test) { 2 } else { 4096 };

/// A workgroup tests one chunk with each of its threads.
fn workgroups_for(chunks: u32) -> u32 {
    chunks.min(ENOUGH_WORKGROUPS).max(chunks.div_ceil(CHUNK_ROWS))
}

pub fn clear_totals(script: &mut Script, job: Job) {
    script.clear(&job.lists.counters, u64::from(TOTALS_AT) * 4..u64::from(MARKS_AT) * 4);
}

/// The early phase starts the lists afresh. The late one adds what the early one deferred and is not hidden.
pub fn cull(script: &mut Script, job: Job, round: &Round, stage: &Stage) {
    let boxes = job.flags & (Flags::PLACING | Flags::SORTING);
    let instances = Program::compute(
        "cull_instances",
        "main",
        boxes | job.flags & (Flags::VEILING | Flags::MORE | Flags::FACING | Flags::MOTION),
    );
    let clusters = Program::compute("cull_clusters", "main", boxes);
    let is_late = stage.late != 0;
    if !is_late {
        job.store.bind_geometry(script, round.geometry_page);
        script.clear(&job.lists.counters, 0..u64::from(TOTALS_AT) * 4);
    }
    job.dispatch_if(script, "cull instances", instances, None);
    for sweep in &round.sweeps {
        let Some(first_group) = (if is_late { sweep.first_camera_group } else { Some(sweep.groups.start) })
        else {
            continue;
        };
        let (first_item, end_item, end_group) = (sweep.spans.start, sweep.spans.end, sweep.groups.end);
        let workgroups = workgroups_for(end_group - first_group);
        script.stage(&Stage { first_item, end_item, first_group, end_group, workgroups, ..*stage });
        job.store.bind_columns(script, &sweep.source);
        script.dispatch("cull instances", instances, Work::folded(workgroups));
    }
    let workgroups = round.cluster_groups().min(ENOUGH_WORKGROUPS);
    script.stage(&Stage { workgroups, ..*stage });
    let work = (workgroups > 0).then(|| Work::folded(workgroups));
    job.dispatch_if(script, "cull clusters", clusters, work);
    prepare(script);
}

/// Works on the stage that was last set.
pub fn prepare(script: &mut Script) {
    script.dispatch("prepare", PREPARE, Work::folded(1));
}
