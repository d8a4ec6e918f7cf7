//! Parquet: Hugging Face's, with a PNG or JPEG in each row, or a table with a column for each pixel.

use std::iter;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use parquet::basic::{ConvertedType, Type};
use parquet::file::reader::FileReader;
use serde_json::Value;

use super::parquet_columns::{Column, Parquet, open};
use super::table::{self, Table, Visit};
use crate::error::{At, Error, Result, ensure};
use crate::source::Job;
use crate::source::data::{Data, Pixels};
use crate::source::format::rows::FEWEST_VALUES;
use crate::source::format::{Blob, MappedFile, explain, label};
use crate::source::pictures::{Album, Picture};

const PICTURE_NAMES: [&str; 2] = ["image", "img"];
const PICTURES_AT_ONCE: usize = 32;
/// How many of a table's numbers are in memory at once.
const NUMBERS_AT_ONCE: usize = 1 << 17;

pub fn read(path: &Path, job: Job) -> Result<Data> {
    let start = Blob::map(path)?.bytes;
    if !start.starts_with(b"PAR1") {
        return Err(explain(&start, "this isn't Parquet; download it again"));
    }
    // It is read and not mapped, as a file of photographs may be far larger than the memory.
    let file = MappedFile::open(path)?;
    let parquet = open(&file.handle)?;
    let (about, mut pictures) = (parquet.metadata().file_metadata(), Vec::new());
    let (columns, len) = (about.schema_descr().columns(), about.num_rows().max(0) as usize);
    let names: Vec<_> = columns.iter().map(|column| column.path().parts().first().cloned()).collect();
    for (index, column) in columns.iter().enumerate() {
        if column.physical_type() == Type::BYTE_ARRAY && column.converted_type() == ConvertedType::NONE {
            pictures.push(index);
        }
    }
    let is_usual =
        |&column: &usize| names[column].as_deref().is_some_and(|name| PICTURE_NAMES.contains(&name));
    let column = match (&pictures[..], pictures.iter().copied().find(is_usual)) {
        ([], _) => return table::read(&Wide { parquet, names, len }, job),
        (&[column], _) | (_, Some(column)) => column,
        _ => return Err(Error::data("several columns could hold the pictures; name one of them \"image\"")),
    };

    // A few bytes can stand for billions of labels, so the pictures' least size is checked first.
    job.room.check((len as u64).saturating_mul(FEWEST_VALUES as u64))?;
    let others: Vec<_> = (0..names.len()).filter(|&other| names[other] != names[column]).collect();
    let (labels, class_names) = match table::label_column(&names, &others, job)? {
        Some(labels) => (read_labels(&parquet, labels)?, class_names(&parquet, names[labels].as_deref())),
        None => (None, None),
    };
    let album = Rc::new(Pictures { file, path: path.to_owned(), column, len });
    Ok(Data { class_names: class_names.unwrap_or_default(), ..Data::new(Pixels::Encoded(album), labels) })
}

/// `None` if all are −1, as the hub has it for a split whose labels are secret.
fn read_labels(parquet: &Parquet, column: usize) -> Result<Option<Vec<u32>>> {
    let (mut column, mut labels, mut secret) = (Column::new(column), Vec::new(), 0);
    while let numbers @ [_, ..] = &column.numbers(parquet, NUMBERS_AT_ONCE)?[..] {
        for &number in numbers {
            match label(number) {
                Some(label) if secret == 0 => labels.push(label),
                None if number == -1.0 && labels.is_empty() => secret += 1,
                _ => {
                    return Err(Error::data(format!(
                        "label {} is no class's number; number the classes from 0",
                        labels.len()
                    )));
                }
            }
        }
    }
    Ok((secret == 0).then_some(labels))
}

fn class_names(parquet: &Parquet, column: Option<&str>) -> Option<Vec<String>> {
    let entries = parquet.metadata().file_metadata().key_value_metadata()?;
    let about: Value =
        serde_json::from_str(entries.iter().find(|it| it.key == "huggingface")?.value.as_ref()?).ok()?;
    serde_json::from_value(about["info"]["features"][column?]["names"].clone()).ok()
}

struct Pictures {
    file: MappedFile,
    path: PathBuf,
    column: usize,
    len: usize,
}

impl Album for Pictures {
    fn len(&self) -> usize {
        self.len
    }

    fn pictures(&self) -> Box<dyn Iterator<Item = Result<Picture>> + '_> {
        let (parquet, mut column) = (open(&self.file.handle), Column::new(self.column));
        let (mut files, mut rows) = (Vec::new().into_iter(), 0..);
        let mut next = move || {
            if files.len() == 0 {
                files = column.files(parquet.as_ref().map_err(Error::clone)?, PICTURES_AT_ONCE)?.into_iter();
            }
            match files.next() {
                Some(bytes) => {
                    Ok(Some(Picture { path: self.path.clone(), cell: rows.next().zip(Some(bytes)) }))
                }
                None => self.file.check_once().map(|()| None),
            }
        };
        Box::new(iter::from_fn(move || next().at(&self.path).transpose()))
    }
}

struct Wide {
    parquet: Parquet,
    names: Vec<Option<String>>,
    len: usize,
}

impl Table for Wide {
    fn columns(&self) -> &[Option<String>] {
        &self.names
    }

    fn likely_len(&self) -> u64 {
        self.len as u64
    }

    fn each_row(&self, wanted: &[usize], visit: Visit) -> Result<()> {
        let mut columns: Vec<_> = wanted.iter().map(|&index| Column::new(index)).collect();
        let (at_once, mut done, mut row) =
            (NUMBERS_AT_ONCE.div_ceil(wanted.len()), 0, vec![0.0; wanted.len()]);
        loop {
            let block = columns.iter_mut().map(|column| column.numbers(&self.parquet, at_once));
            let block: Vec<_> = block.collect::<Result<_>>()?;
            let len = block[0].len();
            ensure!(
                block.iter().all(|it| it.len() == len),
                Data,
                "the columns differ in length; download it again"
            );
            for at in 0..len {
                row.iter_mut().zip(&block).for_each(|(number, column)| *number = column[at]);
                if !visit(&|| format!("row {}", done + at), &row)? {
                    return Ok(());
                }
            }
            if len == 0 {
                return Ok(());
            }
            done += len;
        }
    }
}
