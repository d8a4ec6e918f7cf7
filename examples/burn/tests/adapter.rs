//! The adapter against a real backend, which the crate's own tests don't build.

use std::collections::BTreeSet;

use burn::data::dataloader::DataLoader;
use burn::data::dataloader::split::split_dataloader;
use burn::prelude::*;
use mnist_overlay::{BurnBatch, BurnLoader, Digits, Loader, LoaderBuilder, Method, Noise, Shard, Split};

fn settings() -> LoaderBuilder {
    Loader::builder(Digits::demo(Split::Test))
        .method(Method::TwoColor)
        .noise(Noise::gaussian(0.1))
        .batch_size(64)
}

fn training(settings: LoaderBuilder) -> BurnLoader {
    BurnLoader::training(settings.build().unwrap(), 0)
}

fn pixels(loader: &dyn DataLoader<BurnBatch>) -> Vec<f32> {
    loader
        .iter()
        .flat_map(|batch| batch.unwrap().images.to_data().as_slice::<f32>().unwrap().to_vec())
        .collect()
}

fn digits(loader: &dyn DataLoader<BurnBatch>) -> Vec<usize> {
    loader.iter().flat_map(|batch| batch.unwrap().samples().to_vec()).map(|sample| sample.digit).collect()
}

fn set(digits: Vec<usize>) -> BTreeSet<usize> {
    digits.into_iter().collect()
}

fn epoch(number: u64) -> Vec<f32> {
    settings().build::<f32>().unwrap().epoch(number).flat_map(|batch| batch.to_vec()).collect()
}

#[test]
fn training_goes_on_from_the_epochs_done_and_validation_repeats() {
    let training = BurnLoader::training(settings().build().unwrap(), 3);
    assert!(pixels(&training) == epoch(3) && pixels(&training) == epoch(4) && epoch(3) != epoch(4));
    let validation = BurnLoader::validation(settings().build().unwrap(), 7).to_device(&Device::flex());
    assert!(pixels(&*validation) == epoch(7) && pixels(&*validation) == epoch(7));
}

#[test]
fn each_copy_counts_its_own_epochs() {
    let original = training(settings());
    pixels(&original);
    let copy = original.to_device(&Device::flex());
    assert!(pixels(&*copy) == epoch(1) && pixels(&*copy) == epoch(2) && pixels(&original) == epoch(1));
}

#[test]
fn tensors_land_on_the_device_through_slices() {
    let device = Device::flex().autodiff();
    let batch = training(settings()).to_device(&device).slice(0, 10).iter().next().unwrap().unwrap();
    assert!(batch.images.device().is_autodiff());
    assert_eq!(batch.images.dims(), [10, 3, 32, 32]);
    let labels: Vec<_> = batch.samples().iter().map(|sample| i64::from(sample.label)).collect();
    assert_eq!(batch.labels.to_data().iter::<i64>().collect::<Vec<_>>(), labels);
}

#[test]
fn pixels_are_not_copied_and_a_changed_tensor_spoils_no_other() {
    let batch = settings().build::<f32>().unwrap().batch(0, 0).unwrap();
    let (address, values) = (batch.images().as_ptr(), batch.to_vec());
    let images = batch.into_burn(&Device::flex()).images;
    let doubled = (images.clone() * 2.0).into_data();
    let data = images.into_data();
    assert_eq!(data.as_slice::<f32>().unwrap().as_ptr(), address);
    assert!(data.as_slice::<f32>().unwrap() == values);
    assert!(doubled.iter::<f32>().eq(values.iter().map(|value| value * 2.0)));
}

#[test]
fn progress_is_exact() {
    for settings in [settings(), settings().drop_last(true), settings().shard(Shard::new(1, 3))] {
        let whole = training(settings);
        for loader in [whole.to_device(&Device::flex()), whole.slice(30, 300), whole.slice(5, 5)] {
            let (mut batches, mut done) = (loader.iter(), 0);
            while let Some(batch) = batches.next() {
                done += batch.unwrap().images.dims()[0];
                assert_eq!(batches.progress().items_processed, done);
            }
            assert_eq!((done, done), (loader.num_items(), batches.progress().items_total));
        }
    }
}

#[test]
fn slices_split_the_digits_for_good_and_reshuffle_within() {
    let whole = training(settings());
    let (first, second) = (whole.slice(0, 800), whole.slice(800, 1000));
    let (first_epoch, second_epoch) = (digits(&*second), digits(&*second));
    assert_ne!(first_epoch, second_epoch);
    let held_out = set(first_epoch);
    assert_eq!(held_out, set(second_epoch));
    assert_ne!(held_out, set((800..1000).collect()), "a file sorted by class would lose classes");
    let rest = set(digits(&*first));
    assert_eq!((rest.len(), held_out.len(), rest.union(&held_out).count()), (800, 200, 1000));
    assert!(set(digits(&*second.slice(50, 100))).is_subset(&held_out));
    assert_eq!(digits(&*training(settings().shuffle(false)).slice(997, 2000)), [997, 998, 999]);
}

#[test]
fn slices_of_shards_and_of_other_epoch_lengths_share_no_digit() {
    let ranks = [0, 1].map(|rank| training(settings().shard(Shard::new(rank, 2))));
    let parts = ranks.iter().flat_map(|rank| [rank.slice(0, 400), rank.slice(400, 500)]);
    assert_eq!(set(parts.flat_map(|part| digits(&*part)).collect()).len(), 1000);
    for len in [300, 2500] {
        let whole = training(settings().epoch_len(len));
        let (first, second) = (digits(&*whole.slice(0, 100)), digits(&*whole.slice(100, len)));
        assert_eq!((first.len(), second.len()), (100, len - 100));
        assert!(set(first).is_disjoint(&set(second)));
    }
}

#[test]
fn batches_map_to_a_type_of_the_user_and_only_whole_loaders_give_checkpoints() {
    let positions = training(settings()).map(|batch| batch.checkpoint()).map(|it| it.map(|it| it.position()));
    assert_eq!(positions.iter().next().unwrap().unwrap(), Some(64));
    assert_eq!(positions.slice(0, 100).iter().next().unwrap().unwrap(), None);
}

#[test]
#[should_panic(expected = "from the transform")]
fn a_panic_in_a_worker_does_not_end_the_epoch_quietly() {
    digits(&training(settings().digit_transform("panic", |_, _| panic!("from the transform"))));
}

#[test]
fn a_slice_keeps_its_digits_in_every_release() {
    assert_eq!(digits(&*training(settings()).slice(10, 16)), [245, 435, 77, 913, 772, 814]);
}

#[test]
fn burns_own_split_gives_every_device_the_same_number_of_steps() {
    for (devices, batch_size) in
        (2..12).chain([48, 64]).flat_map(|devices| [1, 7, 16, 83, 84, 167].map(|size| (devices, size)))
    {
        for drop_last in [false, true] {
            let whole = std::sync::Arc::new(training(settings().batch_size(batch_size).drop_last(drop_last)));
            let parts = split_dataloader(whole, &vec![Device::flex(); devices]);
            let steps: BTreeSet<_> = parts.iter().map(|part| part.iter().size_hint().0).collect();
            assert_eq!(steps.len(), 1, "{devices} devices, batch {batch_size}");
            let seen: Vec<_> = parts.iter().flat_map(|part| digits(&**part)).collect();
            assert_eq!(seen.len(), parts.iter().map(|part| part.num_items()).sum::<usize>());
            assert!(drop_last || set(seen).len() == 1000);
        }
    }
}

#[test]
fn tensors_follow_the_canvas() {
    let batch = settings().size([20, 30]).channels(1).build::<f32>().unwrap().batch(0, 0).unwrap();
    let (values, images) = (batch.to_vec(), batch.into_burn(&Device::flex()).images);
    assert_eq!(images.dims(), [64, 1, 20, 30]);
    assert!(images.into_data().as_slice::<f32>().unwrap() == values);
}
