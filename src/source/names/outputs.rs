//! The folders that `export` and `pack` write. They may lie among a source's pictures, and are no part of it.

use std::fs;
use std::path::Path;

use super::{file_name, is_hidden};
use crate::source::PACKED_FILES;

/// An export shares its folder with nothing else, so all below it is the export's.
pub fn is_export(folder: &Path) -> bool {
    ["manifest.json", "recipe.toml"].iter().all(|name| folder.join(name).is_file())
}

/// Whether `folder` holds output and nothing else. A run that has just begun shows only by its lock.
pub fn is_output(folder: &Path) -> bool {
    if is_export(folder) {
        return true;
    }
    let mut has_output = false;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, is_folder) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let name = file_name(&path);
        if name.starts_with(".mnist-overlay")
            || PACKED_FILES.contains(&&*name)
            || (is_folder && is_output(&path))
        {
            has_output = true;
        } else if !is_hidden(&path) {
            return false;
        }
    }
    has_output
}
