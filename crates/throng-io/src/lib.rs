//! Throng's file formats: glTF in, PNG out. Nothing here needs a GPU.

mod document;
mod error;
mod gltf;
mod picture;

pub use document::{Document, FileSet, load, load_model};
pub use error::FileError;
pub use gltf::FileCamera;
pub use picture::Picture;
