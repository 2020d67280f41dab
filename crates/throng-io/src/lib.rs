//! Throng's file formats: glTF, OBJ, HDR and EXR in, PNG out. Nothing here needs a GPU.

mod document;
mod error;
mod files;
mod gltf;
mod obj;
mod panorama;
mod picture;
mod timeline;

pub use document::{Document, FileSet, load, load_model, load_variants};
pub use error::FileError;
pub use gltf::FileCamera;
pub use panorama::load_panorama;
pub use picture::Picture;
