//! What the benchmarks share. `docs/performance.md` has their methods.

mod likeness;
mod stage;

pub use likeness::Likeness;
pub use stage::{Stage, Wave};
