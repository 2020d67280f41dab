//! What the CPU works out for a frame: the views, the rows that each may see, and the rounds that they take.

pub mod anchors;
pub mod cascades;
mod judge;
pub mod lens;
pub mod lights;
pub mod rounds;
pub mod runs;
pub mod shot;
mod surroundings;
