//! The table of readers. A format is one entry here: how its files are told, by name or by content, and how
//! one is read.

mod arrays;
mod batches;
mod csv;
mod folder;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "parquet")]
mod parquet_columns;
mod table;

use std::path::Path;

pub use arrays::PACKED_FILES;

use super::Job;
use super::data::Data;
use super::format::{self, Blob, Header, is_pickle};
use super::names::{self, Format, KnownFile};
use crate::error::{At, Result};

/// How much of a file's content tells its format. It holds the first rows of a table.
const HEAD: usize = 256 << 10;

pub struct Reader {
    pub format: Format,
    /// As `inspect` shows it.
    pub name: &'static str,
    /// What a search looks for, in words.
    pub looks_for: &'static str,
    /// What a search makes of a file's name. A file that the user named needs less evidence.
    recognize: fn(&Path, bool) -> Option<KnownFile>,
    /// Whether a named file is of this format, going by the start of its content.
    begins: fn(&[u8]) -> bool,
    pub read: fn(&Path, Job) -> Result<Data>,
}

pub static READERS: [Reader; 10] = [
    Reader {
        format: Format::Idx,
        name: "IDX",
        looks_for: "IDX files named like train-images-idx3-ubyte or t10k-images-idx3-ubyte.gz",
        recognize: |path, _| names::idx(path),
        begins: |head| Header::is_at(head) && head[0] == 0,
        read: arrays::one_array,
    },
    Reader {
        format: Format::Npy,
        name: "NumPy",
        looks_for: "",
        recognize: |_, _| None,
        begins: Header::is_at,
        read: arrays::one_array,
    },
    Reader {
        format: Format::Npz,
        name: "NumPy archive",
        looks_for: "mnist.npz, cifar10.npz, or kmnist-test-imgs.npz with its labels",
        recognize: names::npz,
        begins: |head| head.starts_with(b"PK\x03\x04"),
        read: arrays::npz,
    },
    Reader {
        format: Format::CifarBinary,
        name: "CIFAR binary",
        looks_for: "CIFAR batches named like data_batch_1.bin",
        recognize: |path, named| names::cifar_batch(path, named, Format::CifarBinary),
        // It has no mark, so it is what a file is tried as if nothing else fits.
        begins: |_| false,
        read: batches::batch,
    },
    Reader {
        format: Format::CifarPickle,
        name: "CIFAR pickle",
        looks_for: "pickled ones named like test_batch or cifar-100-python/train",
        recognize: |path, named| names::cifar_batch(path, named, Format::CifarPickle),
        begins: |_| false,
        read: batches::batch,
    },
    Reader {
        format: Format::Tar,
        name: "tar archive",
        looks_for: "archives named like cifar-10-python.tar.gz",
        recognize: names::tar,
        begins: |_| false,
        read: batches::tar,
    },
    Reader {
        format: Format::Pickle,
        name: "pickle",
        looks_for: "mnist.pkl.gz",
        recognize: names::pickle,
        begins: is_pickle,
        read: batches::pickle,
    },
    Reader {
        format: Format::Parquet,
        name: "Parquet",
        looks_for: "Parquet files named like train-00000-of-00001.parquet or test/0000.parquet",
        recognize: |path, _| names::by_split(path, Format::Parquet, &[".parquet", ".parq", ".pq"]),
        begins: |head| head.starts_with(b"PAR1"),
        #[cfg(feature = "parquet")]
        read: parquet::read,
        #[cfg(not(feature = "parquet"))]
        read: |_, _| Err(super::needs_feature("Parquet", "parquet")),
    },
    Reader {
        format: Format::Csv,
        name: "CSV",
        looks_for: "tables of pixels named like mnist_test.csv",
        // Tables of anything else often lie beside a dataset, under the same names.
        recognize: |path, _| {
            let file = names::by_split(path, Format::Csv, &[".csv", ".tsv", ".csv.gz", ".tsv.gz"]);
            file.filter(|_| head(path).is_ok_and(|head| csv::begins(&head)))
        },
        begins: csv::begins,
        read: csv::read,
    },
    Reader {
        format: Format::Images,
        name: "images",
        looks_for: "PNG and JPEG files in folders named train and test",
        // These are told by all the folders around them: see `names::split_folders`.
        recognize: |_, _| None,
        begins: |head| head.starts_with(b"\x89PNG") || head.starts_with(b"\xff\xd8\xff"),
        read: folder::read,
    },
];

fn head(path: &Path) -> Result<Vec<u8>> {
    format::head(&Blob::map(path)?, HEAD)
}

impl Reader {
    pub fn of(format: Format) -> &'static Self {
        READERS.iter().find(|reader| reader.format == format).expect("each format has a reader")
    }

    pub fn by_content(path: &Path) -> Result<&'static Self> {
        if format::metadata(path).at(path)?.is_dir() {
            return Ok(Self::of(Format::Images));
        }
        let head = head(path).at(path)?;
        Ok(READERS.iter().find(|reader| (reader.begins)(&head)).unwrap_or(Self::of(Format::CifarBinary)))
    }

    pub fn recognize(path: &Path, named: bool) -> Option<KnownFile> {
        READERS.iter().find_map(|reader| (reader.recognize)(path, named))
    }
}

/// The class names in the first of `candidates` that lies beside `data`, or none.
fn names_beside<'a>(
    data: &Path,
    candidates: impl IntoIterator<Item = &'a str>,
    parse: impl Fn(&Blob) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    match candidates.into_iter().map(|name| data.with_file_name(name)).find(|path| path.is_file()) {
        Some(path) => Blob::map(&path).and_then(|blob| parse(&blob)).at(&path),
        None => Ok(Vec::new()),
    }
}
