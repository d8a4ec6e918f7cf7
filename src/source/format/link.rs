//! Links that lead nowhere, which the system reports as if nothing had that name.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use crate::error::{Error, ErrorKind, Result};

/// What to do about such a link.
pub const RESTORE_TARGET: &str =
    "restore the target or, in a git-annex or DataLad clone, run `git annex get` or `datalad get`";

/// Like [`fs::metadata`], but the error tells of a link in the path whose target is missing.
pub fn metadata(path: &Path) -> Result<Metadata> {
    fs::metadata(path).map_err(|error| {
        // Without a last slash, which would make the system follow the link.
        let path = path.components().as_path();
        let mut missing = path.ancestors().take_while(|part| !part.exists());
        match missing.find_map(|link| Some((link, fs::read_link(link).ok()?))) {
            Some((link, target)) if error.kind() == io::ErrorKind::NotFound => {
                let message =
                    format!("this is a link to {}, which is missing; {RESTORE_TARGET}", target.display());
                Error::new(ErrorKind::NotFound, message).with_path(link)
            }
            _ => error.into(),
        }
    })
}
