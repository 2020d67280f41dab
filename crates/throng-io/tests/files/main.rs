//! The readers, on files that are built here.

mod gltf;
mod levels;
mod obj;
mod panorama;
