//! How much noise a sample gets.

use super::words::{Words, blocks, noise_seed, real_in};
use crate::error::Result;
use crate::kernel::{Ahead, Kernel};
use crate::random::{Key, Purpose, unit};
use crate::recipe::{Span, check_noise};

/// Gaussian noise: each value becomes `clamp(round(value + 255·σ·z), 0, 255)` with a fresh normal `z`.
///
/// σ is a standard deviation as a fraction of full scale, from 0 to 1, as in torchvision and
/// CIFAR-10-C. The distribution function of `z` is within 3e-4 of the normal's, its standard
/// deviation is within 0.02% of 1, and its tails reach 4.25. The default is no noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    pub(crate) sigma: Span,
    pub(crate) probability: f64,
}

impl Noise {
    /// The same σ for every sample.
    pub fn gaussian(sigma: f32) -> Self {
        Self::gaussian_range(sigma, sigma)
    }

    /// A σ drawn for each sample, uniformly from `low` to `high`.
    pub fn gaussian_range(low: f32, high: f32) -> Self {
        Self { sigma: [low, high].into(), probability: 1.0 }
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
        check_noise(self.sigma, self.probability)?;
        let blocks = blocks(Key { seed, epoch: 0, tag: 0 }, Purpose::OwnImage);
        let words = Words::of(&blocks);
        let sigma = draw(self.sigma, self.probability, words.sigma, words.is_noisy);
        Kernel::best().add_noise(noise_seed(&blocks), sigma, image, &mut Ahead::default());
        Ok(sigma)
    }
}

/// A sample's σ, which is 0 if it stays clean.
#[inline]
pub(super) fn draw(sigma: Span, probability: f64, sigma_word: u64, noisy_word: u64) -> f32 {
    if unit(noisy_word) < probability { real_in(sigma, sigma_word) } else { 0.0 }
}

impl Default for Noise {
    fn default() -> Self {
        Self::gaussian(0.0)
    }
}
