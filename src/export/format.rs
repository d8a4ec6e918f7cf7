//! The files of one set: their names, shapes and bytes.

use std::fmt::{self, Display};
use std::io::{self, Write};

use crate::error::Result;
use crate::image::sealed::Dtype;
use crate::image::{PLANE, SIDE};
use crate::render::Renderer;
use crate::{Batch, Element, Sample};

const COLUMNS: &str =
    "position,digit,label,method,background,background_label,digit_color,background_color,sigma,aligned";
const SHORTEST_ROW: &str = "0,0,0,plain,,,,,0,\n";

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Images,
    Labels,
    Masks,
    Samples,
}

/// One file of a set.
#[derive(Clone)]
pub struct Part {
    pub name: &'static str,
    holds: Holds,
    header: Vec<u8>,
    len: usize,
    /// The bytes for each sample. The table's rows have at least as many.
    stride: usize,
}

/// The files that each set of `len` samples has.
pub fn parts(len: usize, renderer: &Renderer, classes: usize, masks: bool) -> Vec<Part> {
    let part = |name, holds, header, stride| Part { name, holds, header, len, stride };
    let image_type = if renderer.dtype == Dtype::U8 { "|u1" } else { "<f4" };
    let images = npy_header(image_type, &renderer.layout.shape(len));
    let (label_type, label_bytes) = if classes <= 256 { ("|u1", 1) } else { ("<u4", 4) };
    let mut parts = vec![
        part("data.npy", Holds::Images, images, renderer.dtype.sample_bytes()),
        part("labels.npy", Holds::Labels, npy_header(label_type, &[len]), label_bytes),
        part("samples.csv", Holds::Samples, format!("{COLUMNS}\n").into(), SHORTEST_ROW.len()),
    ];
    parts
        .extend(masks.then(|| part("masks.npy", Holds::Masks, npy_header("|u1", &[len, SIDE, SIDE]), PLANE)));
    parts
}

/// Gives `take` all the bytes of these files, piece by piece, each piece with the index of its file.
pub fn encode<T: Element>(
    parts: &[Part],
    batches: impl Iterator<Item = Result<Batch<T>>>,
    mut take: impl FnMut(usize, &[u8]) -> Result<()>,
) -> Result<()> {
    parts.iter().enumerate().try_for_each(|(at, part)| take(at, &part.header))?;
    let mut scratch = Vec::new();
    for batch in batches {
        let batch = batch?;
        for (at, part) in parts.iter().enumerate() {
            take(at, part.bytes(&batch, &mut scratch)?)?;
        }
    }
    Ok(())
}

impl Part {
    pub fn is_masks(&self) -> bool {
        self.holds == Holds::Masks
    }

    /// Whether the file could have this size.
    pub fn fits(&self, size: u64) -> bool {
        let least = self.header.len() as u64 + self.len as u64 * self.stride as u64;
        size == least || (size > least && self.holds == Holds::Samples)
    }

    fn bytes<'a, T: Element>(&self, batch: &'a Batch<T>, scratch: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        scratch.clear();
        match self.holds {
            Holds::Images => return Ok(bytemuck::cast_slice(batch.images())),
            Holds::Masks => return Ok(batch.masks().expect("only a loader with masks has this file")),
            Holds::Labels => {
                batch.labels().iter().for_each(|label| scratch.extend(&label.to_le_bytes()[..self.stride]));
            }
            Holds::Samples => batch.samples().iter().try_for_each(|sample| write_row(scratch, sample))?,
        }
        Ok(scratch)
    }
}

/// Version 1.0 of the format, padded to 64 bytes as `numpy.save` does it.
fn npy_header(dtype: &str, shape: &[usize]) -> Vec<u8> {
    let sizes: Vec<_> = shape.iter().map(usize::to_string).collect();
    let shape = sizes.join(", ") + if sizes.len() == 1 { "," } else { "" };
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let text = format!("{text:117}\n");
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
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
