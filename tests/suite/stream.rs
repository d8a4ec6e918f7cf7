//! What a sample may depend on, and what it may not.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use mnist_overlay::{Backgrounds, Digits, Loader, LoaderBuilder, Method, Noise, Sample, Split};
use proptest::prelude::*;

use crate::common::*;

fn order(settings: LoaderBuilder, number: u64) -> Vec<usize> {
    samples(settings, number).iter().map(|sample| sample.digit).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn bytes_do_not_depend_on_workers_prefetch_or_batch_size(
        len in 1..1200usize,
        batch_size in prop_oneof![1..20usize, 250..1300usize],
        workers in 0..5usize,
        prefetch in prop::option::of(1..40usize),
        seed: u64,
    ) {
        let settings = varied(len).seed(seed).batch_size(batch_size).workers(workers);
        let loader = prefetch.into_iter().fold(settings, LoaderBuilder::prefetch).build::<u8>().unwrap();
        let mut batches = loader.epoch(2);
        let mut drawn = Vec::new();
        for left in (0..len.div_ceil(batch_size)).rev() {
            let batch = batches.next().unwrap();
            prop_assert_eq!(batches.len(), left);
            prop_assert_eq!(batch.len(), if left > 0 { batch_size } else { (len - 1) % batch_size + 1 });
            drawn.extend(unbatch([batch]));
        }
        prop_assert!(batches.next().is_none() && batches.next().is_none());
        prop_assert!(drawn == epoch(varied(len).seed(seed), 2));
    }

    #[test]
    fn an_epoch_shows_every_digit_once(len in 1..3000usize, seed: u64, number: u64) {
        let mut order = order(clean(len).seed(seed), number);
        order.sort_unstable();
        prop_assert!(order.into_iter().eq(0..len));
    }

    #[test]
    fn shuffling_or_a_subset_changes_no_picture(chosen in prop::collection::btree_set(0..50usize, 1..50), seed: u64) {
        let in_order = epoch(varied(50).seed(seed).shuffle(false), 1);
        let subset = Loader::builder(digits(50).subset(chosen.iter().rev().copied()).unwrap())
            .backgrounds(backgrounds(30))
            .mixture(FIRST_METHODS.iter().rev().map(|&method| (method, 2.0)))
            .noise(Noise::gaussian_range(0.05, 0.3).probability(0.8));
        let drawn = epoch(subset.seed(seed), 1);
        prop_assert_eq!(drawn.iter().map(|(sample, _)| sample.digit).collect::<BTreeSet<_>>(), chosen);
        prop_assert!(drawn.iter().all(|(sample, image)| *image == in_order[sample.digit].1));
    }

    #[test]
    fn other_noise_or_methods_keep_the_order_and_the_backgrounds(seed: u64, number: u64) {
        let settings = varied(60).seed(seed);
        let (base, twins) = (epoch(settings.clone(), number), epoch(settings.clone().noise(Noise::default()), number));
        let inverse = samples(settings.method(Method::Inverse), number);
        for (((sample, image), (twin, clean)), other) in base.iter().zip(&twins).zip(&inverse) {
            let mut quiet = *sample;
            quiet.sigma = 0.0;
            prop_assert_eq!((quiet, sample.sigma == 0.0), (*twin, image == clean));
            prop_assert_eq!((sample.digit, sample.sigma), (other.digit, other.sigma));
            prop_assert!(sample.background.is_none() || sample.background == other.background);
        }
    }

    #[test]
    fn any_sample_or_batch_can_be_had_directly(len in 1..100usize, batch_size in 1..30usize, number: u64) {
        let loader = varied(len).batch_size(batch_size).build::<u8>().unwrap();
        let streamed = unbatch(loader.epoch(number));
        prop_assert!(unbatch((0..).map_while(|position| loader.sample(number, position))) == streamed);
        prop_assert!(unbatch((0..).map_while(|step| loader.batch(number, step))) == streamed);
    }
}

#[test]
fn delays_in_the_workers_change_no_byte() {
    let delayed = varied(300).batch_size(7).picture_transform("delay", |_, rng| {
        if rng.below(20) == 0 {
            std::thread::sleep(Duration::from_millis(2));
        }
    });
    for workers in [0, 1, 3, 16] {
        assert!(
            epoch(delayed.clone().workers(workers).prefetch(32), 0) == epoch(varied(300), 0),
            "{workers} workers"
        );
    }
}

#[test]
fn seeds_and_epochs_each_give_other_orders_at_every_length() {
    for len in [2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 255, 256, 257, 1023, 1024, 1025] {
        let possible = (1..=len.min(8)).product::<usize>();
        let by_seed: HashSet<_> = (0..24).map(|seed| order(clean(len).seed(seed), 0)).collect();
        let by_epoch: HashSet<_> = (0..24).map(|number| order(clean(len), number)).collect();
        let least = if len > 8 { 24 } else { (possible / 2).clamp(2, 12) };
        assert!(by_seed.len() >= least && by_epoch.len() >= least, "length {len}");
    }
    assert!(
        epoch(varied(1).noise(Noise::gaussian(0.1)).seed(1), 0)
            != epoch(varied(1).noise(Noise::gaussian(0.1)), 0)
    );
}

#[test]
fn seeds_epochs_and_sources_share_no_draws() {
    let sigmas = |len, seed, number| {
        let drawn = samples(clean(len).noise(Noise::gaussian_range(0.0, 1.0)).seed(seed), number);
        drawn.into_iter().map(|sample| sample.sigma.to_bits())
    };
    let all: HashSet<_> = [(50, 0, 0), (50, 0, 1), (50, 1, 0), (51, 0, 0)]
        .into_iter()
        .flat_map(|(len, seed, number)| sigmas(len, seed, number))
        .collect();
    assert_eq!(all.len(), 201);
}

#[test]
fn each_sample_tells_exactly_what_was_drawn() {
    let (digits, backgrounds) = (digit_planes(200), background_pixels(30));
    for (position, (sample, image)) in epoch(varied(200).noise(Noise::default()), 0).into_iter().enumerate() {
        let Sample { digit, method, background, digit_color: ink, background_color: paper, .. } = sample;
        assert_eq!((sample.position, sample.label, sample.aligned), (position, digit as u32 % 10, None));
        assert_eq!(sample.background_label, background.map(|index| index as u32 % 10));
        assert_eq!(background.is_some(), method.needs_backgrounds());
        assert_eq!(ink.is_some(), matches!(method, Method::RandomColor | Method::TwoColor));
        assert_eq!(paper.is_some(), method == Method::TwoColor);
        let (mask, background) =
            (digits[digit].resized([32; 2]).values, &backgrounds[background.unwrap_or(0) * VALUES..]);
        assert!(
            image
                == reference::blend(
                    method,
                    &mask,
                    background,
                    ink.unwrap_or_default(),
                    paper.unwrap_or_default()
                )
        );
    }
}

#[test]
fn methods_backgrounds_and_palette_colours_have_their_frequencies() {
    let palette = [[1, 2, 3], [4, 5, 6], [7, 8, 9]];
    let settings =
        clean(100).mixture([(Method::TwoColor, 1.0), (Method::Inverse, 3.0), (Method::Plain, 0.0)]);
    let drawn = samples(settings.palette(palette).epoch_len(40_000), 0);
    let check = |is: &dyn Fn(&Sample) -> bool, share| {
        assert_frequency(drawn.iter().filter(|it| is(it)).count(), 40_000, share)
    };
    check(&|sample| sample.method == Method::Plain, 0.0);
    for background in 0..30 {
        check(&|sample| sample.background == Some(background), 0.75 / 30.0);
    }
    for (ink, paper) in palette.iter().flat_map(|&ink| palette.map(|paper| (Some(ink), Some(paper)))) {
        let share = if ink == paper { 0.0 } else { 0.25 / 6.0 };
        check(&|sample| (sample.digit_color, sample.background_color) == (ink, paper), share);
    }
}

#[test]
fn the_demo_sets_repeat_no_image_within_or_between_splits() {
    let (mut masks, mut pictures) = (HashSet::new(), HashSet::new());
    for split in [Split::Train, Split::Test] {
        let plain = Loader::builder(Digits::demo(split)).method(Method::Plain);
        masks.extend(epoch(plain, 0).into_iter().map(|(_, image)| image));
        let blank = Loader::builder(Digits::from_bytes(vec![0; 784], 28, vec![0]).unwrap());
        let settings = blank.backgrounds(Backgrounds::demo(split)).epoch_len(30_000);
        pictures.extend(epoch(settings, 0).into_iter().map(|(_, image)| image));
    }
    assert_eq!((masks.len(), pictures.len()), (7000, 2500));
}
