//! The three files of one set.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use crate::image::sealed::Dtype;
use crate::render::Renderer;
use crate::{Batch, Element, Sample};

const FILES: [&str; 3] = ["data.npy", "labels.npy", "samples.csv"];
const COLUMNS: &str =
    "position,digit,label,method,background,background_label,digit_color,background_color,sigma,aligned";

/// Joins small batches into few writes. Larger ones bypass it.
const BUFFER: usize = 256 << 10;
const FLUSH_EVERY: usize = 64 << 20;

struct Array {
    header: Vec<u8>,
    /// The bytes for each sample.
    stride: usize,
}

impl Array {
    /// Version 1.0 of the format, padded to 64 bytes as `numpy.save` does it.
    fn new(dtype: &str, shape: &str, stride: usize) -> Self {
        let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
        let text = format!("{text:117}\n");
        let header = [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat();
        Self { header, stride }
    }
}

pub struct Shapes {
    len: usize,
    data: Array,
    labels: Array,
}

impl Shapes {
    pub fn new(len: usize, renderer: &Renderer, classes: usize) -> Self {
        let shape = renderer.layout.shape(len).map(|size| size.to_string()).join(", ");
        let dtype = if renderer.dtype == Dtype::U8 { "|u1" } else { "<f4" };
        let (label_type, label_bytes) = if classes <= 256 { ("|u1", 1) } else { ("<u4", 4) };
        Self {
            len,
            data: Array::new(dtype, &shape, renderer.dtype.sample_bytes()),
            labels: Array::new(label_type, &format!("{len},"), label_bytes),
        }
    }

    /// Whether a set has all its files, with sizes that fit.
    pub fn is_whole(&self, set: &Path) -> bool {
        let [data, labels, samples] = FILES.map(|name| set.join(name).metadata().map(|file| file.len()).ok());
        let size = |array: &Array| Some(array.header.len() as u64 + self.len as u64 * array.stride as u64);
        let least_table = COLUMNS.len() as u64 + self.len as u64 * "0,0,0,plain,,,,,0,\n".len() as u64;
        data == size(&self.data) && labels == size(&self.labels) && samples > Some(least_table)
    }
}

/// Makes the folder `set`, and returns its files, which are not synced yet.
pub fn write<T: Element>(
    set: &Path,
    shapes: &Shapes,
    batches: impl Iterator<Item = Batch<T>>,
) -> io::Result<Vec<File>> {
    fs::create_dir(set)?;
    let [data, labels, samples] = FILES.map(|name| File::create(set.join(name)));
    let mut files = [data?, labels?, samples?].map(|file| BufWriter::with_capacity(BUFFER, file));
    let [data, labels, samples] = &mut files;
    data.write_all(&shapes.data.header)?;
    labels.write_all(&shapes.labels.header)?;
    writeln!(samples, "{COLUMNS}")?;
    // A large set goes to the disk while it is made, instead of all at its end.
    let (flushed, (wake, woken)) = (data.get_ref().try_clone()?, mpsc::sync_channel(1));
    thread::scope(|scope| {
        let flusher = scope.spawn(move || woken.iter().try_for_each(|()| flushed.sync_data()));
        let mut unflushed = 0;
        for batch in batches {
            data.write_all(bytemuck::cast_slice(batch.images()))?;
            for sample in batch.samples() {
                labels.write_all(&sample.label.to_le_bytes()[..shapes.labels.stride])?;
                write_row(samples, sample)?;
            }
            unflushed += size_of_val(batch.images());
            if unflushed >= FLUSH_EVERY && wake.try_send(()).is_ok() {
                unflushed = 0;
            }
        }
        drop(wake);
        flusher.join().expect("syncing doesn't panic")
    })?;
    files.into_iter().map(|file| Ok(file.into_inner()?)).collect()
}

fn write_row(csv: &mut impl Write, sample: &Sample) -> io::Result<()> {
    let Sample { position, digit, label, method, sigma, .. } = sample;
    writeln!(
        csv,
        "{position},{digit},{label},{method},{},{},{},{},{sigma},{}",
        OrEmpty(sample.background),
        OrEmpty(sample.background_label),
        OrEmpty(sample.digit_color.map(Hex)),
        OrEmpty(sample.background_color.map(Hex)),
        OrEmpty(sample.aligned),
    )
}

struct OrEmpty<T>(Option<T>);

impl<T: Display> Display for OrEmpty<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |value| value.fmt(f))
    }
}

struct Hex([u8; 3]);

impl Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{:06x}", u32::from_be_bytes([0, red, green, blue]))
    }
}
