//! The frame, pass by pass. Each pass's module has the name of its shader.

mod cull;
mod draw;
mod identify;
mod present;
pub mod pyramid;
mod raster;
mod scatter;
mod shade;

use bytemuck::Zeroable;
use glam::UVec2;
pub use scatter::Patches;

use crate::{
    gpu::{
        pipelines::Program,
        script::{Script, Work},
        shaders::Flags,
    },
    layout::{Frame, Stage},
    mirror::store::Store,
    plan::rounds::Round,
    scratch::Lists,
    shadows::ShadowMaps,
    surfaces::Surfaces,
    target::Canvas,
};

/// What the passes of one frame work on.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub frame: &'a Frame,
    pub flags: Flags,
    pub store: &'a Store,
    pub lists: &'a Lists,
    pub surfaces: &'a Surfaces,
    /// The shadow maps, if this frame draws them.
    pub shadows: Option<&'a ShadowMaps>,
    /// Whether the host has cleared their texture and drawn into it.
    pub has_casters: bool,
    /// Whether to compile also what this frame has no work for.
    pub precompiles: bool,
}

impl Job<'_> {
    fn size(&self) -> UVec2 {
        self.frame.size
    }

    fn dispatch_if(&self, script: &mut Script, label: &'static str, program: Program, work: Option<Work>) {
        match work {
            Some(work) => script.dispatch(label, program, work),
            None if self.precompiles => script.warm(program),
            None => {}
        }
    }
}

pub fn frame(script: &mut Script, job: Job, patches: &Patches, rounds: &[Round], canvas: &Canvas) {
    scatter::scatter(script, job, patches);
    cull::clear_totals(script, job);
    raster::clear(script, job);
    let first_seen = rounds.iter().position(|round| round.has_camera);
    for (number, round) in rounds.iter().enumerate() {
        let early = Stage {
            list_starts: round.list_starts(),
            cluster_marks: round.instance_groups(),
            is_first: u32::from(Some(number) == first_seen),
            is_last: u32::from(number + 1 == rounds.len()),
            ..Stage::zeroed()
        };
        job.store.bind_geometry(script, round.geometry_page);
        cull::cull(script, job, round, &early);
        raster::raster(script, job, &early);
        draw::shadows(script, job, round, number == 0 && !job.has_casters);
        if !round.has_camera {
            continue;
        }
        draw::camera(script, job, round, &early);
        let has_history = job.frame.has_history != 0;
        if job.frame.culling != 0 && (has_history || early.is_last != 0) {
            pyramid::build(script, job);
        }
        if has_history {
            let late = Stage { late: 1, ..early };
            cull::cull(script, job, round, &late);
            raster::raster(script, job, &late);
            draw::camera(script, job, round, &late);
        }
        if job.flags.contains(Flags::EXPORT) {
            let ties = Stage { ties: 1, ..early };
            job.surfaces.clear_winners(script);
            script.stage(&ties);
            cull::prepare(script);
            raster::raster(script, job, &ties);
            draw::camera(script, job, round, &ties);
        }
        identify::identify(script, job);
        shade::shade(script, job);
    }
    present::present(script, job, canvas);
}
