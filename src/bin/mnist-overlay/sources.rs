//! The options that say where the digits and backgrounds are.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use mnist_overlay::{Backgrounds, Dataset, Digits, Download, ErrorKind, Split};

use crate::failure::{Failure, Result};

#[derive(Clone, Copy, ValueEnum)]
enum SplitName {
    Train,
    Test,
}

#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct Sources {
    /// A folder to search, a .npz archive, or an image file with --labels [default: the fetched MNIST]
    #[arg(long, value_name = "PATH")]
    digits: Option<PathBuf>,
    /// The label file that goes with an image file
    #[arg(long, value_name = "PATH", requires = "digits")]
    labels: Option<PathBuf>,
    /// A folder to search, a CIFAR archive, or batch and .npy files [default: the fetched CIFAR-10]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    backgrounds: Vec<PathBuf>,
    /// Which of several sets of digits in the folder, as inspect names them
    #[arg(long, value_name = "NAME", requires = "digits", conflicts_with = "labels")]
    digits_name: Option<String>,
    /// Which of several sets of backgrounds in the folder
    #[arg(long, value_name = "NAME", requires = "backgrounds")]
    backgrounds_name: Option<String>,
    /// The split to search for [default: train, but export has none]
    #[arg(long)]
    split: Option<SplitName>,
    /// Use the small built-in sets
    #[arg(long, conflicts_with_all = ["digits", "backgrounds"])]
    demo: bool,
}

impl Sources {
    pub fn digits(&self, default: Option<Split>) -> Result<Digits> {
        if let (Some(images), Some(labels)) = (&self.digits, &self.labels) {
            return Ok(Digits::from_files(images, labels)?);
        }
        if let Some(path) = self.digits.as_ref().filter(|path| path.is_file() && !ends_in(path, &[".npz"])) {
            return Err(without_labels(path)?);
        }
        let split = self.split(default)?;
        match (&self.digits, &self.digits_name) {
            (Some(path), Some(name)) => Ok(Digits::open_named(path, name, split)?),
            (Some(path), None) => Ok(Digits::open(path, split)?),
            (None, _) if self.demo => Ok(Digits::demo(split)),
            (None, _) => self.fetched(Dataset::Mnist, "--digits", |folder| Digits::open(folder, split)),
        }
    }

    /// Those that the user named are opened even if no method needs them, so that a typo is caught.
    pub fn backgrounds(&self, default: Option<Split>, needed: bool) -> Result<Option<Backgrounds>> {
        let is_searched =
            |path: &Path| path.is_dir() || ends_in(path, &[".tar.gz", ".tgz", ".tar", "_archive"]);
        let split = || self.split(default);
        Ok(Some(match (&self.backgrounds[..], &self.backgrounds_name) {
            ([], _) if !needed => return Ok(None),
            ([], _) if self.demo => Backgrounds::demo(split()?),
            ([], _) => {
                let split = split()?;
                self.fetched(Dataset::Cifar10, "--backgrounds", |folder| Backgrounds::open(folder, split))?
            }
            ([path], Some(name)) => Backgrounds::open_named(path, name, split()?)?,
            ([path], None) if is_searched(path) => Backgrounds::open(path, split()?)?,
            (paths, None) => Backgrounds::from_files(paths)?,
            (_, Some(_)) => {
                return Err(Failure::Usage("--backgrounds-name picks from one folder; name one".into()));
            }
        }))
    }

    fn fetched<T>(
        &self,
        dataset: Dataset,
        option: &str,
        open: impl Fn(PathBuf) -> mnist_overlay::Result<T>,
    ) -> Result<T> {
        let or_demo = if self.digits.is_none() && self.backgrounds.is_empty() { " or --demo" } else { "" };
        open(Download::new(dataset).folder()?).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Failure::Other(format!(
                "{dataset} isn't fetched yet; run `mnist-overlay fetch {dataset}`, or pass {option} PATH{or_demo}"
            )),
            _ => error.into(),
        })
    }

    fn split(&self, default: Option<Split>) -> Result<Split> {
        match self.split {
            Some(SplitName::Train) => Ok(Split::Train),
            Some(SplitName::Test) => Ok(Split::Test),
            None => {
                default.ok_or_else(|| Failure::Usage("say which split: --split train or --split test".into()))
            }
        }
    }
}

/// Why one file isn't enough for `--digits`. Labels help only if it holds digits.
fn without_labels(file: &Path) -> Result<Failure> {
    let found = mnist_overlay::inspect(file)?.remove(0).contents?;
    let advice = match found.kind {
        "digits" => "add --labels, or name its folder instead",
        "labels" => "pass it to --labels, and its images to --digits",
        _ => "pass it to --backgrounds",
    };
    Ok(Failure::Usage(format!("{} holds only {}; {advice}", file.display(), found.kind)))
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}
