//! Resolves and lights the pixels that a round has won.

use super::Job;
use crate::{
    gpu::{
        pipelines::Program,
        script::{Script, Work},
        shaders::Flags,
    },
    layout::STRIP_PIXELS,
};

/// Mesa's software driver ends a thread's loops after 65,535 turns in all. A light takes up to five for each pixel,
/// and a hook any number.
const MOST_LIGHTS_IN_STRIPS: u32 = 512;

pub fn shade(script: &mut Script, job: Job) {
    let pixels = Flags::RASTERISERS | Flags::EXPORT | Flags::KEYS | Flags::GUIDE | Flags::RAYS;
    let outputs = Flags::OCCLUSION | Flags::SUBSURFACE;
    let flags = job.flags & (pixels | Flags::SURFACING | Flags::IMPOSTORS | Flags::LIGHTING | outputs);
    let flags = match job.flags.contains(Flags::TRACED) {
        true => (flags - (Flags::LIGHTING - Flags::RASTERISERS)) | Flags::TRACED,
        false => flags | job.flags & Flags::EFFECTS,
    };
    let has_few_turns = job.frame.light_count <= MOST_LIGHTS_IN_STRIPS && !flags.contains(Flags::HOOKS);
    let (entry, threads) = match job.flags.contains(Flags::SOFTWARE) && has_few_turns {
        true => ("by_strip", job.size().with_y(job.size().y.div_ceil(STRIP_PIXELS))),
        false => ("by_pixel", job.size()),
    };
    script.dispatch("shade", Program::compute("shade", entry, flags), Work::tiled(threads));
}
