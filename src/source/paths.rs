//! Decides what the paths that a user typed stand for: something to search, or the files themselves.

use std::path::{Path, PathBuf};

use super::data::Data;
use super::find::Search;
use super::names::{Format, is_archive, located, split_of_folder};
use super::readers::{PACKED_FILES, Reader};
use super::{Job, Kind, choose, format, load, which_split};
use crate::error::{At, Error, Result, ensure};

pub fn typed(paths: &[PathBuf], name: Option<&str>, job: Job) -> Result<Data> {
    let data = files_or_search(paths, name, job)?;
    // A search may have led to a split's folder, which is a source too.
    if let Some(folder) = paths.iter().chain([&data.path]).find(|path| job.room.packs_into(path)) {
        let message = "this is the source's own folder, and packed files here would be opened in its place; \
                       pack into a new folder";
        return Err(Error::settings(message)).at(folder);
    }
    Ok(data)
}

fn files_or_search(paths: &[PathBuf], name: Option<&str>, job: Job) -> Result<Data> {
    let [path] = paths else {
        ensure!(
            name.is_none(),
            Settings,
            "a name picks one of the datasets in a folder; give one folder with it"
        );
        return named(paths, job);
    };
    if name.is_none() && !is_archive(path) && !format::metadata(path).at(path)?.is_dir() {
        return named(paths, job);
    }
    let search = Search::run(path)?;
    if name.is_none() && search.is_one_folder_of_pictures() {
        check_split(path, job).at(path)?;
        return named(paths, job);
    }
    if name.is_none() && search.datasets.is_empty() && path.join(PACKED_FILES[0]).exists() {
        return named(paths, job);
    }
    if job.split.is_none() && !search.datasets.is_empty() {
        return Err(which_split()).at(path);
    }
    labelled(choose::search(&search, name, job)?, job)
}

pub fn searched(root: &Path, name: Option<&str>, job: Job) -> Result<Data> {
    labelled(choose::search(&Search::run(root)?, name, job)?, job)
}

pub fn named(paths: &[PathBuf], job: Job) -> Result<Data> {
    let paths = match paths {
        [images, labels] if job.kind == Kind::Digits && images == labels => &paths[..1],
        _ => paths,
    };
    let paths: Vec<_> =
        paths.iter().flat_map(|path| packed_files(path).unwrap_or(vec![path.clone()])).collect();
    if job.kind == Kind::Digits {
        ensure!(
            paths.len() <= 2,
            Settings,
            "name the digits' folder or file, and at most one file of labels"
        );
    }
    labelled(load::named(&paths, job)?, job)
}

/// The arrays in a folder that `pack` wrote.
pub fn packed_files(folder: &Path) -> Option<Vec<PathBuf>> {
    let files = PACKED_FILES[..2].iter().map(|name| folder.join(name)).take_while(|path| path.is_file());
    Some(files.collect()).filter(|files: &Vec<_>| !files.is_empty())
}

/// Digits to train on mustn't pass as digits to test on. Backgrounds may come from anywhere.
fn check_split(folder: &Path, job: Job) -> Result<()> {
    if let (Kind::Digits, Some(own), Some(wanted)) = (job.kind, split_of_folder(&located(folder)?), job.split)
    {
        ensure!(
            own == wanted,
            Settings,
            "this folder is named for the {own} split, and the split is {wanted}; ask for {own}, or name another folder"
        );
    }
    Ok(())
}

fn labelled(data: Data, job: Job) -> Result<Data> {
    if job.kind == Kind::Backgrounds || data.labels.is_some() {
        return Ok(data);
    }
    let advice = match Reader::by_content(&data.path)?.format {
        Format::Images => "put every picture in a folder for its class, or name a file of labels too",
        Format::Csv | Format::Parquet => {
            "name their labels too, or set label_column. Kaggle's test.csv has none: take a range of its train.csv"
        }
        _ => "name their labels too, or their folder instead",
    };
    Err(Error::settings(format!("these digits have no labels; {advice}"))).at(&data.path)
}
