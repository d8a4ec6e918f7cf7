//! The files of one set: their names, shapes and bytes.

use std::io::{self, Write};

use crate::error::Result;
use crate::{Batch, Column, Dtype, Loader};

/// No row of the table is shorter.
const SHORTEST_ROW: &str = "0,0,0,plain,,,,,0,\n";

#[derive(Clone)]
enum Holds {
    Images,
    Labels,
    Masks,
    Samples(Vec<Column>),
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

/// The files that each of the loader's sets has.
pub fn parts<T>(loader: &Loader<T>) -> Vec<Part> {
    let (stream, len, columns) = (&loader.0.stream, loader.samples_per_epoch(), loader.columns());
    let (renderer, canvas) = (&stream.renderer, stream.renderer.canvas);
    let part = |name, holds, header, stride| Part { name, holds, header, len, stride };
    let image_type = if renderer.dtype == Dtype::U8 { "|u1" } else { "<f4" };
    let images = npy_header(image_type, &renderer.layout.shape(len, canvas));
    let (label_type, label_bytes) = if loader.class_count() <= 256 { ("|u1", 1) } else { ("<u4", 4) };
    let names = columns.iter().map(Column::name).collect::<Vec<_>>().join(",") + "\n";
    let mut parts = vec![
        part("data.npy", Holds::Images, images, renderer.sample_bytes()),
        part("labels.npy", Holds::Labels, npy_header(label_type, &[len]), label_bytes),
        part("samples.csv", Holds::Samples(columns), names.into(), SHORTEST_ROW.len()),
    ];
    if stream.masks {
        parts.push(part(
            "masks.npy",
            Holds::Masks,
            npy_header("|u1", &[len, canvas.height, canvas.width]),
            canvas.plane(),
        ));
    }
    parts
}

/// Gives `take` all the bytes of these files, piece by piece, each piece with the index of its file.
pub fn encode<T>(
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
        matches!(self.holds, Holds::Masks)
    }

    /// Whether the file could have this size.
    pub fn fits(&self, size: u64) -> bool {
        let least = self.header.len() as u64 + self.len as u64 * self.stride as u64;
        size == least || (size > least && matches!(self.holds, Holds::Samples(_)))
    }

    fn bytes<'a, T>(&self, batch: &'a Batch<T>, scratch: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        scratch.clear();
        match &self.holds {
            Holds::Images => return Ok(batch.bytes()),
            Holds::Masks => return Ok(batch.masks().expect("only a loader with masks has this file")),
            Holds::Labels => {
                batch.labels().iter().for_each(|label| scratch.extend(&label.to_le_bytes()[..self.stride]));
            }
            Holds::Samples(columns) => {
                for sample in batch.samples() {
                    columns.iter().try_for_each(|column| write!(scratch, "{},", column.of(sample)))?;
                    scratch.pop();
                    scratch.push(b'\n');
                }
            }
        }
        Ok(scratch)
    }
}

/// Version 1.0 of the format, padded to 64 bytes as `numpy.save` does it.
pub(crate) fn npy_header(dtype: &str, shape: &[usize]) -> Vec<u8> {
    let sizes: Vec<_> = shape.iter().map(usize::to_string).collect();
    let shape = sizes.join(", ") + if sizes.len() == 1 { "," } else { "" };
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let text = format!("{text:117}\n");
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
}
