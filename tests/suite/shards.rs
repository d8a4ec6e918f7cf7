use std::collections::HashSet;

use mnist_overlay::{Batch, Epoch, Loader, LoaderBuilder, Method, Result, Shard};
use proptest::prelude::*;

use crate::common::*;

fn ranks(settings: &LoaderBuilder, world_size: usize) -> Result<Vec<Loader<u8>>> {
    (0..world_size).map(|rank| settings.clone().shard(Shard::new(rank, world_size)).build()).collect()
}

/// Whether every rank can have the same number of batches, none empty or over size.
fn can_be_dealt(len: usize, world_size: usize, batch_size: usize) -> bool {
    len.div_ceil(world_size * batch_size) * world_size <= len
}

/// Runs the ranks in lockstep, checks each step, and returns the batches in order of position.
fn lockstep(mut epochs: Vec<Epoch<u8>>, batch_size: usize) -> Vec<Batch<u8>> {
    let (steps, mut all) = (epochs[0].len(), Vec::new());
    for step in 0..steps {
        let batches: Vec<_> = epochs.iter_mut().map(|epoch| epoch.next().unwrap()).collect();
        let least = if step + 2 < steps { batch_size } else { 1 };
        assert!(batches.iter().all(|batch| (least..=batch_size).contains(&batch.len())));
        assert!(batches.iter().all(|batch| batch.checkpoint() == batches[0].checkpoint()));
        all.extend(batches);
    }
    assert!(epochs.iter_mut().all(|epoch| epoch.next().is_none()));
    all
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_ranks_together_give_the_epoch_in_equal_steps(
        len in 1..120usize, world_size in 1..9usize, batch_size in 1..12usize, drop_last: bool,
    ) {
        let stride = world_size * batch_size;
        let loaders = ranks(&varied(len).batch_size(batch_size).drop_last(drop_last), world_size);
        let is_possible = if drop_last { len >= stride } else { can_be_dealt(len, world_size, batch_size) };
        if !is_possible {
            assert_refused(loaders, &["drop_last"]);
            return Ok(());
        }
        let loaders = loaders.unwrap();
        for loader in &loaders {
            prop_assert_eq!(loader.samples_per_epoch(), loader.epoch(0).map(|batch| batch.len()).sum::<usize>());
        }
        let batches = lockstep(loaders.iter().map(|loader| loader.epoch(1)).collect(), batch_size);
        let kept = if drop_last { len / stride * stride } else { len };
        prop_assert!(unbatch(batches) == epoch(varied(len), 1)[..kept]);
    }

    #[test]
    fn a_run_resumes_under_another_world_size_and_batch_size(
        len in 8..120usize,
        before in (1..5usize, 2..9usize),
        (world_size, batch_size) in (1..7usize, 1..9usize),
        stop: prop::sample::Index,
    ) {
        let first = varied(len).shard(Shard::new(before.0 - 1, before.0)).batch_size(before.1).build::<f32>().unwrap();
        let checkpoint = first.batch(5, stop.index(first.batches_per_epoch())).unwrap().checkpoint();
        let Ok(loaders) = ranks(&varied(len).batch_size(batch_size), world_size) else { return Ok(()) };
        let epochs: Result<Vec<_>> = loaders.iter().map(|loader| loader.resume(&checkpoint)).collect();
        if can_be_dealt(len - checkpoint.position(), world_size, batch_size) {
            prop_assert!(unbatch(lockstep(epochs.unwrap(), batch_size)) == epoch(varied(len), 5)[checkpoint.position()..]);
        } else {
            assert_refused(epochs, &["drop_last"]);
        }
    }
}

#[test]
fn one_sample_over_is_spread_over_the_last_two_steps() {
    let sizes = |loader: &Loader<u8>| loader.epoch(0).map(|batch| batch.len()).collect::<Vec<_>>();
    let sizes: Vec<_> = ranks(&clean(4097).batch_size(1024), 4).unwrap().iter().map(sizes).collect();
    assert_eq!(sizes, [[513, 512], [512, 512], [512, 512], [512, 512]]);
}

#[test]
fn every_rank_sees_every_class_of_a_sorted_file() {
    let sorted =
        mnist_overlay::Digits::from_bytes(digit_pixels(1000), 28, (0..1000).map(|at| at / 100).collect());
    for loader in ranks(&Loader::builder(sorted.unwrap()).method(Method::Plain), 4).unwrap() {
        assert_eq!(
            loader.epoch(0).flat_map(|batch| batch.labels().to_vec()).collect::<HashSet<_>>().len(),
            10
        );
    }
}
