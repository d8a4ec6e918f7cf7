//! The file that says how a folder's sets were made.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::checkpoint::Fingerprint;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::render::Renderer;

const FORMAT: u32 = 1;
const MASKS: &str = "masks";

/// All that decides the bytes of a set, apart from its epoch.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    mnist_overlay_export: u32,
    settings: Fingerprint,
}

impl Manifest {
    pub fn new(stream: &Fingerprint, renderer: &Renderer, masks: bool) -> Self {
        let mut settings = stream.clone();
        settings.0.insert("dtype".into(), renderer.dtype.to_string());
        settings.0.insert("layout".into(), renderer.layout.to_string());
        if let Some(it) = renderer.normalization {
            settings.0.insert("normalization".into(), format!("mean {:?}, std {:?}", it.mean, it.std));
        }
        if masks {
            settings.0.insert(MASKS.into(), "true".into());
        }
        Self { mnist_overlay_export: FORMAT, settings }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest is plain text and numbers") + "\n"
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path)?;
        let stored: Self = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let message =
                format!("this isn't a manifest that this release reads ({error}); use another folder");
            Error::new(ErrorKind::Export, message).caused_by(error)
        })?;
        let format = stored.mnist_overlay_export;
        ensure!(
            format == FORMAT,
            Export,
            "these sets have format {format}; use a newer release, or another folder"
        );
        Ok(stored)
    }

    /// Each way in which `now` differs, in words, or `None` if it is the same.
    pub fn differences(&self, now: &Self) -> Option<String> {
        self.settings.differences(&now.settings)
    }

    /// The differences that rule out going on as `now` says. Masks can be added to sets that lack them.
    pub fn conflicts(mut self, now: &Self) -> Option<String> {
        if let Some(masks) = now.settings.0.get(MASKS) {
            self.settings.0.insert(MASKS.into(), masks.clone());
        }
        self.differences(now)
    }
}
