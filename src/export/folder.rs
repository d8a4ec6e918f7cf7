//! What an export's folder may hold: a manifest, a recipe, and whole sets that were made as they say.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::format::Part;
use super::manifest::Manifest;
use crate::error::{At, Error, ErrorKind, Result};
use crate::staging::Staging;

const MANIFEST: &str = "manifest.json";
const RECIPE: &str = "recipe.toml";

/// A folder, and what this export expects of it.
pub struct Folder<'a> {
    pub path: &'a Path,
    pub manifest: Manifest,
    pub recipe: String,
    pub parts: Vec<Part>,
}

/// The epochs of a folder's sets.
#[derive(Default)]
pub struct Sets {
    pub all: BTreeSet<u64>,
    /// Empty unless this export has masks.
    pub without_masks: BTreeSet<u64>,
}

pub fn set_name(epoch: u64) -> String {
    format!("{epoch:03}")
}

pub fn refusal(path: &Path, reason: impl Display) -> Error {
    Error::new(ErrorKind::Export, reason).with_path(path)
}

impl Folder<'_> {
    pub fn set(&self, epoch: u64) -> PathBuf {
        self.path.join(set_name(epoch))
    }

    /// Only reads. Refuses a folder that this export can't go on with.
    pub fn list(&self) -> Result<Sets> {
        let mut sets = Sets::default();
        if !self.path.exists() {
            return Ok(sets);
        }
        // Listed first: a running export writes its manifest before any set.
        let names =
            fs::read_dir(self.path).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<_> = names.at(self.path)?;
        names.sort();
        let stored = self.stored_manifest()?;
        // A recipe with no manifest beside it is the user's own.
        names.retain(|name| {
            name != MANIFEST
                && (name != RECIPE || stored.is_none())
                && !name.as_encoded_bytes().starts_with(b".")
        });
        // A run that finished no set binds nobody to its settings.
        let stored = stored.filter(|_| !names.is_empty());
        let is_ours = stored.is_some();
        if let Some(conflicts) = stored.and_then(|stored| stored.conflicts(&self.manifest)) {
            let reason = format!(
                "the sets here were made otherwise: {conflicts}. Restore that, or use another folder"
            );
            return Err(refusal(&self.path.join(MANIFEST), reason));
        }
        for name in names {
            let path = self.path.join(&name);
            let epoch = name.to_str().and_then(|name| name.parse().ok());
            let Some(epoch) = epoch.filter(|&epoch| is_ours && name == *set_name(epoch) && path.is_dir())
            else {
                return Err(refusal(
                    &path,
                    "this isn't part of an export; move it away, or use an empty folder",
                ));
            };
            for part in self.faulty_parts(epoch) {
                if !part.is_masks() || path.join(part.name).exists() {
                    let reason = format!(
                        "this set has lost {} or part of it; delete it, and it will be written again",
                        part.name
                    );
                    return Err(refusal(&path, reason));
                }
                sets.without_masks.insert(epoch);
            }
            sets.all.insert(epoch);
        }
        Ok(sets)
    }

    /// Makes the folder's manifest and recipe this export's. `sets` must have been listed under `staging`.
    pub fn claim(&self, staging: &Staging, sets: &Sets) -> Result<()> {
        self.claim_manifest(staging, sets)?;
        // Folders from release 0.1.0 have sets but no recipe.
        if sets.all.is_empty() || !self.path.join(RECIPE).exists() {
            staging.replace(RECIPE, self.recipe.as_bytes())?;
        }
        Ok(())
    }

    fn claim_manifest(&self, staging: &Staging, sets: &Sets) -> Result<()> {
        let differences =
            || -> Result<_> { Ok(self.stored_manifest()?.map(|stored| stored.differences(&self.manifest))) };
        let text = self.manifest.text();
        if differences()? == Some(None) {
            return Ok(());
        }
        // With sets, `list` has seen that only the masks are new. Without sets or a lock, the manifest
        // may be that of an export that is just starting.
        if !sets.all.is_empty() || staging.is_locked() {
            return staging.replace(MANIFEST, text.as_bytes());
        }
        staging.add(MANIFEST, text.as_bytes())?;
        differences()?.flatten().map_or(Ok(()), |differences| {
            let reason =
                format!("another export began here: {differences}. If it has ended, delete this file");
            Err(refusal(&self.path.join(MANIFEST), reason))
        })
    }

    /// No lock keeps a user from deleting files while the export runs.
    pub fn check_manifest_remains(&self) -> Result<()> {
        if self.stored_manifest()?.is_some_and(|stored| stored.conflicts(&self.manifest).is_none()) {
            return Ok(());
        }
        let reason = "this was deleted or changed during the export; run it again, into an empty folder";
        Err(refusal(&self.path.join(MANIFEST), reason))
    }

    /// The last look before success is reported.
    pub fn check_all_remains(&self, mut epochs: Range<u64>) -> Result<()> {
        if epochs.is_empty() {
            return Ok(());
        }
        self.check_manifest_remains()?;
        epochs.find(|&epoch| self.faulty_parts(epoch).next().is_some()).map_or(Ok(()), |epoch| {
            Err(refusal(&self.set(epoch), "this set was deleted or changed during the export; run it again"))
        })
    }

    fn stored_manifest(&self) -> Result<Option<Manifest>> {
        let path = self.path.join(MANIFEST);
        path.exists().then(|| Manifest::read(&path)).transpose().at(&path)
    }

    /// The files that a set lacks, or has with a wrong size.
    fn faulty_parts(&self, epoch: u64) -> impl Iterator<Item = &Part> {
        let set = self.set(epoch);
        self.parts
            .iter()
            .filter(move |part| !set.join(part.name).metadata().is_ok_and(|it| part.fits(it.len())))
    }
}
