//! The options that say where the digits and backgrounds are.

use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use mnist_overlay::{Backgrounds, Dataset, Digits, Download, ErrorKind, Reading, Split};

use super::failure::{Failure, Result};

#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct Sources {
    /// A folder, or a file such as .npz, CSV, Parquet, or IDX with --labels [default: the fetched MNIST]
    #[arg(long, value_name = "PATH")]
    digits: Option<PathBuf>,
    /// The label file that goes with an image file
    #[arg(long, value_name = "PATH", requires = "digits")]
    labels: Option<PathBuf>,
    /// A folder to search or of photographs, or files such as CIFAR's, .npy or Parquet [default: the fetched CIFAR-10]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    backgrounds: Vec<PathBuf>,
    /// Which of several sets of digits in the folder, as inspect names them
    #[arg(long, value_name = "NAME", requires = "digits", conflicts_with = "labels")]
    digits_name: Option<String>,
    /// Which of several sets of backgrounds in the folder
    #[arg(long, value_name = "NAME", requires = "backgrounds")]
    backgrounds_name: Option<String>,
    /// The split to search for [default: train, but export has none]
    #[arg(long, value_name = "train|test")]
    split: Option<Split>,
    /// Use the small built-in sets for the digits and the backgrounds, unless they are given
    #[arg(long)]
    demo: bool,
    /// Only the digits from index START up to, but without, END
    #[arg(long, value_name = "START..END", value_parser = range)]
    digits_range: Option<Range<usize>>,
    /// Only the digits of these classes, after any range
    #[arg(long, value_name = "CLASS", num_args = 1..)]
    digits_classes: Vec<u32>,
    /// Only this range of the backgrounds
    #[arg(long, value_name = "START..END", value_parser = range)]
    backgrounds_range: Option<Range<usize>>,
    /// Only the backgrounds of these classes, after any range
    #[arg(long, value_name = "CLASS", num_args = 1..)]
    backgrounds_classes: Vec<u32>,
    #[command(flatten)]
    reading: ReadingOptions,
}

#[derive(Args)]
pub struct ReadingOptions {
    /// Shrink PNG and JPEG backgrounds whose shorter side is over this [default: 512]
    #[arg(long, value_name = "SIDE")]
    shrink_to: Option<usize>,
    /// The digits are dark on light, so invert them; =false takes them as they are
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    dark_on_light: Option<bool>,
    /// Which of a table's columns holds the labels
    #[arg(long, value_name = "NAME|first|last")]
    label_column: Option<String>,
}

impl ReadingOptions {
    /// Shows the progress while `read` runs.
    pub fn apply<T>(&self, read: impl FnOnce(&Reading) -> T) -> T {
        let bar = super::progress_bar("{human_pos}/{human_len} images");
        let shown = bar.clone();
        let reading = Reading::default().progress(move |done, total| {
            shown.set_length(total);
            shown.set_position(done);
        });
        let reading = self.shrink_to.into_iter().fold(reading, Reading::shrink_to);
        let reading = self.dark_on_light.into_iter().fold(reading, Reading::dark_on_light);
        let outcome = read(&self.label_column.iter().fold(reading, Reading::label_column));
        bar.finish_and_clear();
        outcome
    }
}

/// Cuts digits or backgrounds down to a range, and then to some classes.
macro_rules! subset {
    ($whole:expr, $range:expr, $classes:expr) => {{
        let part = $range.clone().map_or(Ok($whole.clone()), |range| $whole.subset(range))?;
        if $classes.is_empty() { part } else { part.with_classes($classes.iter().copied())? }
    }};
}

impl Sources {
    pub fn digits(&self, default: Option<Split>) -> Result<Digits> {
        let split = self.split.or(default);
        let whole = match &self.digits {
            Some(path) => {
                let (paths, name) = ([path].into_iter().chain(&self.labels), self.digits_name.as_deref());
                self.reading.apply(|reading| Digits::from_paths_with(paths, name, split, reading))?
            }
            None if self.demo => Digits::demo(required(split)?),
            None => self.fetched(Dataset::Mnist, "--digits", required(split)?, Digits::open)?,
        };
        Ok(subset!(whole, self.digits_range, self.digits_classes))
    }

    /// Those that the user named are opened even if no method needs them, so that a typo is caught.
    pub fn backgrounds(&self, default: Option<Split>, needed: bool) -> Result<Option<Backgrounds>> {
        let split = self.split.or(default);
        let whole = match &self.backgrounds[..] {
            [] if !needed => return Ok(None),
            [] if self.demo => Backgrounds::demo(required(split)?),
            [] => self.fetched(Dataset::Cifar10, "--backgrounds", required(split)?, Backgrounds::open)?,
            paths => {
                let name = self.backgrounds_name.as_deref();
                self.reading.apply(|reading| Backgrounds::from_paths_with(paths, name, split, reading))?
            }
        };
        Ok(Some(subset!(whole, self.backgrounds_range, self.backgrounds_classes)))
    }

    fn fetched<T>(
        &self,
        dataset: Dataset,
        option: &str,
        split: Split,
        open: impl Fn(PathBuf, Split) -> mnist_overlay::Result<T>,
    ) -> Result<T> {
        open(Download::new(dataset).folder()?, split).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Failure::Other(format!(
                "{dataset} isn't fetched yet; run `mnist-overlay fetch {dataset}`, or pass {option} PATH or --demo"
            )),
            _ => error.into(),
        })
    }
}

fn required(split: Option<Split>) -> Result<Split> {
    split.ok_or_else(|| Failure::Usage("say which split: --split train or --split test".into()))
}

fn range(text: &str) -> std::result::Result<Range<usize>, &'static str> {
    let ends = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    ends.ok_or("write two indices, such as 0..50000")
}
