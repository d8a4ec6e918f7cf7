//! Decides whether an IDX file is EMNIST, which is published transposed. Only names can tell.

use std::path::Path;

use super::{dataset_in, file_name, located, well_known, words};
use crate::error::{Result, ensure};

const SETS: [&str; 6] = ["balanced", "byclass", "bymerge", "digits", "letters", "mnist"];
const OTHER_PUBLISHED_WORDS: [&str; 9] =
    ["emnist", "train", "test", "t10k", "images", "idx", "idx3", "ubyte", "gz"];

/// FEMNIST and the like are other datasets.
fn mentions_emnist(name: &str) -> bool {
    let name = name.to_lowercase();
    words(&name).any(|word| word.starts_with("emnist"))
        || words(&name).collect::<String>().starts_with("emnist")
}

/// The EMNIST set, such as `letters`, that the IDX file `images` belongs to. `None` for other data.
///
/// A name that only hints at EMNIST is an error, as people also save it upright, and keep MNIST beside it.
pub fn emnist_set(images: &Path) -> Result<Option<String>> {
    let name = file_name(images).to_lowercase();
    if let Some(rest) = name.strip_prefix("emnist-") {
        return Ok(rest.split('-').next().map(String::from));
    }
    let is_published = |word| SETS.contains(&word) || OTHER_PUBLISHED_WORDS.contains(&word);
    if words(&name).next() == Some("emnist") && words(&name).all(is_published) {
        return Ok(Some(words(&name).nth(1).unwrap_or_default().into()));
    }
    ensure!(
        !mentions_emnist(&name),
        Data,
        "the name hints at EMNIST, which is published transposed. If this is the published file, begin its name \
         and its labels' with \"emnist-\"; if it is upright, take \"emnist\" out of the names"
    );
    let folder = images.parent().filter(|folder| *folder != Path::new(""));
    let names_its_dataset = words(&name).next().and_then(well_known).is_some();
    ensure!(
        names_its_dataset || !is_emnist_folder(&located(folder.unwrap_or(Path::new(".")))?),
        Data,
        "the folder says EMNIST, which is published transposed, but the file's name doesn't. If this is the \
         published file, begin its name and its labels' with \"emnist-\"; if it is upright, rename the folder"
    );
    Ok(None)
}

/// Goes by the folder that a search names the dataset after, as in `EMNIST/raw` or `EMNIST/letters`.
fn is_emnist_folder(folder: &Path) -> bool {
    let (dataset, above) = dataset_in(folder, None);
    let is_set = SETS.contains(&&*dataset.to_lowercase()) && well_known(&dataset).is_none();
    mentions_emnist(&dataset) || (is_set && mentions_emnist(&file_name(above)))
}
