//! The noise's quality: the inverse error function for all its inputs, and the loader's output.

use mnist_overlay::{Backgrounds, Digits, Layout, Loader, LoaderBuilder, Noise};
use statrs::function::erf::{erf, erf_inv};

use crate::common::*;

fn normal_cdf(z: f64) -> f64 {
    0.5 + 0.5 * erf(z / 2f64.sqrt())
}

/// Blank digits, so each picture is this grey before the noise.
fn flat(grey: u8, sigma: f32, len: usize) -> LoaderBuilder {
    Loader::builder(Digits::from_bytes(vec![0; len * 784], 28, labels(len)).unwrap())
        .backgrounds(Backgrounds::from_bytes(vec![grey; VALUES], Layout::Nchw, None).unwrap())
        .noise(Noise::gaussian(sigma))
        .shuffle(false)
}

fn shifts(settings: LoaderBuilder, number: u64) -> Vec<f64> {
    epoch(settings, number)
        .into_iter()
        .flat_map(|(_, image)| image)
        .map(|value| f64::from(value) - 128.0)
        .collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let len = values.len();
    values.sum::<f64>() / len as f64
}

/// The kernel's tests tie each instruction set to `reference::deviate`.
#[test]
fn the_deviates_match_an_independent_erfinv() {
    for sigma in [0.001, 0.004, 0.0157, 0.03, 0.063, 0.1, 0.1256, 0.25, 0.51, 1.0] {
        let z = |word| {
            let (magnitude, bits, _) = reference::deviate(word, sigma);
            (magnitude as f64 / f64::from(1 << bits) - 0.5) / (255.0 * f64::from(sigma))
        };
        let mut sorted: Vec<f64> = (0..32768).map(z).collect();
        sorted.sort_by(f64::total_cmp);
        let mut worst = 0f64;
        for (rank, &z) in sorted.iter().enumerate() {
            let exact = 2f64.sqrt() * erf_inv((rank as f64 + 0.5) / 32768.0);
            assert!(
                (z - exact).abs() < if exact < 3.0 { 0.004 } else { 0.1 },
                "σ = {sigma}: {z} for {exact}"
            );
            worst = worst.max((normal_cdf(z) - normal_cdf(exact)).abs() + 0.5 / 65536.0);
        }
        let spread = mean(sorted.iter().map(|z| z * z)).sqrt();
        println!(
            "σ = {sigma}: distribution within {worst:.1e}, spread {spread:.5}, tail {:.3}",
            sorted[32767]
        );
        assert!(worst < 3e-4 && (spread - 1.0).abs() < 2e-4 && sorted[32767] > 4.25);
    }
}

#[test]
fn mid_grey_follows_the_rounded_clamped_normal_without_bias() {
    for sigma in [0.002, 0.02, 0.1, 0.5, 1.0] {
        let mut counts = [0u64; 256];
        for batch in flat(128, sigma, 20_000).build::<u8>().unwrap().epoch(0) {
            batch.images().iter().for_each(|&value| counts[usize::from(value)] += 1);
        }
        let (total, levels) = ((20_000 * VALUES) as f64, 255.0 * f64::from(sigma));
        let (mut below, mut bias) = (0, 0.0);
        for (value, count) in counts[..255].iter().enumerate() {
            below += count;
            let error = below as f64 / total - normal_cdf((value as f64 + 0.5 - 128.0) / levels);
            assert!(error.abs() < 5e-4, "σ = {sigma}: off by {error} at {value}");
            bias -= error;
        }
        assert!(bias.abs() < 5.0 * levels.min(128.0) / total.sqrt(), "σ = {sigma}: bias {bias}");
        if sigma == 0.1 {
            assert!(
                counts[..=128 - 102].iter().sum::<u64>() > 0 && counts[128 + 102..].iter().sum::<u64>() > 0
            );
        }
    }
}

#[test]
fn sigma_is_a_fraction_of_full_scale_in_both_types() {
    let bytes = shifts(flat(128, 0.1, 2000), 0).into_iter().map(|shift| shift / 255.0).collect();
    let floats = flat(128, 0.1, 2000).build::<f32>().unwrap().epoch(0).flat_map(|batch| batch.to_vec());
    for shifts in [bytes, floats.map(|value| f64::from(value) - 128.0 / 255.0).collect::<Vec<_>>()] {
        assert!(mean(shifts.iter().copied()).abs() < 2e-4);
        assert!((mean(shifts.iter().map(|shift| shift * shift)).sqrt() / 0.1 - 1.0).abs() < 0.002);
    }
}

#[test]
fn black_and_white_saturate_instead_of_wrapping() {
    for grey in [0, 255] {
        let values: Vec<u8> =
            epoch(flat(grey, 0.1, 100), 0).into_iter().flat_map(|(_, image)| image).collect();
        assert!(values.iter().all(|value| value.abs_diff(grey) <= 109));
        assert_frequency(
            values.iter().filter(|&&value| value == grey).count(),
            values.len(),
            normal_cdf(0.5 / 25.5),
        );
    }
}

#[test]
fn pixels_channels_samples_epochs_and_seeds_are_uncorrelated() {
    let settings = flat(128, 0.1, 500);
    let base = shifts(settings.clone(), 0);
    let assert_unrelated = |other: &[f64], what: &str| {
        // Magnitudes too, since independent signs would hide a link between them.
        for measure in [|shift: f64| shift / 25.5, |shift: f64| (shift.abs() / 25.5 - 0.7979) / 0.6028] {
            let correlation = mean(base.iter().zip(other).map(|(&a, &b)| measure(a) * measure(b)));
            assert!(correlation.abs() < 5.0 / (other.len() as f64).sqrt(), "{what}: {correlation}");
        }
    };
    for lag in (1..=72).chain([128, 192, 1024, 2048, VALUES, 2 * VALUES]) {
        assert_unrelated(&base[lag..], &format!("lag {lag}"));
    }
    assert_unrelated(&shifts(settings.clone(), 1), "the next epoch");
    assert_unrelated(&shifts(settings.clone().seed(1), 0), "the next seed");
    assert_unrelated(&shifts(settings.epoch_len(1000), 0)[base.len()..], "the next visit");
}

#[test]
fn a_range_is_uniform_and_the_probability_holds() {
    let drawn = samples(clean(10_000).noise(Noise::gaussian_range(0.1, 0.3).probability(0.25)), 0);
    let count =
        |range: std::ops::Range<f32>| drawn.iter().filter(|sample| range.contains(&sample.sigma)).count();
    assert_eq!(count(0.0..f32::MIN_POSITIVE) + count(0.1..0.3), 10_000);
    for quarter in [0.1..0.15, 0.15..0.2, 0.2..0.25, 0.25..0.3] {
        assert_frequency(count(quarter), 10_000, 0.25 / 4.0);
    }
}
