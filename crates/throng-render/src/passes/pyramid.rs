//! The pyramid of farthest depths, against which boxes are tested.

use glam::{UVec2, UVec4};

use super::Job;
use crate::{
    gpu::{
        pipelines::Program,
        script::{Script, Work},
        shaders::Flags,
    },
    layout::{PYRAMID_CELL_LOG2, PYRAMID_LEVELS},
};

/// Each level's width, height and first cell, and the number of cells in all.
pub fn levels(size: UVec2) -> ([UVec4; PYRAMID_LEVELS as usize], u32) {
    let mut cells = 0;
    let levels = std::array::from_fn(|level| {
        let grid = size.map(|side| side.div_ceil(1 << (PYRAMID_CELL_LOG2 as usize + level)));
        cells += grid.element_product();
        UVec4::new(grid.x, grid.y, cells - grid.element_product(), 0)
    });
    (levels, cells)
}

pub fn build(script: &mut Script, job: Job) {
    for (entry, level, flags) in [("base", 0, job.flags & Flags::RASTERISERS), ("top", 4, Flags::empty())] {
        let grid = job.frame.pyramid_levels[level];
        script.dispatch(
            "pyramid",
            Program::compute("pyramid", entry, flags),
            Work::tiled(UVec2::new(grid.x, grid.y)),
        );
    }
}
