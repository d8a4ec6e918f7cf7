//! Reports what a file or a folder holds.

use std::path::Path;

use super::data::Data;
use super::find::{Files, Found, Search};
use super::format::{Array, Blob, Cifar, Header, Item, is_gzip};
use super::indexed::class_count;
use super::names::{KnownFile, SPLITS, file_name, is_archive, relative};
use super::paths::packed_files;
use super::readers::Reader;
use super::{Job, Kind, Reading, Split, choose, load};
use crate::error::{At, Result, ensure};

/// One split of a dataset, one file or one exported set, that [`inspect`] came across.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The name that `open_named` takes, or the name of the file or set.
    pub name: String,
    /// `None` for a file or set that names no split.
    pub split: Option<Split>,
    /// What it holds, or exactly why it doesn't open.
    pub contents: Result<Contents>,
}

/// What an [`Inspection`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contents {
    /// `"digits"`, `"backgrounds"`, `"labels"` for a label file on its own, or `"pictures"` for an
    /// exported set.
    pub kind: &'static str,
    /// The file format, in words.
    pub form: &'static str,
    /// The number of images or labels.
    pub len: usize,
    /// The largest label plus one, or 0 without labels.
    pub class_count: usize,
    /// Whether the pixels are mapped, rather than decoded into memory.
    pub mapped: bool,
    /// Something to know that is no error, such as an unusual length.
    pub remark: Option<String>,
}

/// Opens every split of every dataset at or below `path`, or the one file that it names, and
/// reports on each. Exported sets and folders without a split are listed too, and so is each form
/// of a split whose forms differ.
///
/// # Errors
///
/// If nothing is found. A dataset that doesn't open has its error in [`Inspection::contents`].
pub fn inspect(path: impl AsRef<Path>) -> Result<Vec<Inspection>> {
    inspect_with(path, &Reading::default())
}

/// [`inspect`], with choices for reading.
///
/// # Errors
///
/// As for `inspect`.
pub fn inspect_with(path: impl AsRef<Path>, reading: &Reading) -> Result<Vec<Inspection>> {
    let (path, job) = (path.as_ref(), Job::new(Kind::Digits, None, reading));
    if path.is_file() {
        let split = Reader::recognize(path, false).or(Reader::recognize(path, true)).map(|file| file.split);
        let contents = (split != Some(None) || !is_archive(path)).then(|| whole(path, job));
        // A file of both splits fails for want of one, and is searched.
        if let Some(contents) = contents.filter(|contents| contents.is_ok() || split != Some(None)) {
            return Ok(vec![Inspection { name: file_name(path), split: split.flatten(), contents }]);
        }
    }
    let search = Search::run(path)?;
    let mut found = Vec::new();
    for dataset in &search.datasets {
        let kind = choose::likely_kind(dataset, job);
        for split in SPLITS.into_iter().filter(|&split| dataset.has(split)) {
            found.extend(forms(&search, dataset, Job { split: Some(split), ..job }, kind.clone()));
        }
    }
    let unsplit =
        |folder: &Path, contents| Inspection { name: relative(folder, path), split: None, contents };
    found.extend(search.exported_sets.iter().map(|set| unsplit(set, exported_set(set))));
    found.extend(search.unsplit_folders().iter().map(|folder| unsplit(folder, whole(folder, job))));
    if found.is_empty() { Err(search.nothing_found("digits or backgrounds")) } else { Ok(found) }
}

fn contents(data: Data, form: &'static str, job: Job) -> Result<Contents> {
    let (source, shrunk) = data.open(job)?;
    let side = job.reading.shrink_to;
    let remark = format!("{shrunk} pictures are shrunk to a shorter side of {side}; shrink_to sets another");
    Ok(Contents {
        kind: job.kind.name(),
        form,
        len: source.len(),
        class_count: source.class_count(),
        mapped: source.is_mapped(),
        remark: (shrunk > 0).then_some(remark),
    })
}

fn forms(search: &Search, dataset: &Found, job: Job, kind: Result<Kind>) -> Vec<Inspection> {
    let entry = |name: &str, contents| Inspection { name: name.into(), split: job.split, contents };
    let job = Job { kind: *kind.as_ref().unwrap_or(&job.kind), ..job };
    let choices = match kind.and_then(|_| choose::choices(dataset, job)) {
        Ok(choices) => choices,
        Err(error) => return vec![entry(&dataset.name, Err(error))],
    };
    let is_alone = choices.len() == 1;
    let form = |(files, data): (Files, Data)| {
        let published =
            files.cifar.zip(job.split).map(|(cifar, it)| cifar.batch_len(it) * cifar.batch_names(it).len());
        let contents = search.left_out_beside(&data.path).and_then(|left_out| {
            let own =
                unless_published(contents(data, Reader::of(files.format).name, job)?, published.as_slice());
            let remark =
                left_out.into_iter().chain(own.remark).reduce(|one, other| format!("{one}. {other}"));
            Ok(Contents { remark, ..own })
        });
        entry(if is_alone { &dataset.name } else { &files.name }, contents)
    };
    choices.into_iter().map(form).collect()
}

/// A binary batch that is cut between two records looks whole, so its length is the only sign.
fn unless_published(contents: Contents, published: &[usize]) -> Contents {
    if published.is_empty() || published.contains(&contents.len) {
        return contents;
    }
    let (len, lengths) =
        (contents.len, published.iter().map(usize::to_string).collect::<Vec<_>>().join(" or "));
    let remark =
        format!("{len} records, where CIFAR was published with {lengths}; it may be cut short or edited");
    Contents { remark: Some(remark), ..contents }
}

/// One file, a folder of pictures, or one that `pack` wrote.
fn whole(path: &Path, job: Job) -> Result<Contents> {
    let paths = packed_files(path).unwrap_or(vec![path.to_owned()]);
    let reader = Reader::by_content(&paths[0])?;
    let job = Job { kind: load::likely_kind(reader, &paths[0], job)?, ..job };
    let files: Vec<_> = paths.iter().map(|path| load::read(reader, path, job)).collect::<Result<_>>()?;
    if let [Data { pixels, labels: Some(labels), .. }] = &files[..]
        && pixels.is_empty()
    {
        let (len, class_count, mapped) =
            (labels.len(), class_count(labels), !is_gzip(&Blob::map(path)?.bytes));
        return Ok(Contents { kind: "labels", form: reader.name, len, class_count, mapped, remark: None });
    }
    let data = load::join(files.into_iter().map(Ok), job)?;
    let (form, published) = match (data.cifar, Reader::recognize(path, true)) {
        (None, _) => (reader.name, Vec::new()),
        (_, Some(KnownFile { cifar: Some(cifar), split: Some(split), .. })) => {
            ("CIFAR batch", vec![cifar.batch_len(split)])
        }
        _ => ("CIFAR batch", SPLITS.map(|split| Cifar::Hundred.batch_len(split)).into()),
    };
    Ok(unless_published(contents(data, form, job)?, &published))
}

/// Its pictures may be normalised floats, which no source takes, so only their header is read.
fn exported_set(folder: &Path) -> Result<Contents> {
    let [data, labels] = ["data.npy", "labels.npy"].map(|name| folder.join(name));
    let labels =
        Blob::map(&labels).and_then(Array::parse).and_then(|array| array.expect_labels()).at(&labels)?;
    let has_floats = || -> Result<bool> {
        let bytes = Blob::map(&data)?.bytes;
        let header = Header::parse(&bytes)?;
        let is_whole = header.file_len() == bytes.len() as u64;
        ensure!(
            is_whole && header.shape.first() == Some(&(labels.len() as u64)),
            Data,
            "this doesn't hold a picture for each of the set's {} labels; delete the set and export again",
            labels.len()
        );
        Ok(header.item != Item::BYTE)
    };
    let remark = match has_floats().at(&data)? {
        true => "an exported set of floats opens as a source only if it isn't normalised",
        false => "to open an exported set, name its data.npy and labels.npy",
    };
    Ok(Contents {
        kind: "pictures",
        form: "exported set",
        len: labels.len(),
        class_count: class_count(&labels),
        mapped: true,
        remark: Some(remark.into()),
    })
}
