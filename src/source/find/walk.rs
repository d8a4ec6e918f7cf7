//! Lists the files below a folder.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{At, Result};

/// How many levels of folders below the given one are searched.
pub const MAX_DEPTH: usize = 8;

/// Calls `visit` with each file, and returns a remark on the first folder that it had to leave out.
///
/// Names that begin with a dot are skipped. Links are followed, but each folder is entered once, by
/// its shortest path, so the time is bounded by the size of the real tree.
pub fn walk(root: &Path, mut visit: impl FnMut(PathBuf)) -> Result<Option<String>> {
    if !fs::metadata(root).at(root)?.is_dir() {
        visit(root.to_owned());
        return Ok(None);
    }
    let mut left_out = None;
    let mut entered = HashSet::new();
    let mut queue = VecDeque::from([(root.to_owned(), 0)]);
    while let Some((folder, depth)) = queue.pop_front() {
        let mut leave_out = |why: &str| {
            left_out.get_or_insert_with(|| format!("{} was left out: {why}", folder.display()));
        };
        if depth > MAX_DEPTH {
            leave_out("it is too deep, so name a folder nearer to the data");
            continue;
        }
        let entries = match fs::canonicalize(&folder)
            .and_then(|real| Ok((entered.insert(real), fs::read_dir(&folder)?)))
        {
            Ok((true, entries)) => entries,
            Ok((false, _)) => {
                leave_out("it is a link in a loop, or to a folder already searched");
                continue;
            }
            Err(error) if depth == 0 => return Err(error).at(root),
            Err(error) => {
                leave_out(&error.to_string());
                continue;
            }
        };
        let mut folders = Vec::new();
        for entry in entries {
            let entry = entry.at(&folder)?;
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            let (path, kind) = (entry.path(), entry.file_type().at(&folder)?);
            if kind.is_dir() || (kind.is_symlink() && path.is_dir()) {
                folders.push((kind.is_symlink(), path));
            } else {
                visit(path);
            }
        }
        folders.sort();
        queue.extend(folders.into_iter().map(|(_, path)| (path, depth + 1)));
    }
    Ok(left_out)
}
