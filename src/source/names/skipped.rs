//! What a search passed over and why, which may explain finding nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{ending, relative};
use crate::error::{At, Error, ErrorKind, Result};
use crate::source::format::unread_by_ending;

/// How many paths are named for each reason.
const LISTED: usize = 4;

#[derive(Default)]
pub struct Skipped {
    /// For each reason, how many paths it holds for, and the first of them.
    reasons: BTreeMap<String, (usize, BTreeSet<PathBuf>)>,
    /// The first folder whose files are unknown, and why.
    not_entered: Option<(PathBuf, String)>,
}

impl Skipped {
    pub fn add(&mut self, path: PathBuf, why: &str) {
        let (count, first) = self.reasons.entry(why.into()).or_default();
        *count += 1;
        first.insert(path);
        if first.len() > LISTED {
            first.pop_last();
        }
    }

    pub fn add_folder(&mut self, folder: PathBuf, why: &str) {
        self.not_entered.get_or_insert_with(|| (folder.clone(), why.into()));
        self.add(folder, why);
    }

    pub fn check_all_entered(&self) -> Result<()> {
        let Some((folder, why)) = &self.not_entered else { return Ok(()) };
        Err(Error::new(ErrorKind::Io, format!("this folder can't be listed: {why}"))).at(folder)
    }

    /// A file whose name isn't one that a search takes.
    pub fn add_unknown(&mut self, path: PathBuf) {
        let unread = unread_by_ending(&ending(&path)).map(|advice| format!("It is {advice}"));
        let why = unread.as_deref().unwrap_or(match &*ending(&path) {
            "parquet" => "Its name and its folder's give no split; name the file itself",
            "csv" => "It names no split, or has no column for each pixel; name the file itself",
            "npy" => "A .npy file names no split, so a search never takes it; name the files themselves",
            "npz" | "tar" | "tgz" => "An archive of another name isn't searched; name the file itself",
            _ => "A search doesn't take such a name; name the files, if they are the data",
        });
        self.add(path, why);
    }

    /// One line for each reason.
    pub fn lines(&self, root: &Path) -> impl Iterator<Item = String> {
        self.reasons.iter().map(move |(why, (count, first))| {
            let names: Vec<_> = first.iter().map(|path| format!("{:?}", relative(path, root))).collect();
            let more = if *count > LISTED { format!(" and {} more", count - LISTED) } else { String::new() };
            format!("Skipped {}{more}: {why}", names.join(", "))
        })
    }
}
