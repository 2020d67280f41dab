//! Blurs the sky for rough surfaces, when it has changed.

use glam::UVec2;

use super::Job;
use crate::{
    gpu::{
        pipelines::Program,
        script::{Script, Work},
        shaders::Flags,
    },
    layout::SKY_LAYERS,
    mirror::sky::BLURRED_SIZE,
};

pub fn blur(script: &mut Script, job: Job) {
    if job.has_new_sky {
        let program = Program::compute("blur_sky", "main", job.flags & Flags::SKIES);
        script.dispatch("sky", program, Work::tiled(BLURRED_SIZE * UVec2::new(1, SKY_LAYERS)));
    }
}
