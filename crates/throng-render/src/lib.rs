//! Throng's renderer: culls, rasterises and shades every instance on the GPU.
//!
//! Programs name the `throng` crate, which re-exports this one. `docs/architecture.md` explains the frame.

mod error;
mod gpu;
mod layout;
mod mirror;
mod passes;
mod plan;
mod renderer;
mod report;
mod sample;
mod scratch;
mod settings;
#[cfg(test)]
mod tests;
mod view;

pub use error::RenderError;
pub use renderer::Renderer;
pub use report::Stats;
pub use sample::Sample;
pub use settings::{Settings, Tier, device_descriptor};
pub use view::View;
