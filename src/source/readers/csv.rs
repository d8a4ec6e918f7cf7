//! CSV, as programs and spreadsheets save it.

use std::io::{Read, Take};
use std::path::Path;
use std::sync::Arc;

use csv::{ByteRecord, ReaderBuilder};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::HEAD;
use super::table::{self, Table, Visit};
use crate::error::{Error, Result, ensure};
use crate::source::Job;
use crate::source::data::Data;
use crate::source::format::rows::FEWEST_VALUES;
use crate::source::format::{self, Blob, PIECE, damaged, explain, is_gzip};

/// Tried in this order: cells between semicolons may hold commas, and cells between commas may hold spaces.
const DELIMITERS: [u8; 5] = *b";\t|, ";
/// Enough for a picture of 512×512 in the longest numbers that NumPy writes.
const MAX_LINE: u64 = 32 << 20;

/// Spreadsheets also save UTF-16, which begins with a mark.
fn text(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The one that divides some line into enough cells for an image. `None` if this is no such table.
fn delimiter(head: &[u8]) -> Option<u8> {
    let mut start = Vec::new();
    text(head).read_to_end(&mut start).ok()?;
    let is_text = start.iter().take(4096).all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace());
    let divides = |line: &[u8], delimiter: u8| {
        let cells = line.split(|&byte| byte == delimiter);
        cells.filter(|cell| cell.len() < 40 && cell.iter().any(u8::is_ascii_digit)).count() >= FEWEST_VALUES
    };
    let lines = start.split(|byte| b"\r\n".contains(byte));
    let is_page = start.trim_ascii_start().starts_with(b"<");
    DELIMITERS.into_iter().find(|&it| is_text && !is_page && lines.clone().any(|line| divides(line, it)))
}

pub fn begins(head: &[u8]) -> bool {
    delimiter(head).is_some()
}

pub fn read(path: &Path, job: Job) -> Result<Data> {
    let blob = Blob::map(path)?;
    let head = format::head(&blob, HEAD)?;
    let delimiter =
        delimiter(&head).ok_or_else(|| explain(&head, "this is no table of pixels; save .npy files"))?;
    let mut csv = Csv { blob, delimiter, columns: Arc::default(), skipped: 0, likely_len: 0 };
    csv.find_start()?;
    table::read(&csv, job)
}

struct Csv {
    blob: Blob,
    delimiter: u8,
    columns: Arc<[Option<String>]>,
    /// The rows before the first image: a title and a header.
    skipped: usize,
    likely_len: u64,
}

struct Lines {
    reader: csv::Reader<Take<Box<dyn Read>>>,
    record: ByteRecord,
    /// As a spreadsheet numbers the rows, but without empty lines, which the library passes over.
    count: usize,
}

impl Lines {
    /// The number of cells in the next row that has any, without the empty ones at its end.
    fn advance(&mut self) -> Result<Option<usize>> {
        loop {
            self.reader.get_mut().set_limit(MAX_LINE);
            let has_more = self.reader.read_byte_record(&mut self.record).map_err(damaged)?;
            self.count += 1;
            ensure!(
                self.reader.get_ref().limit() > 0,
                Data,
                "{} is over {} MiB long; save .npy files",
                self.place(),
                MAX_LINE >> 20
            );
            let len = self.record.iter().rposition(|cell| !cell.trim_ascii().is_empty()).map(|last| last + 1);
            if !has_more || len.is_some() {
                return Ok(len);
            }
        }
    }

    fn place(&self) -> String {
        format!("row {}", self.count)
    }
}

impl Csv {
    fn is_utf16(&self) -> bool {
        matches!(self.blob.bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
    }

    fn lines(&self) -> Lines {
        let text: Box<dyn Read> = Box::new(text(format::content(&self.blob)));
        let mut options = ReaderBuilder::new();
        options.has_headers(false).flexible(true).delimiter(self.delimiter).buffer_capacity(PIECE / 16);
        Lines { reader: options.from_reader(text.take(0)), record: ByteRecord::new(), count: 0 }
    }

    /// Passes over any title, and reads the header if there is one.
    fn find_start(&mut self) -> Result<()> {
        let mut lines = self.lines();
        while let Some(len) = lines.advance()? {
            let numbers: Vec<_> = lines.record.iter().take(len).map(number).collect();
            let words = numbers.iter().filter(|number| number.is_none()).count();
            if len < FEWEST_VALUES && words > 0 {
                self.skipped += 1;
                continue;
            }
            // pandas numbers the columns that have no names.
            let counted =
                numbers.windows(2).filter(|pair| pair[0].is_some() && pair[0].map(|it| it + 1.0) == pair[1]);
            let is_header = 2 * words > len || counted.count() + 4 >= len.max(FEWEST_VALUES);
            let name = |cell: &[u8]| String::from_utf8_lossy(cell).trim_matches([' ', '#', '"']).to_owned();
            self.columns = lines.record.iter().take(len).map(|cell| is_header.then(|| name(cell))).collect();
            self.skipped += usize::from(is_header);
            break;
        }
        // A table states no length, so the first rows stand for all.
        let start = lines.reader.position().byte();
        let sampled = (0..1000).take_while(|_| matches!(lines.advance(), Ok(Some(_)))).count() as u64;
        if sampled == 1000 && !is_gzip(&self.blob.bytes) {
            let len = self.blob.bytes.len() as u64 >> u8::from(self.is_utf16());
            self.likely_len = len * sampled / (lines.reader.position().byte() - start);
        }
        Ok(())
    }
}

impl Table for Csv {
    fn columns(&self) -> &[Option<String>] {
        &self.columns
    }

    fn likely_len(&self) -> u64 {
        self.likely_len
    }

    /// Cuts at line ends. If one lay within quotes, its piece fails on a short row, and the table is read whole.
    fn pieces(&self) -> Vec<Box<dyn Table + '_>> {
        let (mut pieces, mut rest) = (Vec::<Box<dyn Table>>::new(), self.blob.bytes.clone());
        while !rest.is_empty() && !is_gzip(&self.blob.bytes) && !self.is_utf16() {
            let line_end = rest.iter().skip(PIECE).position(|&byte| byte == b'\n');
            let bytes = rest.split_to(line_end.map_or(rest.len(), |at| PIECE + at + 1));
            let (blob, skipped) =
                (Blob { bytes, ..self.blob.clone() }, if pieces.is_empty() { self.skipped } else { 0 });
            blob.release(0..blob.bytes.len());
            pieces.push(Box::new(Self { blob, skipped, columns: self.columns.clone(), ..*self }));
        }
        pieces
    }

    fn each_row(&self, wanted: &[usize], visit: Visit) -> Result<()> {
        let (mut lines, mut numbers, expected) = (self.lines(), vec![0.0; wanted.len()], self.columns.len());
        (0..self.skipped).try_for_each(|_| lines.advance().map(drop))?;
        while let Some(len) = lines.advance()? {
            ensure!(
                len == expected,
                Data,
                "{} has {len} cells, where the first has {expected}; if the file is cut short, download it again, and \
                 else mend or remove that row",
                lines.place()
            );
            for (value, &column) in numbers.iter_mut().zip(wanted) {
                let cell = &lines.record[column];
                *value = number(cell).ok_or_else(|| {
                    let cell = String::from_utf8_lossy(&cell[..cell.len().min(40)]);
                    let (row, column) = (lines.place(), column + 1);
                    Error::data(format!(
                        "{row} has {cell:?} in column {column}; pixels and labels must be numbers"
                    ))
                })?;
            }
            if !visit(&|| lines.place(), &numbers)? {
                break;
            }
        }
        Ok(())
    }
}

/// Nearly all cells are whole numbers of up to three digits.
#[inline]
fn number(cell: &[u8]) -> Option<f64> {
    let digit = |byte: u8| u16::from(byte - b'0');
    match *cell {
        [a @ b'0'..=b'9'] | [a @ b'0'..=b'9', b'.', b'0'] => Some(digit(a).into()),
        [a @ b'0'..=b'9', b @ b'0'..=b'9'] => Some((10 * digit(a) + digit(b)).into()),
        [a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9'] => {
            Some((100 * digit(a) + 10 * digit(b) + digit(c)).into())
        }
        _ => any_number(cell),
    }
}

/// No pixel reaches a thousand, so a comma can only be a decimal one.
#[cold]
fn any_number(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?.trim().trim_matches('"');
    text.parse().or_else(|_| text.replace(',', ".").parse()).ok()
}
