//! How much noise a sample gets.

use super::Words;
use crate::error::{Result, ensure};
use crate::kernel::{Kernel, Lookahead};
use crate::random::{Key, Purpose, unit};

/// Gaussian noise: each value becomes `clamp(round(value + 255·σ·z), 0, 255)` with a fresh normal `z`.
///
/// σ is a standard deviation as a fraction of full scale, from 0 to 1, as in torchvision and
/// CIFAR-10-C. The distribution function of `z` is within 3e-4 of the normal's, its standard
/// deviation is within 0.02% of 1, and its tails reach 4.25. The default is no noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    low: f32,
    high: f32,
    probability: f64,
}

impl Noise {
    /// The same σ for every sample.
    pub fn gaussian(sigma: f32) -> Self {
        Self::gaussian_range(sigma, sigma)
    }

    /// A σ drawn for each sample, uniformly from `low` to `high`.
    pub fn gaussian_range(low: f32, high: f32) -> Self {
        Self { low, high, probability: 1.0 }
    }

    /// Applies the noise to a sample with this probability, and otherwise leaves it clean.
    #[must_use]
    pub fn probability(self, probability: f64) -> Self {
        Self { probability, ..self }
    }

    /// Adds the loader's kind of noise to an image of your own, of any size and layout, and returns
    /// the σ that it drew. The same seed gives the same noise, so give each image its own.
    ///
    /// ```
    /// # use mnist_overlay::Noise;
    /// let mut image = vec![128u8; 28 * 28];
    /// Noise::gaussian(0.1).add_to(&mut image, 7)?;
    /// assert!(image.iter().any(|&value| value != 128));
    /// # Ok::<(), mnist_overlay::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If σ or the probability is out of range. The image is then unchanged.
    pub fn add_to(&self, image: &mut [u8], seed: u64) -> Result<f32> {
        self.check()?;
        let mut noise = [0; _];
        let words =
            Words::read(&mut Key { seed, epoch: 0, tag: 0 }.stream(Purpose::OwnImage, 0, 0), &mut noise);
        let sigma = self.draw(&words);
        Kernel::best().add_noise(&noise, sigma, image, Lookahead::default());
        Ok(sigma)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { low, high, probability } = *self;
        for sigma in [low, high] {
            ensure!(
                !(sigma > 1.0 && sigma <= 255.0),
                Settings,
                "σ = {sigma} is above 1: σ is a fraction of full scale, so for {sigma} grey levels write \
                 {sigma}/255 = {:.3}",
                sigma / 255.0
            );
            ensure!(
                (0.0..=1.0).contains(&sigma),
                Settings,
                "σ is {sigma}; write a fraction of full scale from 0 to 1, such as 0.1"
            );
        }
        ensure!(low <= high, Settings, "σ runs backwards from {low} to {high}; write the lower one first");
        ensure!(
            (0.0..=1.0).contains(&probability),
            Settings,
            "the noise probability is {probability}; write a number from 0 to 1, such as 0.5"
        );
        Ok(())
    }

    /// The sample's σ, which is 0 if it stays clean.
    pub(crate) fn draw(&self, words: &Words) -> f32 {
        let (low, high) = (f64::from(self.low), f64::from(self.high));
        let sigma = (low + (high - low) * unit(words.sigma)) as f32;
        if unit(words.is_noisy) < self.probability { sigma } else { 0.0 }
    }

    /// The setting as text, or `None` if no sample gets noise.
    pub(crate) fn describe(&self) -> Option<String> {
        let Self { low, high, probability } = *self;
        let sigma = if low == high { format!("{low}") } else { format!("{}..{high}", low.abs()) };
        (high > 0.0 && probability > 0.0).then(|| format!("sigma {sigma}, probability {probability}"))
    }
}

impl Default for Noise {
    fn default() -> Self {
        Self::gaussian(0.0)
    }
}
