//! Random recipes on random bytes: every instruction set that this CPU has, against the reference.

use mnist_overlay::{Backgrounds, Digits, InstructionSet, Layout, Loader, LoaderBuilder, Method, Recipe};
use proptest::prelude::*;
use proptest::sample::subsequence;
use serde_json::json;

use crate::common::reference::{Plane, Stream};
use crate::common::*;

/// The crate's own settings for the reference's.
fn settings(stream: &Stream, stored_as: Layout) -> LoaderBuilder {
    let Stream { digits, backgrounds, .. } = stream;
    let pixels = digits.iter().flat_map(|digit| digit.values.clone()).collect();
    let digits = Digits::from_array(pixels, digits[0].size, labels(digits.len())).unwrap();
    let stored = |planes: &[Plane; 3]| {
        let (len, is_planar) = (planes[0].values.len(), stored_as == Layout::Nchw);
        let value = |at: usize| {
            if is_planar { planes[at / len].values[at % len] } else { planes[at % 3].values[at / 3] }
        };
        ((0..3 * len).map(value).collect(), planes[0].size)
    };
    let mut backgrounds =
        Backgrounds::from_arrays(backgrounds.iter().map(stored), stored_as, Some(labels(backgrounds.len())))
            .unwrap();
    if let (Some(map), Some(_)) = (&stream.label_map, stream.aligned) {
        backgrounds = backgrounds.with_classes(0..=*map.iter().max().unwrap() as u32).unwrap();
    }
    let mut recipe = json!({
        "seed": stream.seed, "epoch_len": stream.epoch_len, "fixed": stream.fixed, "per_epoch": stream.per_epoch,
        "label_map": stream.label_map, "label_noise": stream.label_noise, "size": stream.size,
        "channels": stream.channels, "digit_size": stream.digit_size, "threshold": stream.threshold,
        "aligned": stream.aligned, "quota": stream.quota, "noise_probability": stream.noise_probability,
    });
    stream.ranges.iter().for_each(|(key, range)| recipe[key] = json!(range));
    // Through TOML and back, which must change nothing.
    let recipe: Recipe = serde_json::from_value::<Recipe>(recipe).unwrap().to_string().parse().unwrap();
    let mixture = Method::ALL.iter().copied().zip(stream.weights);
    Loader::builder(digits).backgrounds(backgrounds).recipe(recipe).mixture(mixture).masks(true).workers(0)
}

fn check(stream: &Stream, stored_as: Layout, epoch: u64) -> Result<(), TestCaseError> {
    let expected: Vec<_> = (0..stream.epoch_len).map(|position| stream.sample(epoch, position)).collect();
    for set in InstructionSet::available() {
        let batch =
            settings(stream, stored_as).instruction_set(set).build::<u8>().unwrap().batch(epoch, 0).unwrap();
        let masks = batch.masks().unwrap().chunks(stream.size[0] * stream.size[1]);
        for ((sample, found_mask), (digit, label, mask, picture)) in
            batch.samples().iter().zip(masks).zip(&expected)
        {
            prop_assert_eq!((sample.digit, sample.label as usize), (*digit, *label));
            prop_assert!(found_mask == mask, "the mask, on {set}: {sample:?}");
            prop_assert!(
                batch.image(sample.position).unwrap() == picture,
                "the picture, on {set}: {sample:?}"
            );
        }
    }
    Ok(())
}

fn sources(digits: usize, digit_size: [usize; 2], background_sizes: &[[usize; 2]]) -> Stream {
    let plane = |size: [usize; 2], seed| Plane { size, values: random_bytes(size[0] * size[1], seed as u64) };
    let picture = |(at, &size)| [1, 2, 3].map(|channel| plane(size, 10_000 * channel + at));
    Stream::new(
        (0..digits).map(|at| plane(digit_size, at)).collect(),
        background_sizes.iter().enumerate().map(picture).collect(),
    )
}

fn size(sides: std::ops::Range<usize>) -> impl Strategy<Value = [usize; 2]> {
    prop_oneof![1 => Just([28; 2]), 1 => Just([32; 2]), 3 => prop::array::uniform2(sides)]
}

/// Some of the stages, each over all that it accepts, at its ends or over a usual part.
fn ranges() -> impl Strategy<Value = Vec<(&'static str, [f32; 2])>> {
    let range = |key, [low, high]: [f32; 2], usual| {
        prop_oneof![1 => Just([low, high]), 1 => Just([low; 2]), 1 => Just([high; 2]), 4 => Just(usual)]
            .prop_map(move |range| (key, range))
    };
    let all = vec![
        range("shear", [-60.0, 60.0], [-20.0, 20.0]),
        range("rotate", [-360.0, 360.0], [-100.0, 30.0]),
        range("scale", [0.1, 10.0], [0.5, 1.5]),
        range("shift", [-512.0, 512.0], [-12.0, 9.0]),
        range("contrast", [0.0, 4.0], [0.5, 1.5]),
        range("brightness", [-1.0, 1.0], [-0.2, 0.2]),
        range("blur", [0.0, 8.0], [0.0, 1.5]),
        range("sigma", [0.0, 1.0], [0.0, 0.1]),
        range("impulse", [0.0, 1.0], [0.0, 0.2]),
    ];
    all.prop_flat_map(|all| subsequence(all, 0..=5))
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_pixels_are_the_references_on_any_canvas(
        (canvas, digit) in (size(8..80), size(1..70)),
        backgrounds in prop::collection::vec(size(1..120), 1..4),
        (fills, share) in (any::<bool>(), 0.0..1.0),
        (ranges, threshold) in (ranges(), prop::option::weighted(0.2, any::<u8>())),
        (is_grey, is_planar, seed) in any::<(bool, bool, u64)>(),
    ) {
        let shorter = canvas[0].min(canvas[1]);
        let stream = Stream {
            size: canvas, digit_size: if fills { shorter } else { 1 + (share * shorter as f64) as usize },
            channels: if is_grey { 1 } else { 3 }, weights: [1.0; 8], epoch_len: 8, ranges, threshold, seed,
            ..sources(3, digit, &backgrounds)
        };
        check(&stream, if is_planar { Layout::Nchw } else { Layout::Nhwc }, 0)?;
    }

    #[test]
    fn the_draws_are_the_references(
        len in prop_oneof![9 => 10..40usize, 1 => 1020..1030usize],
        (seed, epoch, fixed, quota) in any::<(u64, u64, bool, bool)>(),
        mut weights in prop::array::uniform8(0.1..3.0),
        aligned in prop::option::of(0.0..=1.0),
        label_map in prop::option::of(Just(vec![2, 0, 1, 1, 0, 2, 2, 0, 0, 1])),
        label_noise in prop_oneof![Just(0.0), 0.0..=1.0],
        mut per_epoch in subsequence(vec!["method", "background", "rotate", "shift", "blur", "sigma", "impulse"], 0..=7),
        ranges in ranges(),
    ) {
        weights[4] *= f64::from(aligned.is_none());
        per_epoch.retain(|&draw| !fixed && (draw != "background" || aligned.is_none()));
        let stream = Stream {
            size: [8; 2], digit_size: 8, epoch_len: 45, noise_probability: 0.7, quota: quota && aligned.is_some() && len < 40,
            seed, fixed, weights, aligned, label_map, label_noise, per_epoch, ranges,
            ..sources(len, [8; 2], &[[10; 2]; 30])
        };
        check(&stream, Layout::Nchw, epoch)?;
    }
}

#[test]
fn the_default_canvas_and_the_largest_are_the_references() {
    let noisy = vec![("sigma", [0.0, 0.3])];
    check(
        &Stream { weights: [1.0; 8], ranges: noisy, ..sources(40, [28; 2], &[[32; 2]; 5]) },
        Layout::Nchw,
        1,
    )
    .unwrap();
    for (scale, shift) in [(0.1, 0.0), (0.1, -512.0), (1.3, 100.0), (10.0, 512.0)] {
        let ranges =
            vec![("scale", [scale; 2]), ("shift", [shift; 2]), ("shear", [60.0; 2]), ("rotate", [15.0; 2])];
        check(
            &Stream { size: [512; 2], digit_size: 512, ranges, ..sources(1, [28; 2], &[[32, 33]]) },
            Layout::Nhwc,
            0,
        )
        .unwrap();
    }
}

#[test]
fn every_small_blur_is_the_reference_where_a_row_ends_anywhere_in_a_vector() {
    for (width, radius) in (8..=70).flat_map(|width| (1..=6u8).map(move |radius| (width, radius))) {
        let ranges = vec![("blur", [f32::from(radius) / 4.0; 2])];
        let stream = Stream { size: [8, width], digit_size: 8, ranges, ..sources(1, [8; 2], &[[8, width]]) };
        check(&stream, Layout::Nchw, 0).unwrap();
    }
}

#[test]
fn enlarging_by_the_usual_factors_is_the_reference() {
    for (side, background) in [(56, [14, 28]), (64, [32; 2]), (128, [32; 2]), (224, [28, 56])] {
        let stream = Stream { size: [side; 2], digit_size: side, ..sources(2, [28; 2], &[background]) };
        for layout in [Layout::Nchw, Layout::Nhwc] {
            check(&stream, layout, 0).unwrap();
        }
    }
}
