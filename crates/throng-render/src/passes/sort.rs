//! Turns a round's blended entries into one list of triangles, from the back to the front.

use super::Job;
use crate::{
    gpu::{
        pipelines::Program,
        script::{Script, Work},
        shaders::Flags,
    },
    layout::{SORT_THREADS, Stage},
    plan::rounds::Round,
};

pub fn sort(script: &mut Script, job: Job, round: &Round) {
    let plain = |entry| Program::compute("sort", entry, Flags::empty());
    let placing = |entry| Program::compute("sort", entry, job.flags & Flags::PLACING);
    let length = round.order_length();
    let all = || Work::folded(length.div_ceil(SORT_THREADS));
    let mut stage = Stage {
        run: SORT_THREADS,
        run_to: length,
        order_length: length,
        triangles_at: 4 * round.order_quads(),
        ..round.stage()
    };
    script.stage(&stage);
    script.dispatch("sift", placing("sift"), all());
    script.dispatch("sort", plain("start"), all());
    script.warm(plain("merge"));
    while stage.run < length {
        script.dispatch("sort", plain("merge"), all());
        stage = Stage { run: 2 * stage.run, run_from: stage.run_to, run_to: stage.run_from, ..stage };
        script.stage(&stage);
    }
    script.dispatch("sort", plain("tally"), all());
    script.dispatch("sort", plain("add_up"), Work::folded(1));
    script.dispatch("sort", placing("emit"), all());
}
