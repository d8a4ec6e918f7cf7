//! The names that datasets are published under.

use std::path::Path;

use super::{Format, KnownFile, SPLITS, by_split, file_name, well_known};
use crate::source::format::Cifar;
use crate::source::{Kind, Split};

const TAR_ENDINGS: [&str; 4] = [".tar.gz", ".tgz", ".tar", "_archive"];

pub fn idx(path: &Path) -> Option<KnownFile> {
    let (prefix, split, slot) = idx_name(&file_name(path).to_lowercase())?;
    let dataset = Some(well_known(&prefix).map_or(prefix, String::from)).filter(|name| !name.is_empty());
    Some(KnownFile {
        split: Some(split),
        slot,
        kind: Some(Kind::Digits),
        dataset,
        ..KnownFile::new(path, Format::Idx)
    })
}

/// The dataset, if a file of both splits with this stem is one that a search takes.
fn dataset_of(stem: &str, named: bool) -> Option<String> {
    well_known(stem).or((named || stem.ends_with("mnist")).then_some(stem)).map(String::from)
}

pub fn npz(path: &Path, named: bool) -> Option<KnownFile> {
    let name = file_name(path).to_lowercase();
    let stem = name.strip_suffix(".npz")?;
    let kind = well_known(stem).filter(|name| name.ends_with("mnist")).map(|_| Kind::Digits);
    let both = || {
        Some(KnownFile { kind, dataset: Some(dataset_of(stem, named)?), ..KnownFile::new(path, Format::Npz) })
    };
    if named || kind.is_some() { both() } else { by_split(path, Format::Npz, &[".npz"]).or_else(both) }
}

pub fn pickle(path: &Path, named: bool) -> Option<KnownFile> {
    let name = file_name(path).to_lowercase();
    let (stem, "pkl" | "pickle") = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')? else {
        return None;
    };
    Some(KnownFile { dataset: Some(dataset_of(stem, named)?), ..KnownFile::new(path, Format::Pickle) })
}

fn of_cifar(path: &Path, format: Format, cifar: Cifar) -> KnownFile {
    let dataset = Some(cifar.to_string());
    KnownFile { kind: Some(Kind::Backgrounds), cifar: Some(cifar), dataset, ..KnownFile::new(path, format) }
}

pub fn is_archive(path: &Path) -> bool {
    TAR_ENDINGS.iter().any(|ending| file_name(path).to_lowercase().ends_with(ending))
}

pub fn tar(path: &Path, named: bool) -> Option<KnownFile> {
    let name = is_archive(path).then(|| file_name(path).to_lowercase())?;
    let guess = if name.contains("100") { Cifar::Hundred } else { Cifar::Ten };
    Some(of_cifar(path, Format::Tar, cifar_package(&name).or(named.then_some(guess))?))
}

pub fn cifar_batch(path: &Path, named: bool, format: Format) -> Option<KnownFile> {
    let name = file_name(path).to_lowercase();
    let is_binary = format == Format::CifarBinary;
    let stem =
        if is_binary { name.strip_suffix(".gz").unwrap_or(&name).strip_suffix(".bin")? } else { &name };
    let mut all = Cifar::BOTH.into_iter().flat_map(|cifar| SPLITS.map(|split| (cifar, split)));
    all.find_map(|(cifar, split)| {
        let slot = cifar.batch_names(split).iter().position(|&batch| batch == stem)?;
        let is_sure = cifar == Cifar::Ten || named || is_among_cifar_100(path, split);
        is_sure.then(|| KnownFile { split: Some(split), slot, ..of_cifar(path, format, cifar) })
    })
}

/// The dataset that a name such as `cifar-10-batches-py` or `cifar-100-python.tar.gz` belongs to.
pub(super) fn cifar_package(name: &str) -> Option<Cifar> {
    Cifar::BOTH.into_iter().find(|cifar| {
        let version = name.strip_prefix(&format!("{cifar}-")).map(|rest| rest.split(['.', '_', ' ']).next());
        let version = version.flatten().map(|version| version.trim_end_matches("-target"));
        matches!(version, Some("batches-bin" | "batches-py" | "binary" | "python"))
    })
}

/// Whether `archive` has a published name, and `batch` lies in the folder that it unpacks to.
pub fn is_published_archive_of(archive: &Path, batch: &Path) -> bool {
    let name = file_name(archive).to_lowercase();
    let stem = TAR_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    let unpacked = match stem.trim_end_matches("-target") {
        "cifar-10-binary" => "cifar-10-batches-bin",
        "cifar-10-python" => "cifar-10-batches-py",
        // Keras names its archives after their folders.
        own @ ("cifar-10-batches-py" | "cifar-100-binary" | "cifar-100-python") => own,
        _ => return false,
    };
    batch.parent().is_some_and(|folder| file_name(folder) == unpacked)
}

/// The prefix, split and slot in a name such as `emnist-letters-test-labels-idx1-ubyte`.
pub(super) fn idx_name(name: &str) -> Option<(String, Split, usize)> {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    let words: Vec<_> = name.split(['-', '.']).collect();
    let [prefix @ .., split, role, rank, "ubyte" | "int"] = &words[..] else { return None };
    let split = match *split {
        "train" => Split::Train,
        "t10k" | "test" => Split::Test,
        _ => return None,
    };
    let slot = ["images", "labels"].iter().position(|name| name == role)?;
    rank.starts_with("idx").then(|| (prefix.join("-"), split, slot))
}

/// `train` and `test.bin` are such common names that they need a second sign.
fn is_among_cifar_100(path: &Path, split: Split) -> bool {
    let cifar = Cifar::Hundred;
    let folder = path.parent().map(file_name).unwrap_or_default().to_lowercase();
    let published_size = (cifar.record_len() * cifar.batch_len(split)) as u64;
    cifar_package(&folder) == Some(cifar)
        || well_known(&folder) == Some("cifar-100")
        || cifar.name_files().iter().any(|name| path.with_file_name(name).is_file())
        || path.metadata().is_ok_and(|file| file.len() == published_size)
}
