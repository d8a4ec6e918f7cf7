use std::io::{Write, stdout};
use std::path::PathBuf;

use clap::Args;
use mnist_overlay::{Backgrounds, Digits, Split};

use super::failure::Result;
use super::options;
use super::sources::ReadingOptions;

/// Turn digits or backgrounds of any form and amount into .npy files that open at once
#[derive(Args)]
#[command(
    after_help = "Example:\n  mnist-overlay pack --backgrounds coco/train2017 --size 128 --out coco-128"
)]
pub struct Pack {
    /// A folder or a file of digits
    #[arg(
        long,
        value_name = "PATH",
        required_unless_present = "backgrounds",
        conflicts_with = "backgrounds"
    )]
    digits: Option<PathBuf>,
    /// The label file that goes with them
    #[arg(long, value_name = "PATH", requires = "digits")]
    labels: Option<PathBuf>,
    /// Or a folder or files of backgrounds
    #[arg(long, value_name = "PATH", num_args = 1..)]
    backgrounds: Vec<PathBuf>,
    /// Which of several datasets in the folder, as inspect names them
    #[arg(long, value_name = "NAME", aliases = ["digits-name", "backgrounds-name"])]
    name: Option<String>,
    /// The split to search for
    #[arg(long, value_name = "train|test")]
    split: Option<Split>,
    /// Resize each image to cover this, and keep its middle [default: the one size that all have]
    #[arg(long, value_name = "N|HEIGHTxWIDTH")]
    size: Option<String>,
    /// The folder that gets images.npy and labels.npy
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    reading: ReadingOptions,
}

impl Pack {
    pub fn run(self) -> Result {
        let Self { digits, labels, backgrounds, name, split, size, out, reading } = self;
        let (name, size) = (name.as_deref(), size.as_deref().map(options::size).transpose()?);
        let len = reading.apply(|reading| match digits {
            Some(digits) => {
                Digits::pack([digits].into_iter().chain(labels), name, split, reading, size, &out)
            }
            None => Backgrounds::pack(backgrounds, name, split, reading, size, &out),
        })?;
        Ok(writeln!(stdout(), "{}: {len} images", out.display())?)
    }
}
