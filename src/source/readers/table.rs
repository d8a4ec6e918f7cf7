//! A table with a row for each image and a column for each pixel, be it CSV or Parquet.

use std::collections::BTreeSet;

use crate::error::{Error, Result, ensure};
use crate::source::data::{Data, Pixels};
use crate::source::format::{Array, Header, Item, Misfit, Output, Room, Scale, label, rows};
use crate::source::{Job, parallel};

/// Best first. Hugging Face's CIFAR-100 has `fine_label`.
const LABEL_NAMES: [&str; 8] = ["label", "fine_label", "labels", "class", "target", "y", "digit", "category"];
/// What pandas, R and Kaggle call a column that only numbers the rows.
const INDEX_NAMES: [&str; 6] = ["", "unnamed: 0", "__index_level_0__", "index", "id", "imageid"];
const ROWS_AT_A_GLANCE: usize = 100;
const PIECES_AT_ONCE: usize = 32;

/// Is called for each row, with a way to name the row in a message, and with its numbers. `false` stops the reading.
pub type Visit<'a> = &'a mut dyn FnMut(&dyn Fn() -> String, &[f64]) -> Result<bool>;

pub trait Table: Sync {
    /// A name for each column, which is `None` without a header.
    fn columns(&self) -> &[Option<String>];
    /// How many rows there seem to be, or 0 if that can't be told.
    fn likely_len(&self) -> u64;
    /// The numbers are those in the `wanted` columns, in order.
    fn each_row(&self, wanted: &[usize], visit: Visit) -> Result<()>;
    /// The same rows as smaller tables that can be read side by side, if that is possible.
    fn pieces(&self) -> Vec<Box<dyn Table + '_>> {
        Vec::new()
    }
}

fn is_named(name: &Option<String>, wanted: &str) -> bool {
    name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
}

/// The one of the `columns` that the user chose, or else that has a label's name.
pub fn label_column(names: &[Option<String>], columns: &[usize], job: Job) -> Result<Option<usize>> {
    let named = |wanted: &str| columns.iter().copied().find(|&column| is_named(&names[column], wanted));
    let Some(choice) = job.reading.label_column.as_deref() else {
        return Ok(LABEL_NAMES.into_iter().find_map(named));
    };
    let by_place = match choice {
        "first" => columns.first(),
        "last" => columns.last(),
        _ => None,
    };
    let message =
        || format!("label_column is {choice:?}, and no column has that name; write a name, or first or last");
    named(choice).or(by_place.copied()).map(Some).ok_or_else(|| Error::settings(message()))
}

pub fn read(table: &dyn Table, job: Job) -> Result<Data> {
    let names = table.columns();
    let is_index = |column: usize| INDEX_NAMES.iter().any(|name| is_named(&names[column], name));
    let mut pixels: Vec<_> = (0..names.len()).filter(|&column| !is_index(column)).collect();
    if let Some(numbered) = numbered_pixels(names)
        && let Some(labels) = label_column(names, &pixels, job)?.filter(|it| !numbered.contains(it))
    {
        return read_columns(table, &numbered, Some(labels), None, job);
    }
    let has_spare = rows::square(pixels.len().saturating_sub(1)).is_some();
    ensure!(
        has_spare || rows::square(pixels.len()).is_some(),
        Data,
        "the table has {} columns, which aren't a square image's pixels, such as 784 or 3072, and perhaps a label; \
         remove the others, or save .npy files",
        pixels.len()
    );
    let (labels, is_by_zeros) = match has_spare.then(|| label_column(names, &pixels, job)).transpose()? {
        None => (None, false),
        Some(Some(column)) => (Some(column), false),
        Some(None) => (Some(end_that_is_not_zero(table, &pixels, job)?), !job.is_glance),
    };
    let other_end = if labels == Some(pixels[0]) { pixels[pixels.len() - 1] } else { pixels[0] };
    pixels.retain(|&column| Some(column) != labels);
    let numbered = numbered_pixels(names)
        .filter(|it| it.len() == pixels.len() && it.iter().all(|&it| Some(it) != labels));
    let data =
        read_columns(table, &numbered.unwrap_or(pixels), labels, is_by_zeros.then_some(other_end), job)?;
    ensure!(
        !(is_by_zeros && data.labels.as_deref().is_some_and(are_row_numbers)),
        Data,
        "no column is named \"label\", and the spare one has another value in each row, so it may only number the \
         rows; save the table without it, as with pandas' index=False, or set label_column to first or last if it \
         holds the labels"
    );
    Ok(data)
}

/// Row numbers all differ, in whatever order the rows were saved. A few digits may too, but they stay below 10,
/// and mostly leave gaps.
fn are_row_numbers(values: &[u32]) -> bool {
    let distinct: BTreeSet<_> = values.iter().map(|&value| value as usize).collect();
    match Vec::from_iter(distinct)[..] {
        ref distinct if distinct.len() < values.len() => false,
        [first, .., last] => last > 9 || last - first < values.len(),
        ref single => single == [1],
    }
}

/// The columns that are named like `pixel12` or `3x4`, in the order of those numbers, if they make an image. A
/// table may have them sorted as text, or have other columns too.
fn numbered_pixels(names: &[Option<String>]) -> Option<Vec<usize>> {
    let numbers = |name: &str| match name.split_once('x').map(|(row, column)| (row.parse(), column.parse())) {
        Some((Ok(row), Ok(column))) => Some((String::new(), row, column)),
        _ => {
            let word = name.trim_end_matches(|c: char| c.is_ascii_digit());
            Some((word.to_owned(), 0u32, name[word.len()..].parse::<u32>().ok()?))
        }
    };
    let all = names.iter().enumerate().filter_map(|(column, name)| Some((numbers(name.as_ref()?)?, column)));
    let mut all: Vec<_> = all.collect();
    all.sort();
    let alike = all.chunk_by(|a, b| a.0.0 == b.0.0).max_by_key(|alike| alike.len())?;
    let is_whole = rows::square(alike.len()).is_some() && 2 * alike.len() > names.len();
    is_whole.then(|| alike.iter().map(|(_, column)| *column).collect())
}

/// The column `zeros` must be all zero, or else the labels' column isn't known after all.
fn read_columns(
    table: &dyn Table,
    pixels: &[usize],
    labels: Option<usize>,
    zeros: Option<usize>,
    job: Job,
) -> Result<Data> {
    let (width, wanted) = (pixels.len(), [pixels, labels.as_slice()].concat());
    let zeros = pixels.iter().position(|&column| Some(column) == zeros);
    let expected = if job.is_glance { 0 } else { table.likely_len().saturating_mul(width as u64) };
    let read = |table: &dyn Table, scale, output| {
        let mut rows = Rows { output, len: 0, labels: Vec::new(), misfit: None };
        table.each_row(&wanted, &mut |place, numbers| {
            if zeros.is_some_and(|at| numbers[at] != 0.0) {
                return Err(which_column());
            }
            rows.add(place, numbers.split_at(width), scale, job)
        })?;
        rows.misfit.map_or_else(|| Ok(Ok((rows.output.finish()?, rows.labels))), |misfit| Ok(Err(misfit)))
    };
    let pieces = if job.is_glance { Vec::new() } else { table.pieces() };
    let in_pieces = |scale| {
        let (mut output, mut classes) = (job.room.output(expected).ok()?, Vec::new());
        for some in pieces.chunks(PIECES_AT_ONCE) {
            let read = |(): &mut (), piece| read(piece, scale, Room::Memory.output(0)?);
            for piece in parallel::map(some.iter().map(|it| &**it).collect(), usize::MAX, read).ok()? {
                let (pixels, labels) = piece.ok()?;
                output.write(&pixels.bytes).ok()?;
                classes.extend(labels);
            }
        }
        Some(Ok((output.finish().ok()?, classes)))
    };
    // A piece doesn't know its rows' numbers, so after any fault the whole table is read, to name it.
    let (blob, classes) =
        Scale::try_each(|scale| match (pieces.len() > 1).then(|| in_pieces(scale)).flatten() {
            Some(all) => Ok(all),
            None => read(table, scale, job.room.output(expected)?),
        })?;
    let shape = vec![(blob.bytes.len() / width) as u64, width as u64];
    let images = Array::new(Header::plain(Item::BYTE, shape), blob)?.images(job.kind, job.room)?;
    Ok(Data::new(Pixels::Ready(images), labels.map(|_| classes)))
}

struct Rows<'a> {
    output: Output<'a>,
    len: usize,
    labels: Vec<u32>,
    misfit: Option<Misfit>,
}

impl Rows<'_> {
    /// Returns whether to go on.
    fn add(
        &mut self,
        place: &dyn Fn() -> String,
        (pixels, labels): (&[f64], &[f64]),
        scale: Scale,
        job: Job,
    ) -> Result<bool> {
        for (byte, &value) in self.output.next(pixels.len())?.iter_mut().zip(pixels) {
            let Some(fitting) = scale.byte(value) else {
                self.misfit = Some(Misfit { image: self.len, place: place(), value });
                return Ok(false);
            };
            *byte = fitting;
        }
        for &value in labels {
            let message = || format!("{} has the label {value}; number the classes from 0", place());
            self.labels.push(label(value).ok_or_else(|| Error::data(message()))?);
        }
        self.len += 1;
        Ok(!job.is_glance || self.len < ROWS_AT_A_GLANCE)
    }
}

/// A digit's corners are empty, so if one end column is all zero and the other isn't, that other is the label.
/// This finds the first that isn't zero. The caller checks the rest.
fn end_that_is_not_zero(table: &dyn Table, columns: &[usize], job: Job) -> Result<usize> {
    let (ends, mut found) = ([columns[0], columns[columns.len() - 1]], None);
    table.each_row(&ends, &mut |_, numbers| {
        found = numbers.iter().position(|&number| number != 0.0).or(job.is_glance.then_some(0));
        Ok(found.is_none())
    })?;
    found.map(|end| ends[end]).ok_or_else(which_column)
}

fn which_column() -> Error {
    Error::data(
        "no column is named \"label\", and the values don't show whether the first or the last holds the labels; \
         set label_column to first, last or a column's name",
    )
}
