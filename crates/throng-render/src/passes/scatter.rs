//! Writes the scattered words that edits to fields have changed.

use bytemuck::Zeroable;
use glam::UVec2;

use super::Job;
use crate::{
    gpu::{
        pipelines::Program,
        script::{Script, Work},
        shaders::Flags,
    },
    layout::{CHUNK_ROWS, Stage},
    mirror::table::Source,
};

/// For each page of columns, (address, value) pairs. They are bound one page after another, as `patches`.
pub type Patches = Vec<Vec<UVec2>>;

pub fn scatter(script: &mut Script, job: Job, patches: &Patches) {
    const PROGRAM: Program = Program::compute("scatter", "main", Flags::empty());
    job.dispatch_if(script, "scatter", PROGRAM, None);
    let mut first_item = 0;
    for (page, patches) in patches.iter().enumerate().filter(|(_, patches)| !patches.is_empty()) {
        let count = patches.len() as u32;
        script.stage(&Stage { first_item, end_item: first_item + count, ..Stage::zeroed() });
        job.store.bind_columns(script, &Source::Page(page));
        script.dispatch("scatter", PROGRAM, Work::folded(count.div_ceil(CHUNK_ROWS)));
        first_item += count;
    }
}
