//! Throng's file formats: glTF and OBJ in, PNG out. Nothing here needs a GPU.

mod document;
mod error;
mod files;
mod gltf;
mod obj;
mod picture;

pub use document::{Document, FileSet, load, load_model, load_variants};
pub use error::FileError;
pub use gltf::FileCamera;
pub use picture::Picture;
