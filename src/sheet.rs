//! Contact sheets: samples side by side in a PNG.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::image::{Layout, PLANE, SIDE, VALUES};
use crate::loader::Batch;
use crate::staging::write_whole;

const MAX_SIDE: usize = 8192;
/// Programs that go by a file's name would fail to read a PNG with one of these extensions.
const OTHER_FORMATS: &str = "avif bmp eps gif heic ico jpeg jpg jxl npy pdf pgm ppm svg tga tif tiff webp";

/// A grid of samples, filled row by row and enlarged without smoothing.
///
/// ```
/// # use mnist_overlay::{ContactSheet, Digits, Loader, Method, Split};
/// # let path = tempfile::NamedTempFile::new()?;
/// let loader = Loader::builder(Digits::demo(Split::Test)).method(Method::TwoColor).batch_size(32).build()?;
/// ContactSheet::new(8, 2).save(loader.batch(0, 0), &path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ContactSheet {
    columns: usize,
    scale: usize,
}

impl ContactSheet {
    /// A sheet with `columns` samples to a row, where each pixel becomes `scale` × `scale`.
    pub fn new(columns: usize, scale: usize) -> Self {
        Self { columns, scale }
    }

    /// Writes the samples of all `batches` as a PNG, over any earlier PNG at `path`. Spare cells are black.
    /// The file appears whole or not at all.
    ///
    /// # Errors
    ///
    /// If the sheet would be empty or over 8,192 pixels on a side, the file can't be written, or
    /// it exists and isn't a PNG. Also if its name says another format, as `sheet.jpg` does.
    pub fn save(&self, batches: impl IntoIterator<Item = Batch<u8>>, path: impl AsRef<Path>) -> Result<()> {
        let (Self { columns, scale }, path) = (*self, path.as_ref());
        check_replaceable(path).and_then(|()| check_extension(path)).at(path)?;
        let cell = SIDE.saturating_mul(scale);
        let fits = |cells: usize| (1..=MAX_SIDE).contains(&cells.saturating_mul(cell));
        let advice = "use a scale, a number of columns and a number of samples that fit";
        ensure!(fits(columns), Settings, "a sheet must be 1 to {MAX_SIDE} pixels wide; {advice}");

        let line = columns * cell * 3;
        let (mut pixels, mut count) = (Vec::new(), 0);
        for batch in batches {
            for image in batch.images().chunks_exact(VALUES) {
                let (row, column) = (count / columns, count % columns);
                ensure!(fits(row + 1), Settings, "a sheet can be at most {MAX_SIDE} pixels high; {advice}");
                pixels.resize((row + 1) * cell * line, 0);
                draw(
                    image,
                    batch.layout(),
                    scale,
                    &mut pixels[row * cell * line + column * cell * 3..],
                    line,
                );
                count += 1;
            }
        }
        ensure!(count > 0, Settings, "there are no samples for the sheet; give it at least one batch");
        let png =
            encode(&pixels, line).map_err(|error| Error::new(ErrorKind::Io, &error).caused_by(error))?;
        write_whole(path, &png).at(path)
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

/// Draws one image at the start of `pixels`, whose lines are `line` bytes apart.
fn draw(image: &[u8], layout: Layout, scale: usize, pixels: &mut [u8], line: usize) {
    let (pixel_step, channel_step) = if layout == Layout::Nchw { (1, PLANE) } else { (3, 1) };
    for y in 0..SIDE {
        let first = y * scale * line;
        for (x, run) in pixels[first..][..SIDE * scale * 3].chunks_exact_mut(scale * 3).enumerate() {
            let color = [0, 1, 2].map(|channel| image[(y * SIDE + x) * pixel_step + channel * channel_step]);
            run.as_chunks_mut().0.fill(color);
        }
        for copy in 1..scale {
            pixels.copy_within(first..first + SIDE * scale * 3, first + copy * line);
        }
    }
}

fn encode(pixels: &[u8], line: usize) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, (line / 3) as u32, (pixels.len() / line) as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(file)
}
