use std::{
    fs,
    io::{BufWriter, Write},
    path::Path,
};

use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};

use crate::{
    FileError,
    error::{Result, Within, fail},
    files::folder_of,
};

/// An 8-bit sRGB picture with straight alpha.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    /// Width and height.
    pub size: [u32; 2],
    /// Red, green, blue and alpha of each pixel, in rows from the top down.
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Writes a PNG file, whole or not at all: on failure, a file already at `path` is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        Self::check_destination(path)?;
        self.write(path).map_err(|fault| FileError::new(path, fault))
    }

    /// Fails where [`save`](Self::save) is sure to, so that a long render need not be wasted.
    pub fn check_destination(path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let check = || {
            if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
                fail!("pictures are saved as PNG, so the name must end in .png");
            } else if !folder_of(path).is_dir() {
                fail!("there is no folder {}", folder_of(path).display());
            } else if path.is_dir() {
                fail!("this is a folder");
            }
            Ok(())
        };
        check().map_err(|fault| FileError::new(path, fault))
    }

    fn write(&self, path: &Path) -> Result<()> {
        let [width, height] = self.size;
        if self.pixels.len() as u64 != u64::from(width) * u64::from(height) {
            fail!("{} pixels do not make a picture of {width}×{height}", self.pixels.len());
        }
        // Writing through a link keeps the link.
        let path = fs::canonicalize(path).unwrap_or(path.to_owned());
        // `File::create_new` gives the usual permissions, where a temporary file's would be private.
        let file = tempfile::Builder::new().make_in(folder_of(&path), |name| fs::File::create_new(name));
        let mut file = file.within("cannot write in its folder")?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::new(file.as_file_mut());
        PngEncoder::new(&mut writer).write_image(
            self.pixels.as_flattened(),
            width,
            height,
            ExtendedColorType::Rgba8,
        )?;
        writer.flush()?;
        drop(writer);
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Picture({}×{})", self.size[0], self.size[1])
    }
}
