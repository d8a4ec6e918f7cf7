//! How often each thing is drawn, and what stays the same between epochs.

use std::collections::{BTreeMap, BTreeSet};

use mnist_overlay::{Backgrounds, Digits, Draw, Layout, Loader, LoaderBuilder, Method, Recipe, Sample};

use crate::common::*;

/// Tiny pictures, for when only the draws matter.
fn tiny(labels: Vec<u32>) -> LoaderBuilder {
    let digits = Digits::from_bytes(random_bytes(labels.len() * 64, 1), 8, labels).unwrap();
    Loader::builder(digits).size(8).method(Method::ColorInk).workers(0)
}

fn counts<K: Ord>(drawn: &[Sample], key: impl Fn(&Sample) -> K) -> BTreeMap<K, usize> {
    let mut counts = BTreeMap::new();
    drawn.iter().for_each(|sample| *counts.entry(key(sample)).or_default() += 1);
    counts
}

#[track_caller]
fn assert_uniform<K: Ord>(drawn: &[Sample], cells: usize, key: impl Fn(&Sample) -> K) {
    let counts = counts(drawn, key);
    assert_eq!(counts.len(), cells);
    counts.values().for_each(|&count| assert_frequency(count, drawn.len(), 1.0 / cells as f64));
}

fn all_stages() -> LoaderBuilder {
    let photos = Backgrounds::from_arrays([(random_bytes(4 * 3 * 11 * 11, 2), [11, 11])], Layout::Nhwc, None);
    tiny(labels(100))
        .backgrounds(photos.unwrap())
        .method(Method::White)
        .shear(0..=4)
        .rotate(0..=4)
        .scale(1..=5)
        .shift(0..=3)
        .contrast(0..=4)
        .brightness(0..=1)
        .blur(0..=1)
        .sigma(0..=1)
        .impulse(0..=1)
}

/// Which quarter of its range each of `all_stages`' draws fell in.
fn quarters(it: &Sample) -> [u32; 13] {
    let whole = [
        it.crop_x.unwrap(),
        it.crop_y.unwrap(),
        it.background.unwrap() as u32,
        it.shift_x as u32,
        it.shift_y as u32,
    ];
    let real = [
        it.shear,
        it.rotate,
        it.scale - 1.0,
        it.contrast,
        4.0 * it.brightness,
        4.0 * it.blur,
        4.0 * it.sigma,
        4.0 * it.impulse,
    ];
    [&whole[..], &real.map(|value| (value as u32).min(3))].concat().try_into().unwrap()
}

#[test]
fn strengths_and_crops_are_uniform_and_independent_in_every_pair() {
    let drawn = samples(all_stages().epoch_len(30_000), 0);
    for (a, b) in (0..13).flat_map(|a| (0..a).map(move |b| (a, b))) {
        assert_uniform(&drawn, 16, |sample| (quarters(sample)[a], quarters(sample)[b]));
    }
}

#[test]
fn an_epoch_shares_just_the_listed_draws_which_are_uniform_over_epochs() {
    use Draw::{Background, Blur, Brightness, Contrast, Impulse, Rotate, Scale, Shear, Shift, Sigma};
    let draws = [Background, Shift, Shift, Shear, Rotate, Scale, Contrast, Brightness, Blur, Sigma, Impulse];
    for (draw, place) in draws.into_iter().zip(2..) {
        let loader = all_stages().per_epoch([draw]).build::<u8>().unwrap();
        let drawn = loader.batch(5, 0).unwrap().samples().to_vec();
        for at in 0..13 {
            let is_shared = at >= 2 && draws[at - 2] == draw;
            assert_eq!(counts(&drawn, |sample| quarters(sample)[at]).len() == 1, is_shared, "{draw}");
        }
        let firsts: Vec<_> = (0..2000).map(|epoch| loader.sample(epoch, 0).unwrap().samples()[0]).collect();
        assert_uniform(&firsts, 4, |sample| quarters(sample)[place]);
    }
    let mixed = all_stages()
        .mixture(Method::ALL.iter().map(|&method| (method, 1.0)))
        .per_epoch([Draw::Method])
        .epoch_len(9);
    let epochs: Vec<_> = (0..400).map(|epoch| samples(mixed.clone(), epoch)).collect();
    assert!(epochs.iter().all(|drawn| counts(drawn, |sample| sample.method).len() == 1));
    assert_uniform(&Vec::from_iter(epochs.iter().map(|drawn| drawn[0])), 8, |sample| sample.method);
}

#[test]
fn impulses_have_their_probability_and_are_black_or_white_evenly() {
    let grey = Loader::builder(Digits::from_bytes(vec![128; 100 * 1024], 32, labels(100)).unwrap())
        .method(Method::Plain);
    for probability in [0.0005, 0.1, 1.0] {
        let values = grey.clone().impulse(probability).build::<u8>().unwrap().batch(0, 0).unwrap().to_vec();
        for (level, share) in [(0, probability / 2.0), (255, probability / 2.0), (128, 1.0 - probability)] {
            assert_frequency(values.iter().filter(|&&value| value == level).count(), values.len(), share);
        }
    }
}

#[test]
fn label_noise_is_uniform_over_the_other_classes_and_the_same_in_every_epoch() {
    let settings =
        tiny(labels(40_000)).label_map([0, 1, 2, 3, 0, 1, 2, 3, 0, 1]).label_noise(0.3).shuffle(false);
    let drawn = samples(settings.clone(), 0);
    for ((class, label), count) in counts(&drawn, |sample| (sample.source_label, sample.label)) {
        assert_frequency(count, 4000, if label == class % 4 { 0.7 } else { 0.1 });
    }
    let wrong = |settings, epoch| Vec::from_iter(samples(settings, epoch).iter().map(|sample| sample.label));
    assert!(
        wrong(settings.clone(), 0) == wrong(settings.clone(), 7)
            && wrong(settings.clone(), 0) != wrong(settings.seed(1), 0)
    );
}

#[test]
fn biased_mnist_has_exact_counts_and_keeps_each_digits_colour() {
    // MNIST's training classes, and one size whose product with 0.29 rounds down in floating point.
    let sizes = [5923, 6742, 5958, 6131, 5842, 5421, 5918, 6265, 5851, 100];
    let labels: Vec<u32> = (0..).zip(sizes).flat_map(|(label, size)| vec![label; size]).collect();
    for thousandths in [0, 100, 290, 990, 997, 1000] {
        let settings = tiny(labels.clone())
            .recipe(Recipe::preset("biased-mnist").unwrap())
            .size(8)
            .aligned(thousandths as f64 / 1000.0);
        let drawn = samples(settings.clone().shuffle(false), 0);
        let counts = counts(&drawn, |sample| (sample.label, sample.palette_entry.unwrap()));
        for (label, size) in (0..).zip(sizes) {
            let count = |entry| counts.get(&(label, entry)).copied().unwrap_or(0);
            let (aligned, others) = (size * thousandths / 1000, (0..10).filter(|&entry| entry != label));
            assert_eq!(count(label), aligned);
            assert!(
                others
                    .map(count)
                    .all(|count| [(size - aligned) / 9, (size - aligned).div_ceil(9)].contains(&count))
            );
        }
        let later = samples(settings.fixed(false), 3);
        assert!(later.iter().all(|sample| sample.palette_entry == drawn[sample.digit].palette_entry));
    }
}

#[test]
fn fixed_epochs_show_the_same_pictures_in_another_order_at_any_length() {
    for len in [20, 50, 100, 130] {
        let settings = varied(50)
            .rotate(0..=90)
            .epoch_len(len)
            .edit_digit("dot", |digit, rng| digit.pixels[rng.below(1024)] = 255);
        let pictures =
            |settings, number| Vec::from_iter(epoch(settings, number).into_iter().map(|(_, image)| image));
        let [first, later] = [0, 3].map(|number| pictures(settings.clone().fixed(true), number));
        assert!(first == pictures(settings, 0) && first != later);
        assert!(BTreeSet::from_iter(first) == BTreeSet::from_iter(later));
    }
}

#[test]
fn classes_that_the_digits_lack_are_refused_with_the_way_to_renumber_them() {
    let binary = clean(10).digits(digits(2000).with_classes([3, 8]).unwrap()).method(Method::ColorInk);
    for trap in [
        binary.clone().aligned(0.5),
        binary.clone().label_noise(0.1),
        binary.clone().method(Method::TwoColor).aligned(0.5).quota(true),
    ] {
        assert_refused(
            trap.build::<u8>(),
            &["among 10 classes", "only 2", "label_map = [0, 0, 0, 0, 0, 0, 0, 0, 1, 0]"],
        );
    }
    assert_refused(binary.clone().label_map([1; 10]).label_noise(0.1).build::<u8>(), &["one label"]);
    assert!(binary.clone().method(Method::TwoColor).aligned(0.5).build::<u8>().is_ok(), "as it was released");
    let unbiased = samples(binary.label_map((0..10).map(|class| u32::from(class == 8))).aligned(0.5), 0);
    assert_uniform(&unbiased, 4, |sample| (sample.label, sample.palette_entry));
}

#[test]
fn one_colour_methods_never_hide_the_digit() {
    for (method, hiding) in [(Method::ColorInk, [0; 3]), (Method::ColorPaper, [255; 3])] {
        let settings = tiny(labels(10)).method(method);
        let drawn = samples(settings.clone().epoch_len(20_000), 0);
        assert!(drawn.iter().all(|sample| sample.digit_color.or(sample.background_color) != Some(hiding)));
        assert_uniform(&drawn, 21, |sample| sample.palette_entry);
        assert_refused(settings.clone().palette([hiding]).build::<u8>(), &["hide every digit"]);
        let two_classes = settings.label_map((0..10).map(|class| class % 2)).aligned(0.5);
        assert_refused(two_classes.palette([[9; 3], hiding]).build::<u8>(), &["colour of class 1"]);
    }
}
