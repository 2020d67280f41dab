//! The compute rasteriser, which draws the camera's view and the shadow maps in one dispatch.

use std::mem::offset_of;

use super::Job;
use crate::{
    gpu::{
        pipelines::Program,
        script::{Script, Work},
        shaders::Flags,
    },
    layout::{Commands, Stage},
};

pub fn clear(script: &mut Script, job: Job) {
    for buffer in job.surfaces.visibility.iter().chain(job.shadows.and_then(|maps| maps.buffer.as_ref())) {
        script.clear(buffer, 0..buffer.size());
    }
}

pub fn raster(script: &mut Script, job: Job, stage: &Stage) {
    if !job.flags.contains(Flags::COMPUTE) {
        return;
    }
    let (label, flags) = match stage {
        Stage { ties: 1, .. } => ("ties", job.flags & (Flags::CUTOUTS | Flags::RASTERISERS) | Flags::TIES),
        _ => ("compute raster", job.flags & (Flags::CUTOUTS | Flags::SHADOWS)),
    };
    let work = Work::Indirect(job.lists.commands.clone(), offset_of!(Commands, dispatch) as u64);
    script.dispatch(label, Program::compute("raster", "main", flags | job.flags & Flags::SHAPING), work);
}
