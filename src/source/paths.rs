//! Decides what the paths that a user typed stand for: something to search, or the files themselves.

use std::path::{Path, PathBuf};

use super::indexed::Source;
use super::{Kind, Split, choose, inspect, load};
use crate::error::{At, Error, Result, ensure};

pub fn open(kind: Kind, paths: &[PathBuf], name: Option<&str>, split: Option<Split>) -> Result<Source> {
    if let [path] = paths
        && (name.is_some() || is_searched(path, kind)?)
    {
        let split =
            split.ok_or_else(|| Error::settings("say which split to search for: train or test")).at(path)?;
        return choose::search(path, kind, name, split);
    }
    ensure!(
        name.is_none(),
        Settings,
        "a name picks one of the datasets in a folder; give one folder with it"
    );
    match (kind, paths) {
        (Kind::Backgrounds, _) => load::background_files(paths),
        (Kind::Digits, [images, labels]) => load::digit_files(images, labels),
        (Kind::Digits, [file]) => Err(why_not_enough(file)?).at(file),
        (Kind::Digits, _) => {
            Err(Error::settings("name the digits' folder, or their file of images and that of labels"))
        }
    }
}

/// Folders and archives hold both splits.
fn is_searched(path: &Path, kind: Kind) -> Result<bool> {
    let archives: &[&str] =
        if kind == Kind::Digits { &[".npz"] } else { &[".tar.gz", ".tgz", ".tar", "_archive"] };
    let name = path.to_string_lossy().to_lowercase();
    Ok(super::format::metadata(path).at(path)?.is_dir()
        || archives.iter().any(|ending| name.ends_with(ending)))
}

/// Labels help only a file that holds digits.
fn why_not_enough(file: &Path) -> Result<Error> {
    let found = inspect(file)?.remove(0).contents?;
    let advice = match found.kind {
        "digits" => "name their labels too, or their folder instead",
        "labels" => "name the images as the digits, and this as their labels",
        _ => "give it as the backgrounds",
    };
    Ok(Error::settings(format!("this holds only {}; {advice}", found.kind)))
}
