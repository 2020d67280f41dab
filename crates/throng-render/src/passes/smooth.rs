//! Anti-aliasing and motion blur of a live view.

use super::Job;
use crate::{
    gpu::{
        pipelines::Program,
        script::{Script, Work},
        shaders::Flags,
    },
    layout::BLUR_TILE,
};

/// Each step reads what is bound as `picture`, and binds its result in the place of that.
pub fn smooth(script: &mut Script, job: Job) {
    let with_depth = |entry| Program::compute("smooth", entry, job.flags & Flags::RASTERISERS);
    let step = |script: &mut Script, label, program, result| {
        script.bind_texture("smoothed", result);
        script.dispatch(label, program, Work::tiled(job.size()));
        script.bind_texture("picture", result);
    };
    if let Some((claims, result)) = job.surfaces.claims.as_ref().zip(job.surfaces.optional("resolved")) {
        script.clear(claims, 0..claims.size());
        script.dispatch("anti-aliasing", with_depth("claim"), Work::tiled(job.size()));
        step(script, "anti-aliasing", with_depth("temporal"), result);
    }
    if let Some(result) = job.surfaces.optional("softened") {
        step(script, "anti-aliasing", Program::compute("smooth", "spatial", Flags::empty()), result);
    }
    if let Some(result) = job.surfaces.optional("blurred") {
        let tiles = (job.size() + BLUR_TILE - 1) / BLUR_TILE;
        script.dispatch(
            "motion blur",
            Program::compute("smooth", "longest", Flags::empty()),
            Work::Direct(tiles),
        );
        step(script, "motion blur", with_depth("blur"), result);
    }
}
