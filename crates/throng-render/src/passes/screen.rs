//! Ambient occlusion, contact shadows and scattering under the surface.

use super::Job;
use crate::gpu::{
    pipelines::Program,
    script::{Script, Work},
    shaders::Flags,
};

/// From here on, `radiance` names the result.
pub fn finish(script: &mut Script, job: Job) {
    let Some(finished) = job.surfaces.optional("finished") else { return };
    if job.flags.contains(Flags::OCCLUSION) {
        script.dispatch(
            "occlusion",
            Program::compute("screen", "occlude", Flags::empty()),
            Work::tiled(job.size()),
        );
    }
    let flags = job.flags & (Flags::OCCLUSION | Flags::SUBSURFACE);
    script.dispatch("finish", Program::compute("screen", "finish", flags), Work::tiled(job.size()));
    script.bind_texture("radiance", finished);
}
