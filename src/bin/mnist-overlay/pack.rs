use std::fs;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use clap::Args;
use mnist_overlay::{Backgrounds, Digits, Split};

use super::failure::Result;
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
    #[arg(long, value_name = "SIDE|HEIGHTxWIDTH", value_parser = size)]
    size: Option<[usize; 2]>,
    /// The folder that gets images.npy and labels.npy
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    reading: ReadingOptions,
}

impl Pack {
    pub fn run(self) -> Result {
        let Self { digits, labels, backgrounds, name, split, size, out, reading } = self;
        let name = name.as_deref();
        let new_folders: Vec<_> = out.ancestors().take_while(|it| it.symlink_metadata().is_err()).collect();
        let packed = reading.apply(|reading| match digits {
            Some(digits) => {
                Digits::pack([digits].into_iter().chain(labels), name, split, reading, size, &out)
            }
            None => Backgrounds::pack(backgrounds, name, split, reading, size, &out),
        });
        let len = packed.inspect_err(|_| remove_unused(&new_folders))?;
        Ok(writeln!(stdout(), "{}: {len} images", out.display())?)
    }
}

/// Removes the folders that a failed run made, innermost first, if they hold only its lock. Anything more may
/// be another run's work.
fn remove_unused(folders: &[&Path]) {
    let Some(entries) = folders.first().and_then(|out| fs::read_dir(out).ok()) else { return };
    if let [only] = &Vec::from_iter(entries.flatten())[..]
        && only.file_name() == ".mnist-overlay-lock"
    {
        let _ = fs::remove_file(only.path()).and_then(|()| folders.iter().try_for_each(fs::remove_dir));
    }
}

fn size(text: &str) -> std::result::Result<[usize; 2], &'static str> {
    let (height, width) = text.split_once('x').unwrap_or((text, text));
    height.parse().ok().zip(width.parse().ok()).map(Into::into).ok_or("write a side such as 128, or 96x128")
}
