//! Single stages, on every instruction set that this CPU has.

use mnist_overlay::{Backgrounds, Digits, InstructionSet, Layout, Loader, Method, Noise};
use proptest::prelude::*;

use crate::common::{reference, *};

proptest! {
    #![proptest_config(seeded(40))]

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
