//! The options of every command that makes samples.

use clap::Args;
use mnist_overlay::{Dtype, Layout, Loader, LoaderBuilder, Method, Recipe, Split};

use super::failure::Result;
use super::options::RecipeOptions;
use super::sources::Sources;

#[derive(Args)]
#[command(next_help_heading = "Delivery")]
pub struct Settings {
    #[command(flatten)]
    pub options: RecipeOptions,
    /// The epoch, or the first of them
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub epoch: u64,
    /// Threads that make samples [default: the cores, at most 4]
    #[arg(long, value_name = "N")]
    workers: Option<usize>,
    /// Samples in a batch
    #[arg(long, value_name = "N", default_value_t = 256)]
    pub batch_size: usize,
    /// The type of the values [default: u8, but f32 for bench and with --mean]
    #[arg(long, value_name = "u8|f32")]
    dtype: Option<Dtype>,
    /// The order of the axes [default: nhwc, but nchw for bench]
    #[arg(long, value_name = "nhwc|nchw")]
    pub layout: Option<Layout>,
    /// Normalise: subtract this, as a fraction of full scale. One number, or one for each channel
    #[arg(long, value_name = "X", num_args = 1..=3, requires = "std", allow_negative_numbers = true)]
    mean: Vec<f32>,
    /// And then divide by this
    #[arg(long, value_name = "X", num_args = 1..=3, requires = "mean")]
    std: Vec<f32>,
    /// Also make each digit's mask, which export writes as masks.npy
    #[arg(long)]
    masks: bool,
    #[command(flatten)]
    sources: Sources,
}

impl Settings {
    /// Opens the data. The split and the layout are the command's own defaults.
    pub fn builder(&self, recipe: &Recipe, split: Option<Split>, layout: Layout) -> Result<LoaderBuilder> {
        let mut builder = Loader::builder(self.sources.digits(split)?)
            .recipe(recipe.clone())
            .shuffle(recipe.shuffle().unwrap_or(false))
            .batch_size(self.batch_size)
            .layout(self.layout.unwrap_or(layout))
            .masks(self.masks);
        let needed = recipe.methods().into_iter().any(Method::needs_backgrounds);
        if let Some(backgrounds) = self.sources.backgrounds(split, needed)? {
            builder = builder.backgrounds(backgrounds);
        }
        if !self.mean.is_empty() {
            builder = builder.normalize(&self.mean, &self.std);
        }
        if let Some(workers) = self.workers {
            builder = builder.workers(workers);
        }
        Ok(builder)
    }

    pub fn dtype(&self, default: Dtype) -> Dtype {
        self.dtype.unwrap_or(if self.mean.is_empty() { default } else { Dtype::F32 })
    }
}
