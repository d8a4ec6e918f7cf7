use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use clap::Args;
use mnist_overlay::{Dtype, Layout, Split};

use super::failure::Result;
use super::settings::Settings;

/// Measure samples per second on this machine
#[derive(Args)]
#[command(after_help = "Example:\n  mnist-overlay bench --demo --sigma 0.1 --shuffle --json")]
pub struct Bench {
    /// How long to measure
    #[arg(long, value_name = "S", default_value = "2", value_parser = duration)]
    seconds: Duration,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

impl Bench {
    pub fn run(self) -> Result {
        let (dtype, layout) = (self.settings.dtype(Dtype::F32), self.settings.layout.unwrap_or(Layout::Nchw));
        let builder = self.settings.builder(&self.settings.options.recipe()?, Some(Split::Train), layout)?;
        let loader = builder.build_as(dtype)?;
        let mut epoch = self.settings.epoch;
        let mut batches = loader.epoch(epoch);
        let mut stream_for = |duration| -> Result<_> {
            let (start, mut samples) = (Instant::now(), 0);
            while samples == 0 || start.elapsed() < duration {
                if let Some(batch) = batches.try_next()? {
                    samples += batch.len();
                } else {
                    epoch = epoch.wrapping_add(1);
                    batches = loader.epoch(epoch);
                }
            }
            Ok((samples, start.elapsed().as_secs_f64()))
        };
        // The first batches pay for faulting in the buffers and the files.
        stream_for(self.seconds / 10)?;
        let (samples, seconds) = stream_for(self.seconds)?;

        let rate = (samples as f64 / seconds).round() as u64;
        let (set, workers, batch_size) =
            (loader.instruction_set(), loader.workers(), self.settings.batch_size);
        let report = if self.json {
            let report = serde_json::json!({
                "samples_per_second": rate, "samples": samples, "seconds": seconds, "instruction_set": set.to_string(),
                "workers": workers, "batch_size": batch_size, "dtype": dtype.to_string(), "layout": layout.to_string(),
            });
            report.to_string()
        } else {
            format!("{rate} samples/s ({set}, workers {workers}, batch {batch_size}, {dtype}, {layout})")
        };
        Ok(writeln!(stdout(), "{report}")?)
    }
}

fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("write a number of seconds above 0, such as 2")
}
