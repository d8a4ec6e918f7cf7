//! The options of every command that makes samples.

use clap::{Args, ValueEnum};
use mnist_overlay::{Layout, Loader, LoaderBuilder, Method, Noise, Split};

use crate::failure::Result;
use crate::sources::Sources;

#[derive(Clone, Copy, ValueEnum)]
pub enum Dtype {
    U8,
    F32,
}

#[derive(Clone, Copy, ValueEnum)]
enum LayoutName {
    Nhwc,
    Nchw,
}

#[derive(Args)]
#[command(next_help_heading = "Samples")]
pub struct Settings {
    /// inverse, random-color, two-color, difference or plain. Several are mixed by weight
    #[arg(long = "method", value_name = "NAME[:WEIGHT]", num_args = 1.., value_parser = weighted_method)]
    #[arg(default_value = "inverse")]
    pub methods: Vec<(Method, f64)>,
    /// The noise's standard deviation as a fraction of full scale, or a range to draw it from
    #[arg(long, value_name = "S|LOW..HIGH", default_value = "0", value_parser = noise, allow_negative_numbers = true)]
    sigma: Noise,
    /// The share of samples that get noise
    #[arg(long, value_name = "P", default_value_t = 1.0, allow_negative_numbers = true)]
    noise_probability: f64,
    /// The share of digits whose background has their class [default: independent draws]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    aligned: Option<f64>,
    /// The seed of every draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The epoch, or the first of them
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub epoch: u64,
    /// The samples in an epoch [default: one for each digit]
    #[arg(long, value_name = "N")]
    pub count: Option<usize>,
    /// Shuffle each epoch, instead of keeping the files' order
    #[arg(long)]
    shuffle: bool,
    /// Threads that make samples [default: the cores, at most 4]
    #[arg(long, value_name = "N")]
    workers: Option<usize>,
    /// Samples in a batch
    #[arg(long, value_name = "N", default_value_t = 256)]
    pub batch_size: usize,
    /// The type of the values [default: u8, but f32 for bench]
    #[arg(long)]
    pub dtype: Option<Dtype>,
    /// The order of the axes [default: nhwc, but nchw for bench]
    #[arg(long)]
    layout: Option<LayoutName>,
    #[command(flatten)]
    sources: Sources,
}

impl Settings {
    /// Opens the data. The arguments are the command's own defaults.
    pub fn builder(&self, split: Option<Split>, layout: Layout) -> Result<LoaderBuilder> {
        let mut builder = Loader::builder(self.sources.digits(split)?)
            .mixture(self.methods.iter().copied())
            .noise(self.sigma.probability(self.noise_probability))
            .seed(self.seed)
            .shuffle(self.shuffle)
            .batch_size(self.batch_size)
            .layout(self.layout(layout));
        let needed = self.methods.iter().any(|&(method, weight)| method.needs_backgrounds() && weight > 0.0);
        if let Some(backgrounds) = self.sources.backgrounds(split, needed)? {
            builder = builder.backgrounds(backgrounds);
        }
        if let Some(probability) = self.aligned {
            builder = builder.aligned(probability);
        }
        if let Some(count) = self.count {
            builder = builder.epoch_len(count);
        }
        if let Some(workers) = self.workers {
            builder = builder.workers(workers);
        }
        Ok(builder)
    }

    pub fn layout(&self, default: Layout) -> Layout {
        match self.layout {
            Some(LayoutName::Nhwc) => Layout::Nhwc,
            Some(LayoutName::Nchw) => Layout::Nchw,
            None => default,
        }
    }
}

fn weighted_method(text: &str) -> std::result::Result<(Method, f64), String> {
    let (name, weight) = text.split_once(':').unwrap_or((text, "1"));
    let method = name.parse().map_err(|error| format!("{error}"))?;
    Ok((method, weight.parse().map_err(|_| format!("write the weight as a number, such as {name}:2"))?))
}

fn noise(text: &str) -> std::result::Result<Noise, &'static str> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    let number =
        |text: &str| text.parse().map_err(|_| "write a number such as 0.1, or a range such as 0..0.2");
    Ok(Noise::gaussian_range(number(low)?, number(high)?))
}
