//! Tests that need to see inside the renderer. Those of pictures are in the `throng` crate.

mod culling;
mod shaders;
