//! The published datasets by name, and recipes from files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Recipe;
use crate::error::{At, Error, Result, ensure};
use crate::names::by_name;

/// Far more than any recipe, so that a dataset named by mistake is refused quickly.
const MAX_FILE: u64 = 1 << 20;

macro_rules! presets {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../../presets/", $name, ".toml")))),*] };
}

const PRESETS: &[(&str, &str)] = presets![
    "mnist-m",
    "biased-mnist",
    "biased-mnist-test",
    "colored-mnist",
    "colored-mnist-test",
    "rotated-mnist",
    "translated-mnist",
    "meta-set",
];

impl Recipe {
    /// Each [preset](crate::guide::benchmarks)'s name, and a line about it.
    pub fn presets() -> impl Iterator<Item = (&'static str, &'static str)> {
        PRESETS
            .iter()
            .map(|&(name, text)| (name, text.lines().next().unwrap_or_default().trim_start_matches("# ")))
    }

    /// The recipe of a published dataset, such as `"mnist-m"`.
    ///
    /// # Errors
    ///
    /// If there is no such preset. The message lists them.
    pub fn preset(name: &str) -> Result<Self> {
        let name = by_name("preset", name, &Vec::from_iter(PRESETS.iter().map(|preset| preset.0)))?;
        PRESETS.iter().find(|preset| preset.0 == name).map_or("", |preset| preset.1).parse()
    }

    /// A preset by its name, or else the TOML file at that path.
    ///
    /// # Errors
    ///
    /// If it is neither, or the file isn't a recipe.
    pub fn open(preset_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = preset_or_path.as_ref();
        let is_bare_name = path.extension().is_none() && path.file_name() == Some(path.as_os_str());
        match Self::preset(&path.to_string_lossy()) {
            Err(_) if !is_bare_name || path.exists() => read(path).at(path),
            preset => preset,
        }
    }
}

fn read(path: &Path) -> Result<Recipe> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE,
        Settings,
        "this is over 1 MiB, so it is no recipe; name a TOML file"
    );
    str::from_utf8(&bytes)
        .map_err(|_| Error::settings("this isn't UTF-8 text; save the recipe as UTF-8"))?
        .parse()
}
