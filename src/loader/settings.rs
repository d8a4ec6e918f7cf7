//! The builder's method for each key of the recipe.

use super::LoaderBuilder;
use crate::plan::Noise;
use crate::recipe::{Draw, Method, Palette, Recipe, Size, Span, Weights};

/// # The recipe
///
/// [The guide](crate::guide::recipes) has every key in one table, with its default and its range.
impl LoaderBuilder {
    /// Replaces the whole recipe, so call it before the settings that should override it.
    pub fn recipe(self, recipe: Recipe) -> Self {
        self.with(|old| *old = recipe)
    }

    fn with(mut self, change: impl FnOnce(&mut Recipe)) -> Self {
        change(&mut self.recipe);
        self
    }

    /// The seed of every draw. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        self.with(|recipe| recipe.seed = seed)
    }

    /// Whether each epoch has an order of its own, which is the default. No picture depends on it.
    pub fn shuffle(self, shuffle: bool) -> Self {
        self.with(|recipe| recipe.shuffle = Some(shuffle))
    }

    /// The samples in an epoch over all ranks, up to 2⁴⁸. The default is the number of digits.
    ///
    /// More goes through all digits evenly, with fresh draws on each visit. Fewer takes another
    /// subset in each epoch if shuffled, and otherwise the first ones.
    pub fn epoch_len(self, samples: usize) -> Self {
        self.with(|recipe| recipe.epoch_len = Some(samples))
    }

    /// Whether every epoch shows the pictures of epoch 0, as a dataset on disk would. Only the order changes.
    pub fn fixed(self, fixed: bool) -> Self {
        self.with(|recipe| recipe.fixed = fixed)
    }

    /// The draws that are made once for a whole epoch, so that epochs differ as sets under shift do.
    pub fn per_epoch(self, draws: impl IntoIterator<Item = Draw>) -> Self {
        self.with(|recipe| recipe.per_epoch = draws.into_iter().collect())
    }

    /// The new label for each of the source's classes. The class count follows it, and the names are dropped.
    pub fn label_map(self, labels: impl IntoIterator<Item = u32>) -> Self {
        self.with(|recipe| recipe.label_map = Some(labels.into_iter().collect()))
    }

    /// The probability that a digit's label becomes another class. The same digits are wrong in every epoch.
    pub fn label_noise(self, probability: f64) -> Self {
        self.with(|recipe| recipe.label_noise = probability)
    }

    /// The canvas, as one side or as `[height, width]`, each from 8 to 512. The default is 32.
    pub fn size(self, size: impl Into<Size>) -> Self {
        self.with(|recipe| recipe.size = size.into())
    }

    /// 3 for colour, which is the default, or 1 for grey.
    pub fn channels(self, channels: usize) -> Self {
        self.with(|recipe| recipe.channels = channels)
    }

    /// What the digit's longer side is resized to. The default is the canvas's shorter side.
    pub fn digit_size(self, side: usize) -> Self {
        self.with(|recipe| recipe.digit_size = Some(side))
    }

    /// Degrees that the digit's top leans to the right, up to 60 either way.
    pub fn shear(self, degrees: impl Into<Span>) -> Self {
        self.with(|recipe| recipe.shear = degrees.into())
    }

    /// Degrees that the digit is turned anticlockwise, such as `15` or `-30..=30`.
    pub fn rotate(self, degrees: impl Into<Span>) -> Self {
        self.with(|recipe| recipe.rotate = degrees.into())
    }

    /// The factor of the digit's size, from 0.1 to 10.
    pub fn scale(self, factor: impl Into<Span>) -> Self {
        self.with(|recipe| recipe.scale = factor.into())
    }

    /// Whole pixels that the digit moves, drawn apart for right and for down.
    pub fn shift(self, pixels: impl Into<Span>) -> Self {
        self.with(|recipe| recipe.shift = pixels.into())
    }

    /// Makes the digit full ink where it is above this level, and blank elsewhere. `None` turns it off.
    pub fn threshold(self, level: impl Into<Option<u8>>) -> Self {
        self.with(|recipe| recipe.threshold = level.into())
    }

    /// One method for every sample. The default is [`Method::Inverse`].
    pub fn method(self, method: Method) -> Self {
        self.mixture([(method, 1.0)])
    }

    /// A method drawn for each sample, in proportion to its weight. The order doesn't matter.
    pub fn mixture(self, weights: impl IntoIterator<Item = (Method, f64)>) -> Self {
        self.with(|recipe| recipe.method = Weights(weights.into_iter().collect()))
    }

    /// The RGB colours of `two-color`, `color-ink` and `color-paper`, all different. The default is
    /// Sasha Trubetskoy's 22 distinct colours.
    pub fn palette(self, colors: impl IntoIterator<Item = [u8; 3]>) -> Self {
        self.with(|recipe| recipe.palette = Palette(colors.into_iter().collect()))
    }

    /// With this probability a digit's background has the class, or the palette entry, of its label;
    /// otherwise it has one of the others. For ten classes 0.1 is unbiased, and 0.99 is a strong
    /// shortcut. The same digits conflict in every epoch. By default the draws are independent.
    pub fn aligned(self, probability: f64) -> Self {
        self.with(|recipe| recipe.aligned = Some(probability))
    }

    /// Whether [`aligned`](Self::aligned) is an exact share of each label's digits, instead of a draw
    /// for each digit. This is the one setting under which a subset changes pictures.
    pub fn quota(self, quota: bool) -> Self {
        self.with(|recipe| recipe.quota = quota)
    }

    /// The factor of each value's distance from its channel's mean, from 0 to 4.
    pub fn contrast(self, factor: impl Into<Span>) -> Self {
        self.with(|recipe| recipe.contrast = factor.into())
    }

    /// What is added to every value, as a fraction of full scale from −1 to 1.
    pub fn brightness(self, fraction: impl Into<Span>) -> Self {
        self.with(|recipe| recipe.brightness = fraction.into())
    }

    /// The σ of a Gaussian blur, in pixels up to 8.
    pub fn blur(self, sigma: impl Into<Span>) -> Self {
        self.with(|recipe| recipe.blur = sigma.into())
    }

    /// The σ of the Gaussian noise, as a fraction of full scale. The default is 0.
    pub fn sigma(self, sigma: impl Into<Span>) -> Self {
        self.with(|recipe| recipe.sigma = sigma.into())
    }

    /// The share of samples that get the Gaussian noise. The default is all.
    pub fn noise_probability(self, probability: f64) -> Self {
        self.with(|recipe| recipe.noise_probability = probability)
    }

    /// Sets [`sigma`](Self::sigma) and [`noise_probability`](Self::noise_probability) together.
    pub fn noise(self, noise: Noise) -> Self {
        self.sigma(noise.sigma).noise_probability(noise.probability)
    }

    /// The probability that a value becomes 0 or 255, which comes last of all.
    pub fn impulse(self, probability: impl Into<Span>) -> Self {
        self.with(|recipe| recipe.impulse = probability.into())
    }
}
