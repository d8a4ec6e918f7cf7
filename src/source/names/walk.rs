//! Lists the files below a folder.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::Path;

use super::skipped::Skipped;
use super::{is_export, is_picture};
use crate::error::{At, Result};
use crate::source::format::{RESTORE_TARGET, metadata};

/// How many levels of folders below the given one are searched.
pub const MAX_DEPTH: usize = 8;

/// Names that begin with a dot, and the folders that macOS and Synology's disks keep beside pictures.
pub fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    matches!(name, [b'.', ..] | b"__MACOSX" | b"@eaDir")
}

/// Offers each file to `take`, which says whether it is of use, and returns all that was passed over.
///
/// Hidden names are skipped, and so are pictures in an export below `root`. Links are followed, but each folder
/// is entered once, by its shortest path, so the time is bounded by the size of the real tree.
pub fn walk(root: &Path, mut take: impl FnMut(&Path) -> bool) -> Result<Skipped> {
    let mut skipped = Skipped::default();
    if !metadata(root).at(root)?.is_dir() {
        if !take(root) {
            skipped.add_unknown(root.to_owned());
        }
        return Ok(skipped);
    }
    let mut entered = HashSet::new();
    let mut queue = VecDeque::from([(root.to_owned(), 0, false)]);
    while let Some((folder, depth, in_export)) = queue.pop_front() {
        if depth > MAX_DEPTH {
            skipped.add_folder(folder, "It is too deep; name a folder nearer to the data");
            continue;
        }
        let entries = match fs::canonicalize(&folder)
            .and_then(|real| Ok((entered.insert(real), fs::read_dir(&folder)?)))
        {
            Ok((true, entries)) => entries,
            Ok((false, _)) => {
                skipped.add(folder, "It is a link in a loop, or to a folder already searched");
                continue;
            }
            Err(error) if depth == 0 => return Err(error).at(root),
            Err(error) => {
                skipped.add_folder(folder, &error.to_string());
                continue;
            }
        };
        let in_export = in_export || (depth > 0 && is_export(&folder));
        let mut folders = Vec::new();
        for entry in entries {
            let entry = entry.at(&folder)?;
            let (path, kind) = (entry.path(), entry.file_type().at(&folder)?);
            if is_hidden(&path) {
                skipped.add(path, "A name that begins with a dot isn't searched");
            } else if kind.is_dir() || (kind.is_symlink() && path.is_dir()) {
                folders.push((kind.is_symlink(), path));
            } else if in_export && is_picture(&path) {
                skipped.add(path, "A picture in an export's folder isn't searched");
            } else if take(&path) {
                continue;
            } else if kind.is_symlink() && !path.exists() {
                skipped.add(path, &format!("It is a link whose target is missing; {RESTORE_TARGET}"));
            } else {
                skipped.add_unknown(path);
            }
        }
        folders.sort();
        queue.extend(folders.into_iter().map(|(_, path)| (path, depth + 1, in_export)));
    }
    Ok(skipped)
}
