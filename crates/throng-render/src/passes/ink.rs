//! Finds the pixels through which edges run.

use super::Job;
use crate::gpu::{
    pipelines::Program,
    script::{Script, Work},
    shaders::Flags,
};

pub fn find_edges(script: &mut Script, job: Job) {
    if job.flags.contains(Flags::EDGES) {
        script.dispatch("edges", Program::compute("ink", "main", Flags::empty()), Work::tiled(job.size()));
    }
}
