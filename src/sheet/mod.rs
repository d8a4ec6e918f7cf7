//! Contact sheets: samples side by side in a PNG.

mod file;

use std::path::Path;

pub use file::Png;
use font8x8::legacy::BASIC_LEGACY;

use crate::element::{Dtype, Layout};
use crate::error::{Result, ensure};
use crate::loader::Batch;

const MAX_SIDE: usize = 8192;
const ADVICE: &str = "use a zoom, a number of columns and a number of samples that fit";
/// The side of a letter, and the space around a label, in pixels before enlarging.
const LETTER: usize = 8;
const MARGIN: usize = 2;

/// A grid of samples, filled row by row and enlarged without smoothing. Spare cells are black.
///
/// ```
/// # use mnist_overlay::{ContactSheet, Digits, Loader, Method, Split};
/// # let path = tempfile::NamedTempFile::new()?;
/// let loader = Loader::builder(Digits::demo(Split::Test)).method(Method::TwoColor).batch_size(32).build::<f32>()?;
/// ContactSheet::new(8, 2).draw(loader.batch(0, 0))?.save(&path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ContactSheet {
    columns: usize,
    zoom: usize,
}

impl ContactSheet {
    /// A sheet with `columns` samples to a row, where each pixel becomes `zoom` × `zoom`.
    pub fn new(columns: usize, zoom: usize) -> Self {
        Self { columns, zoom }
    }

    /// The columns and rows of a preview of pictures this wide: 16 by 4, with fewer columns for wide ones.
    pub fn default_grid(width: usize) -> [usize; 2] {
        const ROW_PIXELS: usize = 2048;
        [(ROW_PIXELS / width.max(1)).clamp(1, 16), 4]
    }

    /// Draws the samples of all `batches`, of any type. Normalised ones are shown as they were before.
    ///
    /// # Errors
    ///
    /// If the sheet would be empty, or over 8,192 pixels on a side.
    pub fn draw<T>(&self, batches: impl IntoIterator<Item = Batch<T>>) -> Result<Png> {
        self.draw_groups([("", batches)])
    }

    /// Draws each group from a new row on, under its label if that isn't empty. Labels are ASCII.
    ///
    /// # Errors
    ///
    /// As for [`draw`](Self::draw).
    pub fn draw_groups<T>(
        &self,
        groups: impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item = Batch<T>>)>,
    ) -> Result<Png> {
        let mut page = Page { rows: Vec::new(), width: 0, sheet: *self };
        for (label, batches) in groups {
            page.add_label(label.as_ref())?;
            let mut free = None;
            for batch in batches {
                free = page.add_batch(&batch, free)?;
            }
        }
        ensure!(page.width > 0, Settings, "there are no samples for the sheet; give it at least one batch");
        Ok(page.finish())
    }

    /// [`draw`](Self::draw) for bytes, and then [`Png::save`].
    ///
    /// # Errors
    ///
    /// As for those two.
    pub fn save(&self, batches: impl IntoIterator<Item = Batch<u8>>, path: impl AsRef<Path>) -> Result<()> {
        self.draw(batches)?.save(path)
    }
}

/// The sheet before it is enlarged. Rows are only as long as what has been put in them.
struct Page {
    rows: Vec<Vec<[u8; 3]>>,
    width: usize,
    sheet: ContactSheet,
}

/// The next cell in a row that isn't full.
#[derive(Clone, Copy)]
struct FreeCell {
    top: usize,
    column: usize,
    size: [usize; 2],
}

impl Page {
    fn fits(&self, pixels: usize) -> bool {
        (1..=MAX_SIDE).contains(&pixels.saturating_mul(self.sheet.zoom))
    }

    /// Returns the first of the new rows.
    fn grow(&mut self, height: usize) -> Result<usize> {
        let top = self.rows.len();
        ensure!(self.fits(top + height), Settings, "a sheet must be 1 to {MAX_SIDE} pixels high; {ADVICE}");
        self.rows.resize(top + height, Vec::new());
        Ok(top)
    }

    fn add_label(&mut self, label: &str) -> Result<()> {
        if label.is_empty() {
            return Ok(());
        }
        let top = self.grow(LETTER + 2 * MARGIN)? + MARGIN;
        for (y, row) in self.rows[top..][..LETTER].iter_mut().enumerate() {
            row.resize(MARGIN, [0; 3]);
            for letter in label.chars().take(MAX_SIDE / LETTER) {
                let dots = BASIC_LEGACY.get(letter as usize).unwrap_or(&BASIC_LEGACY[usize::from(b'?')])[y];
                row.extend((0..LETTER).map(|x| [255 * (dots >> x & 1); 3]));
            }
        }
        Ok(())
    }

    fn add_batch<T>(&mut self, batch: &Batch<T>, mut free: Option<FreeCell>) -> Result<Option<FreeCell>> {
        let size @ [height, width] = batch.0.stream.renderer.canvas.size();
        let full_width = self.sheet.columns.saturating_mul(width);
        ensure!(self.fits(full_width), Settings, "a sheet must be 1 to {MAX_SIDE} pixels wide; {ADVICE}");
        // Among pictures of several sizes, the first size sets the width, unless a row needs more.
        self.width = if self.width == 0 { full_width } else { self.width };
        for sample in 0..batch.len() {
            let cell = match free.filter(|cell| cell.size == size) {
                Some(cell) => cell,
                None => FreeCell { top: self.grow(height)?, column: 0, size },
            };
            for (y, row) in self.rows[cell.top..][..height].iter_mut().enumerate() {
                row.extend((y * width..(y + 1) * width).map(|pixel| color(batch, sample, pixel)));
            }
            self.width = self.width.max((cell.column + 1) * width);
            free = Some(FreeCell { column: cell.column + 1, ..cell })
                .filter(|next| next.column < self.sheet.columns);
        }
        Ok(free)
    }

    fn finish(self) -> Png {
        let (zoom, mut pixels) = (self.sheet.zoom, Vec::new());
        for mut row in self.rows {
            row.resize(self.width, [0; 3]);
            let line: Vec<_> = row.into_iter().flat_map(|color| std::iter::repeat_n(color, zoom)).collect();
            (0..zoom).for_each(|_| pixels.extend_from_slice(line.as_flattened()));
        }
        Png::encode(&pixels, self.width * zoom)
    }
}

/// The bytes that a pixel's values were made from.
fn color<T>(batch: &Batch<T>, sample: usize, pixel: usize) -> [u8; 3] {
    let renderer = &batch.0.stream.renderer;
    let canvas = renderer.canvas;
    let (pixel_step, channel_step) =
        if renderer.layout == Layout::Nchw { (1, canvas.plane()) } else { (canvas.channels, 1) };
    [0, 1, 2].map(|channel| {
        let at = sample * canvas.values() + pixel * pixel_step + channel % canvas.channels * channel_step;
        if renderer.dtype == Dtype::U8 {
            return batch.bytes()[at];
        }
        let value: f32 = bytemuck::cast_slice(batch.bytes())[at];
        let unit = renderer.normalization.map_or(value, |it| value * it.std[channel] + it.mean[channel]);
        (255.0 * unit).round() as u8
    })
}
