//! Alignment, masks, epochs of any length, subsets and transforms.

use std::collections::{BTreeSet, HashSet};

use mnist_overlay::{Backgrounds, Layout, Loader, Method, Noise, Sample};
use rand::RngExt;

use crate::common::*;

#[test]
fn aligned_backgrounds_have_their_frequencies() {
    let palette = reference::palette();
    let class = |sample: &Sample| match sample.background_color {
        Some(color) => palette.iter().position(|&entry| entry == color).unwrap() as u32,
        None => sample.background_label.unwrap(),
    };
    for method in [Method::Inverse, Method::TwoColor] {
        for probability in [0.0, 0.1, 0.9, 0.99, 1.0] {
            let drawn = samples(clean(20_000).method(method).aligned(probability), 0);
            let mut counts = [[0; 10]; 10];
            for sample in &drawn {
                assert_eq!(sample.aligned, Some(class(sample) == sample.label));
                assert!(method != Method::TwoColor || sample.digit_color != sample.background_color);
                counts[sample.label as usize][class(sample) as usize] += 1;
            }
            for (label, class) in (0..100).map(|cell| (cell / 10, cell % 10)) {
                let share = if label == class { probability } else { (1.0 - probability) / 9.0 };
                assert_frequency(counts[label][class], 2000, share);
            }
        }
    }
}

#[test]
fn other_classes_are_uniform_whatever_their_sizes() {
    let uneven = backgrounds(200).subset((0..10).chain((10..200).step_by(10))).unwrap();
    let drawn = samples(clean(10_000).backgrounds(uneven).aligned(0.1), 0);
    for background in (0..200).step_by(10) {
        let count = drawn.iter().filter(|sample| sample.background == Some(background)).count();
        assert_frequency(count, 10_000, 0.1 / 20.0);
    }
}

#[test]
fn the_conflicting_set_is_fixed_and_only_grows_as_the_probability_falls() {
    let conflicting = |probability, seed, number| -> BTreeSet<_> {
        let drawn = samples(clean(1000).aligned(probability).seed(seed).epoch_len(2000), number);
        drawn.iter().filter(|sample| sample.aligned == Some(false)).map(|sample| sample.digit).collect()
    };
    assert_eq!(conflicting(0.9, 0, 0), conflicting(0.9, 0, 5));
    assert_ne!(conflicting(0.9, 0, 0), conflicting(0.9, 1, 0));
    let sets = [0.99, 0.9, 0.5, 0.1].map(|probability| conflicting(probability, 0, 0));
    assert!(sets.is_sorted_by(|a, b| a.is_subset(b) && a != b));
}

#[test]
fn alignment_that_cannot_be_met_is_refused() {
    let unlabelled = Backgrounds::from_bytes(background_pixels(10), Layout::Nchw, None).unwrap();
    let hundred =
        Backgrounds::from_bytes(background_pixels(100), Layout::Nchw, Some((0..100).collect())).unwrap();
    for (settings, reason) in [
        (varied(10), "plain has no background"),
        (clean(10).backgrounds(unlabelled), "have labels"),
        (clean(10).backgrounds(hundred), "only their classes 0 to 9"),
        (clean(10).backgrounds(backgrounds(9)), "no background has class 9"),
        (clean(10).method(Method::TwoColor).palette([[0; 3], [1; 3]]), "each of 10 classes"),
        (clean(1), "at least two classes"),
    ] {
        assert_refused(settings.aligned(0.9).build::<u8>(), &[reason]);
    }
}

#[test]
fn masks_show_the_transformed_digit_and_change_no_picture() {
    let flipped = varied(40).batch_size(16).digit_transform("flip", |digit, _| digit.reverse());
    assert_eq!(flipped.clone().build::<u8>().unwrap().batch(0, 0).unwrap().masks(), None);
    for batch in flipped.clone().masks(true).workers(2).build::<f32>().unwrap().epoch(0) {
        let mask = |sample: &Sample| digit_planes(40)[sample.digit].resized([32; 2]).values.into_iter().rev();
        assert!(batch.samples().iter().flat_map(mask).eq(batch.masks().unwrap().iter().copied()));
    }
    assert!(epoch(flipped.clone().masks(true), 0) == epoch(flipped, 0));
}

#[test]
fn a_long_epoch_goes_through_all_digits_evenly_with_fresh_draws() {
    let settings = clean(50).noise(Noise::gaussian(0.1));
    let drawn = epoch(settings.clone().epoch_len(175), 0);
    for visit in drawn.chunks(50) {
        assert_eq!(visit.iter().map(|(sample, _)| sample.digit).collect::<HashSet<_>>().len(), visit.len());
    }
    assert!(
        drawn.iter().map(|(sample, _)| (sample.digit, sample.background)).collect::<HashSet<_>>().len() > 150
    );
    assert_eq!(drawn.iter().map(|(_, image)| image).collect::<HashSet<_>>().len(), 175);
    assert!(drawn[..50] == epoch(settings.clone(), 0));

    let endless = settings.epoch_len(usize::MAX >> 16).build::<u8>().unwrap();
    assert_eq!(endless.sample(0, (usize::MAX >> 16) - 1).unwrap().len(), 1);
    assert!(unbatch(endless.epoch(0).take(1))[..175] == drawn);
}

#[test]
fn a_short_epoch_takes_another_subset_each_time_if_shuffled() {
    let mut counts = [0; 50];
    for sample in (0..500).flat_map(|number| samples(clean(50).epoch_len(10), number)) {
        counts[sample.digit] += 1;
    }
    counts.into_iter().for_each(|count| assert_frequency(count, 500, 0.2));
    assert!(samples(clean(50).epoch_len(10).shuffle(false), 3).iter().map(|sample| sample.digit).eq(0..10));
}

#[test]
fn subsets_keep_their_indices_labels_and_class_count() {
    let digits = digits(100).subset(20..60).unwrap().with_classes([3, 1]).unwrap().subset([7, 0]).unwrap();
    assert_eq!((digits.len(), digits.class_count()), (2, 10));
    let settings = Loader::builder(digits).backgrounds(backgrounds(30).with_classes([4]).unwrap());
    let drawn = samples(settings.shuffle(false).epoch_len(60), 0);
    assert_eq!([0, 1].map(|at| (drawn[at].digit, drawn[at].label)), [(53, 3), (21, 1)]);
    assert_eq!(
        drawn.iter().flat_map(|sample| sample.background).collect::<BTreeSet<_>>(),
        [4, 14, 24].into()
    );
}

#[test]
fn the_picture_transform_gets_planes_and_runs_before_the_noise() {
    let settings =
        clean(10).layout(Layout::Nhwc).noise(Noise::gaussian(0.01)).picture_transform("red", |picture, _| {
            picture.fill(50);
            picture[..1024].fill(200);
        });
    for (_, image) in epoch(settings, 0) {
        assert!(image.chunks(3).all(|pixel| pixel[0].abs_diff(200) < 12 && pixel[1].abs_diff(50) < 12));
        assert!(image.chunks(3).any(|pixel| pixel[0] != 200));
    }
}

#[test]
fn each_transform_has_its_own_pinned_generator_and_moves_no_other_draw() {
    let settings = clean(10)
        .method(Method::Plain)
        .shuffle(false)
        .epoch_len(20)
        .digit_transform("below", |digit, rng| digit[0] = rng.below(200) as u8)
        .picture_transform("unit", |picture, rng| picture[1] = (rng.unit() * 256.0) as u8);
    let stream = reference::Stream::new(digit_planes(10), Vec::new());
    for (sample, image) in epoch(settings, 6) {
        let word = |purpose| stream.words(6, sample.digit, sample.position as u64 / 10, purpose)[0];
        assert_eq!(
            image[..2],
            [reference::below(word(3), 200) as u8, (reference::unit(word(4)) * 256.0) as u8]
        );
    }
    let with_rand = varied(50).digit_transform("rand", |_, rng| assert!(rng.random_range(0..5) < 5));
    assert!(epoch(with_rand, 0) == epoch(varied(50), 0));
}
