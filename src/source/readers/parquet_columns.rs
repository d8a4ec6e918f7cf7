//! A Parquet file's columns, as numbers or as bytes.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetStatisticsPolicy::SkipAll;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::serialized_reader::ReadOptionsBuilder;

use crate::error::{Error, Result, ensure};

pub type Parquet = SerializedFileReader<File>;

/// The library panics at some kinds of damage.
fn guarded<T>(call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(call))
        .unwrap_or_else(|_| Err(ParquetError::General("bad data".into())));
    outcome.map_err(|error| {
        let reason: String = error.to_string().chars().take(160).collect();
        let message = format!(
            "this Parquet file is cut short or damaged, or packed with neither Snappy, Zstd nor gzip ({reason}); \
             download it again, or save it again with pyarrow"
        );
        Error::data(message).caused_by(error)
    })
}

pub fn open(file: &File) -> Result<Parquet> {
    let (file, options) = (file.try_clone()?, ReadOptionsBuilder::new().with_column_stats_policy(SkipAll));
    guarded(|| Parquet::new_with_options(file, options.build()))
}

/// One column, through all row groups.
pub struct Column {
    index: usize,
    next_group: usize,
    reader: Option<ColumnReader>,
    rows: usize,
    levels: Vec<i16>,
}

impl Column {
    pub fn new(index: usize) -> Self {
        Self { index, next_group: 0, reader: None, rows: 0, levels: Vec::new() }
    }

    /// Up to `most` more values. There are none only at the end.
    pub fn numbers(&mut self, file: &Parquet, most: usize) -> Result<Vec<f64>> {
        self.read(file, |reader, levels| match reader {
            ColumnReader::BoolColumnReader(reader) => values(reader, most, levels, f64::from),
            ColumnReader::Int32ColumnReader(reader) => values(reader, most, levels, f64::from),
            ColumnReader::Int64ColumnReader(reader) => values(reader, most, levels, |value| value as f64),
            ColumnReader::FloatColumnReader(reader) => values(reader, most, levels, f64::from),
            ColumnReader::DoubleColumnReader(reader) => values(reader, most, levels, f64::from),
            _ => Ok(None),
        })
    }

    /// The same, for a column of files.
    pub fn files(&mut self, file: &Parquet, most: usize) -> Result<Vec<Bytes>> {
        self.read(file, |reader, levels| match reader {
            ColumnReader::ByteArrayColumnReader(reader) => values(reader, most, levels, Bytes::from_owner),
            _ => Ok(None),
        })
    }

    fn read<T>(
        &mut self,
        file: &Parquet,
        read: impl Fn(&mut ColumnReader, &mut Vec<i16>) -> Result<Option<(usize, Vec<T>)>>,
    ) -> Result<Vec<T>> {
        let column = file.metadata().file_metadata().schema_descr().column(self.index);
        let (name, stated) = (column.path(), file.metadata().file_metadata().num_rows());
        loop {
            if let Some(reader) = &mut self.reader {
                let read = if column.max_rep_level() == 0 { read(reader, &mut self.levels)? } else { None };
                let message =
                    || format!("the column {name} doesn't hold one number in each row; save .npy files");
                let (rows, values) = read.ok_or_else(|| Error::data(message()))?;
                if values.len() < rows {
                    let row = self.rows
                        + self.levels.iter().take_while(|&&it| it == column.max_def_level()).count();
                    return Err(Error::data(format!(
                        "row {row} has nothing in the column {name}; remove or fill it"
                    )));
                }
                self.rows += rows;
                if rows > 0 && self.rows as i64 <= stated {
                    return Ok(values);
                }
            }
            if self.next_group == file.num_row_groups() || self.rows as i64 > stated {
                ensure!(
                    self.rows as i64 == stated,
                    Data,
                    "the column {name} has {} of {stated} rows; download it again",
                    self.rows
                );
                return Ok(Vec::new());
            }
            self.reader =
                Some(guarded(|| file.get_row_group(self.next_group)?.get_column_reader(self.index))?);
            self.next_group += 1;
        }
    }
}

/// How many rows were read, and the values of those that have one.
fn values<Stored: DataType, T>(
    reader: &mut ColumnReaderImpl<Stored>,
    most: usize,
    levels: &mut Vec<i16>,
    convert: impl Fn(Stored::T) -> T,
) -> Result<Option<(usize, Vec<T>)>> {
    let mut values = Vec::new();
    levels.clear();
    let (rows, ..) = guarded(|| reader.read_records(most, Some(levels), None, &mut values))?;
    Ok(Some((rows, values.into_iter().map(convert).collect())))
}
