//! Every instruction set that this CPU has, against the reference.

use mnist_overlay::{Backgrounds, Digits, InstructionSet, Layout, Loader, Method, Noise};
use proptest::prelude::*;

use crate::common::{reference, *};

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_instruction_set_gives_the_reference_stream(
        len in prop_oneof![10..40usize, 1020..1030usize],
        (seed, number) in any::<(u64, u64)>(),
        sigma in prop_oneof![Just([0.0, 1.0]), Just([1.0, 1.0]), Just([0.0, 0.004]), (0f32..0.3).prop_map(|it| [it; 2])],
        mut weights in prop::array::uniform5(0.1..3.0),
        aligned in prop::option::of(0.0..=1.0),
    ) {
        weights[4] *= f64::from(aligned.is_none());
        let mut settings = clean(len)
            .mixture(Method::ALL.iter().copied().zip(weights))
            .noise(Noise::gaussian_range(sigma[0], sigma[1]).probability(0.7))
            .seed(seed)
            .epoch_len(50);
        if let Some(probability) = aligned {
            settings = settings.aligned(probability);
        }
        let (digits, backgrounds) = (digit_pixels(len), background_pixels(30));
        let stream = reference::Stream { digits, backgrounds, weights, sigma, noise_probability: 0.7, aligned, seed };
        let expected: Vec<_> = (0..50).map(|position| stream.sample(number, position)).collect();
        for set in InstructionSet::available() {
            let found = epoch(settings.clone().instruction_set(set), number);
            prop_assert!(found.into_iter().map(|(sample, image)| (sample.digit, image)).eq(expected.clone()), "{set}");
        }
    }

    #[test]
    fn a_callers_own_image_of_any_size_gets_the_reference_noise(len in 0..700usize, seed: u64, sigma in 0f32..=1.0) {
        let (mut found, mut expected) = (random_bytes(len, 3), random_bytes(len, 3));
        prop_assert_eq!(Noise::gaussian(sigma).add_to(&mut found, seed).unwrap(), sigma);
        reference::add_noise(&mut expected, &reference::words([seed, 0, 0, 5]), sigma);
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn a_forced_instruction_set_is_the_one_that_runs() {
    let sets = InstructionSet::available();
    println!("instruction sets: {sets:?}");
    assert_eq!(clean(1).build::<u8>().unwrap().instruction_set(), sets[0]);
    for set in sets {
        assert_eq!(clean(1).instruction_set(set).build::<u8>().unwrap().instruction_set(), set);
    }
}

#[test]
fn the_blend_is_exact_for_every_mask_ink_and_paper() {
    // Digit `m` is flat, and each channel of the background has every value.
    let flat: Vec<u8> = (0..=255).flat_map(|m| [m; 1024]).collect();
    let ramp: Vec<u8> = (0..VALUES).map(|at| at as u8).collect();
    let settings = Loader::builder(Digits::from_bytes(flat, 32, labels(256)).unwrap())
        .backgrounds(Backgrounds::from_bytes(ramp.clone(), Layout::Nchw, None).unwrap())
        .workers(0);
    let table: Vec<u8> =
        (0..1 << 24).map(|at| reference::mix((at >> 16) as u8, (at >> 8) as u8, at as u8)).collect();

    for set in InstructionSet::available() {
        for method in [Method::Inverse, Method::TwoColor, Method::Difference, Method::Plain] {
            for (sample, image) in epoch(settings.clone().method(method).instruction_set(set), 0) {
                let [ink, paper] =
                    [sample.digit_color, sample.background_color].map(Option::unwrap_or_default);
                assert!(
                    image == reference::blend(method, &[sample.digit as u8; 1024], &ramp, ink, paper),
                    "{set}"
                );
            }
        }
        // The ink is drawn, so epochs go on until every pair of mask and ink has come up.
        let loader = settings.clone().method(Method::RandomColor).instruction_set(set).build::<u8>().unwrap();
        let mut seen = vec![false; 1 << 16];
        for batch in (0..).map(|number| loader.batch(number, 0).unwrap()) {
            for (sample, image) in batch.samples().iter().zip(batch.images().chunks(VALUES)) {
                for (ink, plane) in sample.digit_color.unwrap().into_iter().zip(image.chunks(1024)) {
                    let pair = sample.digit << 8 | usize::from(ink);
                    assert!(plane[..256] == table[pair << 8..][..256], "{set}");
                    seen[pair] = true;
                }
            }
            if !seen.contains(&false) {
                break;
            }
        }
    }
}

#[test]
fn every_type_and_layout_shows_the_same_picture() {
    let (mean, std) = ([0.4, 0.5, 0.6], [0.2, 0.25, 0.3]);
    let bytes: Vec<u8> = epoch(varied(20), 0).into_iter().flat_map(|(_, image)| image).collect();
    let floats: Vec<f32> = bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect();
    let normalize = |(at, x): (usize, &f32)| (x - mean[at / 1024 % 3]) * (1.0 / std[at / 1024 % 3]);
    let normalized: Vec<f32> = floats.iter().enumerate().map(normalize).collect();
    assert!((0..=255).all(|byte| bytes.contains(&byte)));

    for set in InstructionSet::available() {
        let (nchw, nhwc) =
            (varied(20).instruction_set(set), varied(20).instruction_set(set).layout(Layout::Nhwc));
        let first =
            |settings: mnist_overlay::LoaderBuilder| settings.build::<f32>().unwrap().batch(0, 0).unwrap();
        assert_eq!(
            (first(nchw.clone()).shape(), first(nhwc.clone()).shape()),
            ([20, 3, 32, 32], [20, 32, 32, 3])
        );
        assert!(
            nhwc.clone().build::<u8>().unwrap().batch(0, 0).unwrap().images() == interleaved(&bytes),
            "{set}"
        );
        assert!(first(nchw.clone()).images() == floats, "{set}");
        assert!(first(nhwc.clone()).to_vec() == interleaved(&floats), "{set}");
        assert!(first(nchw.normalize(mean, std)).images() == normalized, "{set}");
        assert!(first(nhwc.normalize(mean, std)).images() == interleaved(&normalized), "{set}");
    }
}
