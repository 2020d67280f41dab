//! Throng's file formats. Models, tables, scene files and panoramas come in; pictures and exports go out. Nothing here
//! needs a GPU.

mod camera;
mod color;
mod document;
mod error;
mod export;
mod exposure;
mod files;
mod gltf;
mod input;
mod limits;
mod obj;
mod panorama;
mod picture;
mod ply;
mod reader;
mod scalar;
mod scene_file;
mod stl;
mod table;
mod texture;
mod timeline;
mod watch;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use camera::FileCamera;
pub use document::{Document, FileSet};
pub use error::FileError;
pub use export::Export;
pub use files::Draft;
pub use input::Input;
pub use panorama::load_panorama;
pub use picture::{LayeredPixel, Layers, Picture};
pub use reader::{FileKind, Reader, load, load_model, load_variants};
pub use scene_file::SceneFile;
pub use table::{Angles, Colormap, Decimal, Legend, Lookup, Mapping, Table, Up, load_table};
pub use watch::Watch;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
