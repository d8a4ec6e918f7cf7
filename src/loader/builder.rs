//! Joins a recipe with its sources, transforms and delivery, and checks them all.

use std::fmt;
use std::sync::Arc;

use super::schedule::{Schedule, Workload};
use super::stream::Stream;
use super::{Loader, RawLoader};
use crate::element::{Dtype, Element, Layout, Untyped};
use crate::error::{Error, Result, ensure};
use crate::kernel::{InstructionSet, Kernel, Normalization};
use crate::order::{Batching, Shard, Steps};
use crate::plan::Planner;
use crate::random::SampleRng;
use crate::recipe::Recipe;
use crate::render::{DigitEdit, EditDigit, EditPicture, PictureEdit, Renderer, Transform};
use crate::source::{Backgrounds, Digits};

const MAX_BATCH_SIZE: usize = 1 << 20;

/// The settings of a [`Loader`]. Clone it to make loaders that differ in one of them.
#[derive(Clone)]
#[must_use = "settings do nothing until `build`"]
pub struct LoaderBuilder {
    pub(super) recipe: Recipe,
    digits: Digits,
    backgrounds: Option<Backgrounds>,
    digit_transform: Option<Transform<EditDigit>>,
    picture_transform: Option<Transform<EditPicture>>,
    batching: Batching,
    layout: Layout,
    /// The means, and the standard deviations.
    normalization: Option<[Vec<f32>; 2]>,
    masks: bool,
    workers: Option<usize>,
    prefetch: Option<usize>,
    instruction_set: Option<InstructionSet>,
}

/// # Sources and transforms
impl LoaderBuilder {
    pub(super) fn new(digits: Digits) -> Self {
        Self {
            recipe: Recipe::default(),
            digits,
            backgrounds: None,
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

    /// Other digits, as for a validation loader with the same settings.
    pub fn digits(self, digits: Digits) -> Self {
        Self { digits, ..self }
    }

    /// The pictures to draw on, chosen uniformly and with replacement.
    pub fn backgrounds(self, backgrounds: Backgrounds) -> Self {
        Self { backgrounds: Some(backgrounds), ..self }
    }

    /// Changes each digit after the warp and before the threshold, in the workers.
    ///
    /// The result must depend on the arguments alone. The name goes into checkpoints and exports,
    /// so change it when the function changes. A second call replaces the first.
    pub fn edit_digit(
        self,
        name: impl Into<String>,
        edit: impl Fn(DigitEdit, &mut SampleRng) + Send + Sync + 'static,
    ) -> Self {
        let apply: EditDigit = Arc::new(edit);
        Self { digit_transform: Some(Transform { name: name.into(), apply, needs_32: false }), ..self }
    }

    /// Changes each picture just after the blend, as [`edit_digit`](Self::edit_digit) does a digit.
    pub fn edit_picture(
        self,
        name: impl Into<String>,
        edit: impl Fn(PictureEdit, &mut SampleRng) + Send + Sync + 'static,
    ) -> Self {
        let apply: EditPicture = Arc::new(edit);
        Self { picture_transform: Some(Transform { name: name.into(), apply, needs_32: false }), ..self }
    }

    /// [`edit_digit`](Self::edit_digit) for a canvas of 32×32 alone, with the pixels as an array.
    pub fn digit_transform(
        self,
        name: impl Into<String>,
        transform: impl Fn(&mut [u8; 1024], &mut SampleRng) + Send + Sync + 'static,
    ) -> Self {
        let apply: EditDigit =
            Arc::new(move |digit, rng| transform(bytemuck::from_bytes_mut(digit.pixels), rng));
        Self { digit_transform: Some(Transform { name: name.into(), apply, needs_32: true }), ..self }
    }

    /// [`edit_picture`](Self::edit_picture) for a canvas of 32×32 alone, with the planes as an array.
    pub fn picture_transform(
        self,
        name: impl Into<String>,
        transform: impl Fn(&mut [u8; 3072], &mut SampleRng) + Send + Sync + 'static,
    ) -> Self {
        let apply: EditPicture =
            Arc::new(move |picture, rng| transform(bytemuck::from_bytes_mut(picture.planes), rng));
        Self { picture_transform: Some(Transform { name: name.into(), apply, needs_32: true }), ..self }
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

    /// Turns each `f32` value `x` in [0, 1] into `(x − mean) · (1 / std)`. Give one number for
    /// each channel, or one for all.
    pub fn normalize(self, mean: impl AsRef<[f32]>, std: impl AsRef<[f32]>) -> Self {
        Self { normalization: Some([mean.as_ref().into(), std.as_ref().into()]), ..self }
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
    /// about 4.5 MiB of `f32` (half that of `u8`) or 1.5 batches, within 64 MiB in all or two batches.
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

    /// [`build`](Self::build), for a program that learns the element type only when it runs.
    ///
    /// # Errors
    ///
    /// As for `build`.
    pub fn build_as(self, dtype: Dtype) -> Result<Loader<Untyped>> {
        self.build_raw(dtype).map(Loader::new)
    }

    fn build_raw(self, dtype: Dtype) -> Result<RawLoader> {
        let backgrounds = self.backgrounds.as_ref().map(|backgrounds| backgrounds.0.clone());
        let planner = Planner::new(self.recipe.clone(), self.digits.0.clone(), backgrounds)?;
        let (renderer, steps) = (self.renderer(&planner, dtype)?, self.steps(planner.epoch_len)?);
        let stream = Stream { planner, renderer, masks: self.masks };
        let workload = Workload {
            batch_size: steps.batch(0).len(),
            batches_per_epoch: steps.count(),
            sample_values: stream.renderer.canvas.values(),
            sample_bytes: stream.renderer.sample_bytes() + stream.mask_bytes(),
        };
        let schedule = Schedule::new(self.workers, self.prefetch, workload)?;
        Ok(RawLoader::new(stream, self.batching, steps, schedule))
    }

    fn renderer(&self, planner: &Planner, dtype: Dtype) -> Result<Renderer> {
        let (canvas, size) = (planner.canvas, planner.recipe.size);
        let fixed_size = [
            ("digit", self.digit_transform.as_ref().is_some_and(|it| it.needs_32)),
            ("picture", self.picture_transform.as_ref().is_some_and(|it| it.needs_32)),
        ];
        for (what, needs_32) in fixed_size {
            ensure!(
                !needs_32 || size == 32.into(),
                Settings,
                "{what}_transform takes 32×32 pixels, but size is {size}; use edit_{what}, which takes any"
            );
        }
        let normalization =
            self.normalization.as_ref().map(|[mean, std]| normalization(mean, std, canvas.channels, dtype));
        let kernel = self.instruction_set.map_or(Ok(Kernel::best()), |set| {
            Kernel::new(set).ok_or_else(|| {
                Error::settings(format!("{set} can't run here; use one of {:?}", InstructionSet::available()))
            })
        })?;
        Ok(Renderer {
            kernel,
            canvas,
            digit_size: planner.digit_size,
            threshold: planner.recipe.threshold,
            dtype,
            layout: self.layout,
            normalization: normalization.transpose()?,
            digit_transform: self.digit_transform.clone(),
            picture_transform: self.picture_transform.clone(),
        })
    }

    fn steps(&self, epoch_len: usize) -> Result<Steps> {
        let Batching { batch_size, shard, .. } = self.batching;
        ensure!(
            (1..=MAX_BATCH_SIZE).contains(&batch_size),
            Settings,
            "batch_size is {batch_size}; write a number from 1 to {MAX_BATCH_SIZE}, such as 256"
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

fn normalization(mean: &[f32], std: &[f32], channels: usize, dtype: Dtype) -> Result<Normalization> {
    ensure!(dtype == Dtype::F32, Settings, "bytes can't be normalised; ask for the dtype f32 (float32)");
    let for_each_channel = |values: &[f32]| match *values {
        [all] => Ok([all; 3]),
        [red, green, blue] if channels == 3 || [green, blue] == [red; 2] => Ok([red, green, blue]),
        _ => Err(Error::settings(format!(
            "can't normalise by {values:?} when channels is {channels}; write one number, or one for each channel"
        ))),
    };
    ensure!(
        mean.iter().all(|mean| (-1.0..=1.0).contains(mean))
            && std.iter().all(|std| (1e-6..=1.0).contains(std)),
        Settings,
        "can't normalise with mean {mean:?} and std {std:?}; write both as fractions of full scale, with std above \
         0, such as 0.5 and 0.25"
    );
    Ok(Normalization { mean: for_each_channel(mean)?, std: for_each_channel(std)? })
}

impl fmt::Debug for LoaderBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoaderBuilder")
            .field("digits", &self.digits)
            .field("backgrounds", &self.backgrounds)
            .field("recipe", &self.recipe)
            .finish_non_exhaustive()
    }
}
