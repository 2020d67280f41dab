//! Resolves and lights the pixels that a round has won.

use super::Job;
use crate::gpu::{
    pipelines::Program,
    script::{Script, Work},
    shaders::Flags,
};

pub fn shade(script: &mut Script, job: Job) {
    let flags = job.flags - (Flags::CUTOUTS | Flags::SAMPLES | Flags::DISSOLVE | Flags::OUTLINE);
    let mut work = Work::tiled(job.size());
    if let Some(tiles) = &job.surfaces.tiles {
        script.clear(tiles, 0..16);
        let sift =
            Program::compute("shade", "sift", flags & (Flags::RASTERISERS | Flags::EXPORT | Flags::KEYS));
        script.dispatch("shade", sift, std::mem::replace(&mut work, Work::Indirect(tiles.clone(), 0)));
    }
    script.dispatch("shade", Program::compute("shade", "main", flags), work);
}
