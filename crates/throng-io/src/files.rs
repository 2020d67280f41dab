//! Reading files, and the files that they name.

use std::{fs, path::Path};

use throng_scene::{ColorSpace, Texture};

use crate::error::{Result, Within, fail};

/// Reads an ordinary file: a device or a pipe might never end.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        fail!("this is not a file");
    }
    Ok(fs::read(path)?)
}

/// Reads what a file in `folder` names, if it lies in that folder or below.
pub fn read_beside(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let relative = name.replace('\\', "/");
    if relative.starts_with('/') || relative.split('/').next().is_some_and(|first| first.contains(':')) {
        fail!("{name:?} is not a relative path, and Throng reads nothing else");
    }
    let path = folder.join(&relative);
    let place = format!("cannot read {relative:?}");
    let inside = fs::canonicalize(&path).within(&place)?.starts_with(fs::canonicalize(folder)?);
    if !inside {
        fail!("{relative:?} lies outside the file's own folder, and Throng reads nothing there");
    }
    read_file(&path).within(place)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `name` tells the format of a picture that has no signature.
pub fn decode_texture(bytes: &[u8], name: &str, space: ColorSpace) -> Result<Texture> {
    let format =
        image::guess_format(bytes).or_else(|error| image::ImageFormat::from_path(name).or(Err(error)))?;
    let image = image::load_from_memory_with_format(bytes, format)?.into_rgba8();
    Ok(Texture::new(image.dimensions().into(), space, image.into_raw())?)
}
