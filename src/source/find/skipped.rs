//! What a search passed over and why, which may explain finding nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::dataset::relative;

/// How many paths are named for each reason.
const LISTED: usize = 4;

/// For each reason, how many paths it holds for, and the first of them.
#[derive(Default)]
pub struct Skipped(BTreeMap<String, (usize, BTreeSet<PathBuf>)>);

impl Skipped {
    pub fn add(&mut self, path: PathBuf, why: &str) {
        let (count, first) = self.0.entry(why.into()).or_default();
        *count += 1;
        first.insert(path);
        if first.len() > LISTED {
            first.pop_last();
        }
    }

    /// A file whose name isn't one that a search takes.
    pub fn add_unknown(&mut self, path: PathBuf) {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let why = match &*ending {
            "parquet" | "arrow" => {
                "Parquet and Arrow aren't read yet; get the original files, or save .npy arrays"
            }
            "png" | "jpg" | "jpeg" => {
                "Folders of images aren't read yet; get the original files, or save .npy arrays"
            }
            "csv" => "CSV isn't read; get the original files, or save .npy arrays",
            "npy" => "A .npy file names no split, so a search never takes it; name the files themselves",
            "npz" | "tar" | "tgz" => "An archive of another name isn't searched; name the file itself",
            "zip" => "A .zip file isn't searched; unpack it",
            _ => "A search doesn't take such a name; name the files, if they are the data",
        };
        self.add(path, why);
    }

    /// One line for each reason.
    pub fn lines(&self, root: &Path) -> impl Iterator<Item = String> {
        self.0.iter().map(move |(why, (count, first))| {
            let names: Vec<_> = first.iter().map(|path| format!("{:?}", relative(path, root))).collect();
            let more = if *count > LISTED { format!(" and {} more", count - LISTED) } else { String::new() };
            format!("Skipped {}{more}: {why}", names.join(", "))
        })
    }
}
