//! Splits that are named by a word, in a file's name or as a folder's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Format, KnownFile, file_name, well_known, words};
use crate::source::Split;

const LABEL_WORDS: [&str; 4] = ["labels", "label", "y", "targets"];
const IMAGE_WORDS: [&str; 5] = ["images", "imgs", "image", "x", "data"];

fn split_of_word(word: &str) -> Option<Split> {
    match word {
        "train" | "training" => Some(Split::Train),
        "test" | "testing" | "t10k" => Some(Split::Test),
        _ => None,
    }
}

/// COCO's folders end in a year.
fn folder_word(folder: &Path) -> String {
    file_name(folder).to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit()).into()
}

pub fn split_of_folder(folder: &Path) -> Option<Split> {
    split_of_word(&folder_word(folder))
}

/// A validation split is never searched for, but it is no class either.
pub fn is_split_name(folder: &Path) -> bool {
    split_of_folder(folder).is_some() || ["val", "valid", "validation"].contains(&&*folder_word(folder))
}

/// The outermost folders that are named for a split, given all that hold pictures themselves.
pub fn split_folders(with_pictures: &BTreeSet<&Path>) -> BTreeSet<PathBuf> {
    // CIFAR-100 and others have a class called `train`. It lies among other classes, and beside no other split.
    let is_class = |folder: &Path| {
        let beside =
            with_pictures.iter().filter(|other| other.parent() == folder.parent() && **other != folder);
        with_pictures.contains(folder)
            && beside.clone().count() >= 2
            && !beside.clone().any(|it| is_split_name(it))
    };
    let outermost = |folder: &&Path| {
        folder.ancestors().filter(|it| is_split_name(it) && !is_class(it)).last().map(Path::to_owned)
    };
    with_pictures.iter().filter_map(outermost).collect()
}

/// How many shards a name such as `train-00001-of-00005.parquet` says there are.
pub fn shard_count(path: &Path) -> Option<usize> {
    let name = file_name(path);
    let words: Vec<_> = words(&name).collect();
    words[shard_words(&words)? + 2].parse().ok()
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

fn shard_words(words: &[&str]) -> Option<usize> {
    words.windows(3).position(|it| is_number(it[0]) && it[1] == "of" && is_number(it[2]))
}

/// A file with one of these endings whose name, or else whose folder, gives its split.
pub fn by_split(path: &Path, format: Format, endings: &[&str]) -> Option<KnownFile> {
    let name = file_name(path).to_lowercase();
    let mut words: Vec<_> = words(endings.iter().find_map(|ending| name.strip_suffix(ending))?).collect();
    let named: Vec<_> = words.iter().filter_map(|word| split_of_word(word)).collect();
    let split = match named[..] {
        [] if words.iter().any(|word| is_split_name(Path::new(word))) => return None,
        [] => split_of_folder(super::located(path).ok()?.parent()?)?,
        [split] => split,
        _ => return None,
    };
    let slot = usize::from(words.iter().any(|word| LABEL_WORDS.contains(word)));
    // What is left names the dataset. Shards are numbered with leading zeros, or are all that a split's folder has.
    let is_shard = named.is_empty() && format == Format::Parquet;
    words.truncate(if is_shard { 0 } else { shard_words(&words).unwrap_or(words.len()) });
    words.retain(|word| !(is_number(word) && word.starts_with('0')) && split_of_word(word).is_none());
    words.retain(|word| !LABEL_WORDS.contains(word) && !IMAGE_WORDS.contains(word));
    let dataset = Some(words.join("-")).filter(|name| !name.is_empty());
    let dataset = dataset.map(|name| well_known(&name).map_or(name, String::from));
    Some(KnownFile { split: Some(split), slot, dataset, ..KnownFile::new(path, format) })
}
