use std::io::{Write, stdout};
use std::path::PathBuf;

use clap::{Args, value_parser};
use indicatif::ProgressBar;
use mnist_overlay::{Dtype, Layout};

use super::failure::{Failure, Result};
use super::settings::Settings;

/// Write epochs as folders of .npy files; run it again to finish or extend them
#[derive(Args)]
#[command(
    after_help = "Example:\n  mnist-overlay export --split test --recipe meta-set --sets 1000 --out sets"
)]
pub struct Export {
    /// How many epochs to write, from --epoch on
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = value_parser!(u64).range(1..))]
    sets: u64,
    /// The folder that gets the sets 000, 001 and so on
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

impl Export {
    pub fn run(self, bar: &ProgressBar) -> Result {
        let first = self.settings.epoch;
        let end = first.checked_add(self.sets);
        let end = end.ok_or_else(|| Failure::Usage("--epoch plus --sets must be below 2⁶⁴".into()))?;
        let builder = self.settings.builder(&self.settings.options.recipe()?, None, Layout::Nhwc)?;
        let loader = builder.build_as(self.settings.dtype(Dtype::U8))?;

        bar.set_length(self.sets.saturating_mul(loader.samples_per_epoch() as u64));
        let written = loader.export(&self.out, first..end, |done| bar.set_position(done));
        bar.finish_and_clear();
        let (folder, written) = (self.out.display(), written?);
        Ok(writeln!(stdout(), "{folder}: {written} written, {} already there", self.sets - written)?)
    }
}
