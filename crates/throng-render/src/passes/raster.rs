//! The compute rasteriser, which draws the camera's view and the shadow maps in one dispatch.

use super::Job;
use crate::{
    gpu::{pipelines::Program, script::Script, shaders::Flags},
    layout::Stage,
};

pub fn clear(script: &mut Script, job: Job) {
    job.surfaces.visibility.iter().for_each(|buffer| script.clear(buffer, 0..buffer.size()));
    job.shadows.into_iter().for_each(|maps| maps.clear(script));
}

pub fn raster(script: &mut Script, job: Job, stage: &Stage) {
    if !job.flags.contains(Flags::COMPUTE) {
        return;
    }
    let (label, flags) = match stage {
        Stage { ties: 1, .. } => ("ties", job.flags & Flags::RASTERISERS | Flags::TIES),
        _ => ("compute raster", job.flags & Flags::SHADOWS),
    };

    let flags = flags | job.flags & Flags::SHAPING | job.flags.for_holes();
    script.dispatch(label, Program::compute("raster", "main", flags), job.prepared());
}
