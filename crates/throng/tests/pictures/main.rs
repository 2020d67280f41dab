//! Draws small pictures on a real adapter, with each rasteriser. A machine without an adapter fails.

mod capacity;
mod editing;
mod hosting;
mod light;
mod order;
mod raster;
mod rig;
mod scenes;
mod shadows;
mod textures;
mod transforms;
