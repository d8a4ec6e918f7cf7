//! A finished sheet, and its file.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{At, Result, ensure};
use crate::staging::write_whole;

/// Programs that go by a file's name would fail to read a PNG with one of these extensions.
const OTHER_FORMATS: &str = "avif bmp eps gif heic ico jpeg jpg jxl npy pdf pgm ppm svg tga tif tiff webp";

/// A [contact sheet](super::ContactSheet) that has been drawn.
#[derive(Clone)]
pub struct Png(Vec<u8>);

impl Png {
    /// From RGB pixels.
    pub(super) fn encode(pixels: &[u8], width: usize) -> Self {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width as u32, (pixels.len() / 3 / width) as u32);
        encoder.set_color(png::ColorType::Rgb);
        // The default level takes nearly twice as long, for a file that is 5% smaller.
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(pixels).and(writer.finish()));
        written.expect("whole rows can be written to memory");
        Self(file)
    }

    /// The bytes of the file.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Writes the file whole or not at all, over any earlier PNG at `path`.
    ///
    /// # Errors
    ///
    /// If it can't be written, it exists and isn't a PNG, or its name says another format.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        check_replaceable(path).and_then(|()| check_extension(path)).at(path)?;
        write_whole(path, &self.0).at(path)
    }
}

impl fmt::Debug for Png {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Png({} bytes)", self.0.len())
    }
}

fn check_extension(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    let is_other = OTHER_FORMATS.split(' ').any(|other| extension.eq_ignore_ascii_case(other));
    ensure!(!is_other, Settings, "a sheet is always a PNG; end its name in .png");
    Ok(())
}

/// A slip on the command line must not cost a dataset.
fn check_replaceable(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)?.take(4).read_to_end(&mut start)?;
    }
    ensure!(b"\x89PNG".starts_with(&start), Io, "this file exists and isn't a PNG; use another name");
    Ok(())
}
