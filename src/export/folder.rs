//! What an export's folder may hold: a manifest, and whole sets that were made as it says.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::set::Shapes;
use crate::checkpoint::Fingerprint;
use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::render::Renderer;

pub const MANIFEST: &str = "manifest.json";
const FORMAT: u32 = 1;

/// All that decides the bytes of a set, apart from its epoch.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    mnist_overlay_export: u32,
    settings: Fingerprint,
}

impl Manifest {
    pub fn new(stream: &Fingerprint, renderer: &Renderer) -> Self {
        let mut settings = stream.clone();
        settings.0.insert("dtype".into(), format!("{:?}", renderer.dtype).to_lowercase());
        settings.0.insert("layout".into(), format!("{:?}", renderer.layout).to_lowercase());
        if let Some(it) = renderer.normalization {
            settings.0.insert("normalization".into(), format!("mean {:?}, std {:?}", it.mean, it.std));
        }
        Self { mnist_overlay_export: FORMAT, settings }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest is plain text and numbers") + "\n"
    }

    fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path)?;
        let stored: Self = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let message =
                format!("this isn't a manifest that this release reads ({error}); use another folder");
            Error::new(ErrorKind::Export, message)
        })?;
        let format = stored.mnist_overlay_export;
        ensure!(
            format == FORMAT,
            Export,
            "these sets have format {format}; use a newer release, or another folder"
        );
        Ok(stored)
    }

    fn check_same(&self, now: &Self) -> Result<()> {
        match self.settings.differences(&now.settings) {
            None => Ok(()),
            Some(differences) => Err(Error::new(
                ErrorKind::Export,
                format!(
                    "the sets here were made otherwise: {differences}. Restore that, or use another folder"
                ),
            )),
        }
    }
}

pub fn set_name(epoch: u64) -> String {
    format!("{epoch:03}")
}

/// Only reads. Returns whether the folder has sets, and so a manifest that must stay.
pub fn check(folder: &Path, manifest: &Manifest, shapes: &Shapes) -> Result<bool> {
    if !folder.exists() {
        return Ok(false);
    }
    // Listed first: a running export writes its manifest before any set.
    let names =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> = names.at(folder)?;
    names.sort();
    let manifest_path = folder.join(MANIFEST);
    let stored =
        manifest_path.exists().then(|| Manifest::read(&manifest_path)).transpose().at(&manifest_path)?;
    names.retain(|name| name != MANIFEST && !name.as_encoded_bytes().starts_with(b"."));
    // A run that finished no set binds nobody to its settings.
    let stored = stored.filter(|_| !names.is_empty());
    stored.iter().try_for_each(|stored| stored.check_same(manifest)).at(&manifest_path)?;
    let is_ours = stored.is_some();
    for name in names {
        let is_set =
            name.to_str().is_some_and(|name| name.parse().is_ok_and(|epoch| set_name(epoch) == name));
        let path = folder.join(name);
        let problem = if !(is_ours && is_set && path.is_dir()) {
            "this isn't part of an export; move it away, or use an empty folder"
        } else if !shapes.is_whole(&path) {
            "this set has lost a file or part of one; delete it, and it will be written again"
        } else {
            continue;
        };
        return Err(Error::new(ErrorKind::Export, problem).with_path(&path));
    }
    Ok(is_ours)
}
