use std::path::PathBuf;

use clap::{Args, value_parser};
use mnist_overlay::{ContactSheet, Layout, Split};

use crate::failure::Result;
use crate::settings::Settings;

const ROWS: usize = 4;

/// Draw a contact sheet; several methods get one row each, over the same digits
#[derive(Args)]
#[command(
    after_help = "Example:\n  mnist-overlay preview --demo --method inverse two-color --sigma 0.1 --out preview.png"
)]
#[command(mut_arg("methods", |methods| methods.help(
    "inverse, random-color, two-color, difference or plain. Several get one row each, whatever their weights; \
     a weight of 0 leaves one out"
)))]
pub struct Preview {
    /// The PNG file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Samples in a row. With several methods, --count sets it too
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = value_parser!(u16).range(1..))]
    columns: u16,
    /// How many times to enlarge
    #[arg(long, value_name = "N", default_value_t = 2)]
    scale: usize,
    #[command(flatten)]
    settings: Settings,
}

impl Preview {
    pub fn run(self) -> Result {
        let Settings { methods, count, epoch, .. } = &self.settings;
        let builder = self.settings.builder(Some(Split::Train), Layout::Nhwc)?.workers(0);
        // Weights only say which methods are shown, but bad ones are refused as everywhere else.
        let whole_epoch = builder.clone().build::<u8>()?.samples_per_epoch();
        let shown: Vec<_> = methods.iter().filter(|(_, weight)| *weight > 0.0).collect();

        let (columns, rows) = (usize::from(self.columns), if shown.len() == 1 { ROWS } else { 1 });
        let each = count.unwrap_or(whole_epoch.min(columns * rows));
        let mut epochs = Vec::new();
        for (method, _) in &shown {
            epochs.push(builder.clone().method(*method).epoch_len(each).build()?.epoch(*epoch));
        }
        let columns = if shown.len() == 1 { columns.min(each) } else { each };
        Ok(ContactSheet::new(columns, self.scale).save(epochs.into_iter().flatten(), &self.out)?)
    }
}
