//! Collects settings, and checks them all in one place.

use std::fmt;
use std::sync::Arc;

use super::schedule::{Schedule, Workload};
use super::stream::Stream;
use super::{Loader, RawLoader};
use crate::error::{Error, Result, ensure};
use crate::image::sealed::Dtype;
use crate::image::{Element, Layout, PLANE, VALUES};
use crate::kernel::{InstructionSet, Kernel, Normalization};
use crate::order::{Batching, Shard, Steps};
use crate::plan::{Alignment, Method, Mixture, Noise, Palette, Planner};
use crate::random::SampleRng;
use crate::render::{Renderer, Transform};
use crate::source::{Backgrounds, Digits};

const MAX_BATCH_SIZE: usize = 1 << 20;
const MAX_EPOCH_LEN: u64 = 1 << 48;

/// The settings of a [`Loader`]. Clone it to make loaders that differ in one of them.
#[derive(Clone)]
#[must_use = "settings do nothing until `build`"]
pub struct LoaderBuilder {
    digits: Digits,
    backgrounds: Option<Backgrounds>,
    weights: Vec<(Method, f64)>,
    palette: Palette,
    noise: Noise,
    aligned: Option<f64>,
    seed: u64,
    shuffle: bool,
    epoch_len: Option<usize>,
    digit_transform: Option<Transform<PLANE>>,
    picture_transform: Option<Transform<VALUES>>,
    batching: Batching,
    layout: Layout,
    normalization: Option<Normalization>,
    masks: bool,
    workers: Option<usize>,
    prefetch: Option<usize>,
    instruction_set: Option<InstructionSet>,
}

/// # What is drawn
impl LoaderBuilder {
    pub(super) fn new(digits: Digits) -> Self {
        Self {
            digits,
            backgrounds: None,
            weights: vec![(Method::default(), 1.0)],
            palette: Palette::default(),
            noise: Noise::default(),
            aligned: None,
            seed: 0,
            shuffle: true,
            epoch_len: None,
            digit_transform: None,
            picture_transform: None,
            batching: Batching { batch_size: 256, drop_last: false, shard: Shard::default() },
            layout: Layout::default(),
            normalization: None,
            masks: false,
            workers: None,
            prefetch: None,
            instruction_set: None,
        }
    }

    /// The pictures to draw on, chosen uniformly and with replacement.
    pub fn backgrounds(self, backgrounds: Backgrounds) -> Self {
        Self { backgrounds: Some(backgrounds), ..self }
    }

    /// One method for every sample. The default is [`Method::Inverse`].
    pub fn method(self, method: Method) -> Self {
        self.mixture([(method, 1.0)])
    }

    /// A method drawn for each sample, in proportion to its weight. The order doesn't matter.
    pub fn mixture(self, weights: impl IntoIterator<Item = (Method, f64)>) -> Self {
        Self { weights: weights.into_iter().collect(), ..self }
    }

    /// The RGB colours of [`Method::TwoColor`]: at least two, all different. The default is Sasha
    /// Trubetskoy's 22 distinct colours.
    pub fn palette(self, colors: impl IntoIterator<Item = [u8; 3]>) -> Self {
        Self { palette: Palette(colors.into_iter().collect()), ..self }
    }

    /// The noise, which is added last. The default is none.
    pub fn noise(self, noise: Noise) -> Self {
        Self { noise, ..self }
    }

    /// With this probability a digit's background has the class, or the palette entry, of its label;
    /// otherwise it has one of the others. For ten classes 0.1 is unbiased, and 0.99 is a strong
    /// shortcut. The same digits conflict in every epoch. By default the draws are independent.
    pub fn aligned(self, probability: f64) -> Self {
        Self { aligned: Some(probability), ..self }
    }

    /// The seed of every draw. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether each epoch has an order of its own, which is the default. No picture depends on it.
    pub fn shuffle(self, shuffle: bool) -> Self {
        Self { shuffle, ..self }
    }

    /// The samples in an epoch over all ranks, up to 2⁴⁸. The default is the number of digits.
    ///
    /// More goes through all digits evenly, with fresh draws on each visit. Fewer takes another
    /// subset in each epoch if shuffled, and otherwise the first ones.
    pub fn epoch_len(self, samples: usize) -> Self {
        Self { epoch_len: Some(samples), ..self }
    }

    /// Changes each digit before the blend, in the workers. It gets 32×32 bytes, row by row.
    ///
    /// The result must depend on the arguments alone. The name goes into checkpoints and exports,
    /// so change it when the function changes. A second call replaces the first.
    pub fn digit_transform(
        self,
        name: impl Into<String>,
        transform: impl Fn(&mut [u8; 1024], &mut SampleRng) + Send + Sync + 'static,
    ) -> Self {
        Self { digit_transform: Some(Transform { name: name.into(), apply: Arc::new(transform) }), ..self }
    }

    /// Changes each picture before the noise, as [`digit_transform`](Self::digit_transform) does a
    /// digit. It gets red, green and blue planes of 32×32 bytes, whatever the layout.
    pub fn picture_transform(
        self,
        name: impl Into<String>,
        transform: impl Fn(&mut [u8; 3072], &mut SampleRng) + Send + Sync + 'static,
    ) -> Self {
        Self { picture_transform: Some(Transform { name: name.into(), apply: Arc::new(transform) }), ..self }
    }
}

/// # How it is delivered
///
/// None of these changes a picture, or its place in the epoch.
impl LoaderBuilder {
    /// The samples in each of this rank's batches, up to 2²⁰. The default is 256.
    pub fn batch_size(mut self, batch_size: usize) -> Self {
        self.batching.batch_size = batch_size;
        self
    }

    /// Whether to leave out the samples that don't fill a last step. Off by default.
    pub fn drop_last(mut self, drop_last: bool) -> Self {
        self.batching.drop_last = drop_last;
        self
    }

    /// This process's part of each epoch. The default is the whole.
    pub fn shard(mut self, shard: Shard) -> Self {
        self.batching.shard = shard;
        self
    }

    /// The order of the axes. The default is NCHW.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Turns each `f32` value `x` in [0, 1] into `(x − mean) · (1 / std)`, by channel.
    pub fn normalize(self, mean: [f32; 3], std: [f32; 3]) -> Self {
        Self { normalization: Some(Normalization { mean, std }), ..self }
    }

    /// Whether batches also carry [each digit's mask](crate::Batch::masks). Off by default.
    pub fn masks(self, masks: bool) -> Self {
        Self { masks, ..self }
    }

    /// The number of threads, up to 1,024; with 0 the calling thread does the work. The default is
    /// the available cores, but at most 4.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers: Some(workers), ..self }
    }

    /// The most batches that the workers make ahead, for each live epoch. The default per worker is
    /// about 6 MiB of `f32` or 3 MiB of `u8`, within 64 MiB in all, but at least two batches.
    pub fn prefetch(self, batches: usize) -> Self {
        Self { prefetch: Some(batches), ..self }
    }

    /// Forces an instruction set, for tests and benchmarks. The default is the fastest.
    pub fn instruction_set(self, set: InstructionSet) -> Self {
        Self { instruction_set: Some(set), ..self }
    }
}

/// # Building
impl LoaderBuilder {
    /// Checks the settings and starts the workers. `T` is `u8` or `f32`.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or doesn't fit the others, the data or the memory.
    pub fn build<T: Element>(self) -> Result<Loader<T>> {
        self.build_raw(T::DTYPE).map(Loader::new)
    }

    fn build_raw(self, dtype: Dtype) -> Result<RawLoader> {
        let (planner, renderer) = (self.planner()?, self.renderer(dtype)?);
        let steps = self.steps(planner.epoch_len)?;
        let workload = Workload {
            batch_size: steps.batch(0).len(),
            batches_per_epoch: steps.count(),
            sample_values: VALUES,
            sample_bytes: dtype.sample_bytes() + if self.masks { PLANE } else { 0 },
        };
        let schedule = Schedule::new(self.workers, self.prefetch, workload)?;
        Ok(RawLoader::new(Stream { planner, renderer, masks: self.masks }, self.batching, steps, schedule))
    }

    fn planner(&self) -> Result<Planner> {
        let mixture = Mixture::new(&self.weights)?;
        self.palette.check()?;
        self.noise.check()?;
        let epoch_len = self.epoch_len.unwrap_or(self.digits.len());
        ensure!(
            (1..=MAX_EPOCH_LEN).contains(&(epoch_len as u64)),
            Settings,
            "the epoch's length is {epoch_len}; write a number from 1 to {MAX_EPOCH_LEN}"
        );
        let backgrounds = mixture.methods().find(|method| method.needs_backgrounds()).map(|method| {
            self.backgrounds.as_ref().map(|backgrounds| backgrounds.0.clone()).ok_or_else(|| {
                Error::settings(format!(
                    "the method {method} needs backgrounds; add .backgrounds(Backgrounds::open(folder, split)?), or \
                     use Method::TwoColor or Method::Plain"
                ))
            })
        });
        let mut planner = Planner {
            digits: self.digits.0.clone(),
            backgrounds: backgrounds.transpose()?,
            mixture,
            palette: self.palette.clone(),
            noise: self.noise,
            alignment: None,
            seed: self.seed,
            shuffle: self.shuffle,
            epoch_len,
        };
        if let Some(probability) = self.aligned {
            let Planner { digits, backgrounds, mixture, palette, .. } = &planner;
            let alignment =
                Alignment::new(probability, planner.key(0), digits, backgrounds.as_ref(), mixture, palette)?;
            planner.alignment = Some(Arc::new(alignment));
        }
        Ok(planner)
    }

    fn renderer(&self, dtype: Dtype) -> Result<Renderer> {
        if let Some(Normalization { mean, std }) = self.normalization {
            ensure!(dtype == Dtype::F32, Settings, "bytes can't be normalised; write build::<f32>()");
            ensure!(
                mean.iter().all(|mean| (-1.0..=1.0).contains(mean))
                    && std.iter().all(|std| (1e-6..=1.0).contains(std)),
                Settings,
                "can't normalise with mean {mean:?} and std {std:?}; write both as fractions of full scale, with \
                 std above 0, such as [0.5; 3] and [0.25; 3]"
            );
        }
        let kernel = self.instruction_set.map_or(Ok(Kernel::best()), |set| {
            Kernel::new(set).ok_or_else(|| {
                Error::settings(format!("{set} can't run here; use one of {:?}", InstructionSet::available()))
            })
        })?;
        Ok(Renderer {
            kernel,
            dtype,
            layout: self.layout,
            normalization: self.normalization,
            digit_transform: self.digit_transform.clone(),
            picture_transform: self.picture_transform.clone(),
        })
    }

    fn steps(&self, epoch_len: usize) -> Result<Steps> {
        let Batching { batch_size, shard, .. } = self.batching;
        ensure!(
            (1..=MAX_BATCH_SIZE).contains(&batch_size),
            Settings,
            "the batch size is {batch_size}; write a number from 1 to {MAX_BATCH_SIZE}, such as 256"
        );
        shard.check()?;
        let steps = Steps::new(0..epoch_len, self.batching)?;
        ensure!(
            steps.count() > 0,
            Settings,
            "drop_last leaves no batch: {epoch_len} samples don't fill one of {batch_size} on each of {} ranks; use a \
             smaller batch, or turn drop_last off",
            shard.world_size()
        );
        Ok(steps)
    }
}

impl fmt::Debug for LoaderBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoaderBuilder")
            .field("digits", &self.digits)
            .field("backgrounds", &self.backgrounds)
            .field("methods", &self.weights)
            .field("noise", &self.noise)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}
