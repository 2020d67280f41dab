//! Resolves and lights the pixels that a round has won.

use super::Job;
use crate::gpu::{
    pipelines::Program,
    script::{Script, Work},
    shaders::Flags,
};

pub fn shade(script: &mut Script, job: Job) {
    let flags = job.flags - (Flags::CUTOUTS | Flags::SAMPLES | Flags::DISSOLVE | Flags::OUTLINE);
    script.dispatch("shade", Program::compute("shade", "main", flags), Work::tiled(job.size()));
}
