//! Small sources and helpers that the tests share.

#[cfg(feature = "cli")]
pub mod command;
pub mod files;
pub mod reference;
#[cfg(all(feature = "cli", unix))]
pub mod server;

use std::fmt::Debug;
use std::path::PathBuf;

use mnist_overlay::{Backgrounds, Digits, Element, Layout, Loader, LoaderBuilder, Method, Noise, Sample};
use proptest::test_runner::{Config, RngSeed};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const VALUES: usize = 3072;

pub fn random_bytes(len: usize, seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; len];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

pub fn labels(len: usize) -> Vec<u32> {
    (0..len as u32).map(|index| index % 10).collect()
}

pub fn digit_pixels(len: usize) -> Vec<u8> {
    random_bytes(len * 784, 1)
}

pub fn background_pixels(len: usize) -> Vec<u8> {
    random_bytes(len * VALUES, 2)
}

pub fn digits(len: usize) -> Digits {
    Digits::from_bytes(digit_pixels(len), 28, labels(len)).unwrap()
}

/// The digits of `digits(len)`, for the reference.
pub fn digit_planes(len: usize) -> Vec<reference::Plane> {
    digit_pixels(len)
        .chunks(784)
        .map(|values| reference::Plane { size: [28; 2], values: values.into() })
        .collect()
}

pub fn digits_of_32(len: usize) -> Digits {
    Digits::from_bytes(random_bytes(len * 1024, 1), 32, labels(len)).unwrap()
}

pub fn backgrounds(len: usize) -> Backgrounds {
    Backgrounds::from_bytes(background_pixels(len), Layout::Nchw, Some(labels(len))).unwrap()
}

/// `inverse` without noise, on the calling thread.
pub fn clean(len: usize) -> LoaderBuilder {
    Loader::builder(digits(len)).backgrounds(backgrounds(30)).workers(0)
}

/// The methods that stream version 1 began with. Pinned bytes depend on this list.
pub const FIRST_METHODS: [Method; 5] =
    [Method::Inverse, Method::RandomColor, Method::TwoColor, Method::Difference, Method::Plain];

/// Five methods, and noise on most samples.
pub fn varied(len: usize) -> LoaderBuilder {
    varied_over(digits(len))
}

pub fn varied_over(digits: Digits) -> LoaderBuilder {
    Loader::builder(digits)
        .backgrounds(backgrounds(30))
        .workers(0)
        .mixture(FIRST_METHODS.map(|method| (method, 1.0)))
        .noise(Noise::gaussian_range(0.05, 0.3).probability(0.8))
}

pub type Drawn<T = u8> = (Sample, Vec<T>);

pub fn unbatch<T: Element>(batches: impl IntoIterator<Item = mnist_overlay::Batch<T>>) -> Vec<Drawn<T>> {
    let mut drawn = Vec::new();
    for batch in batches {
        assert!(batch.labels().iter().eq(batch.samples().iter().map(|sample| &sample.label)));
        assert_eq!(batch.images().len(), batch.shape().iter().product::<usize>());
        drawn.extend(
            batch.samples().iter().copied().zip((0..).map_while(|at| batch.image(at)).map(<[T]>::to_vec)),
        );
    }
    drawn
}

pub fn epoch(settings: LoaderBuilder, epoch: u64) -> Vec<Drawn> {
    unbatch(settings.build().unwrap().epoch(epoch))
}

pub fn samples(settings: LoaderBuilder, epoch: u64) -> Vec<Sample> {
    settings.build::<u8>().unwrap().epoch(epoch).flat_map(|batch| batch.samples().to_vec()).collect()
}

/// Planes to pixels.
pub fn interleaved<T: Copy>(planes: &[T]) -> Vec<T> {
    planes.chunks(VALUES).flat_map(|image| (0..VALUES).map(|at| image[at % 3 * 1024 + at / 3])).collect()
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: mnist_overlay::Result<T>, phrases: &[&str]) {
    let message = result.unwrap_err().to_string();
    for phrase in phrases {
        assert!(message.contains(phrase), "{phrase:?} isn't in: {message}");
    }
}

/// Fails if `count` is over five standard deviations from its binomial mean.
#[track_caller]
pub fn assert_frequency(count: usize, trials: usize, probability: f64) {
    let (mean, variance) = (trials as f64 * probability, trials as f64 * probability * (1.0 - probability));
    assert!((count as f64 - mean).abs() <= 5.0 * variance.sqrt(), "{count} where {mean} was expected");
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn real_data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("MNIST_OVERLAY_DATA").expect("MNIST_OVERLAY_DATA names the folder"))
        .join(path)
}
