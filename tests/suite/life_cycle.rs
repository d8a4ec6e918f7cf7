//! Threads, buffers, early stops and panics.

use std::cell::RefCell;
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use mnist_overlay::{Batch, Epoch, Loader, LoaderBuilder};
use proptest::prelude::*;
use rayon::prelude::*;

use crate::common::*;

/// Counts the samples that are made.
fn counted(settings: LoaderBuilder) -> (LoaderBuilder, Arc<AtomicUsize>) {
    let count = Arc::<AtomicUsize>::default();
    let shared = count.clone();
    (settings.digit_transform("count", move |_, _| _ = shared.fetch_add(1, SeqCst)), count)
}

fn wait_for(count: &AtomicUsize, at_least: usize) {
    while count.load(SeqCst) < at_least {
        thread::yield_now();
    }
}

#[test]
fn a_thousand_drops_with_full_queues_leave_no_thread() {
    // A worker holds a share of the token until its thread ends.
    thread_local!(static HELD: RefCell<Option<Arc<()>>> = const { RefCell::new(None) });
    let token = Arc::new(());
    let weak = Arc::downgrade(&token);
    let (settings, made) =
        counted(clean(100).picture_transform("hold", move |_, _| HELD.set(weak.upgrade())));
    for round in 1..=1000 {
        let loader = settings.clone().workers(2).batch_size(2).prefetch(4).build::<u8>().unwrap();
        let batches = loader.epoch(0);
        wait_for(&made, 8 * round);
        assert!(Arc::strong_count(&token) > 1);
        if round % 2 == 0 {
            drop((loader, batches))
        } else {
            drop((batches, loader))
        }
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[test]
fn workers_stop_at_the_prefetch_depth() {
    let (settings, made) = counted(clean(1000).workers(2).batch_size(10).prefetch(5));
    let mut batches = settings.build::<u8>().unwrap().epoch(0);
    for taken in 0..3 {
        wait_for(&made, 50 + 10 * taken);
        thread::sleep(Duration::from_millis(20));
        assert_eq!(made.load(SeqCst), 50 + 10 * taken);
        batches.next();
    }
}

#[test]
fn dropping_an_epoch_stops_work_within_a_sample() {
    let gate = Arc::new(Barrier::new(2));
    let (worker_gate, calls) = (gate.clone(), AtomicUsize::new(0));
    let (settings, made) = counted(clean(5000).workers(1).picture_transform("gate", move |_, _| {
        if calls.fetch_add(1, SeqCst) == 0 {
            worker_gate.wait();
            worker_gate.wait();
        }
    }));
    let loader = settings.build::<u8>().unwrap();
    let batches = loader.epoch(0);
    gate.wait();
    drop(batches);
    gate.wait();
    drop(loader);
    assert_eq!(made.load(SeqCst), 1);
}

#[test]
fn a_workers_panic_reaches_the_consumer_and_the_epoch_never_ends_short() {
    for (workers, batch_size) in [(0, 10), (2, 10), (2, 600)] {
        let calls = AtomicUsize::new(0);
        let settings =
            clean(1200).workers(workers).batch_size(batch_size).digit_transform("panic", move |_, _| {
                assert!(calls.fetch_add(1, SeqCst) != 700, "from the transform");
            });
        let loader = settings.build::<u8>().unwrap();
        let mut batches = loader.epoch(0);
        let payload = catch_unwind(AssertUnwindSafe(|| batches.by_ref().for_each(drop))).unwrap_err();
        assert_eq!(payload.downcast_ref::<&str>(), Some(&"from the transform"));
        assert!(catch_unwind(AssertUnwindSafe(|| batches.next())).is_err());
        assert!(unbatch(loader.epoch(0)) == epoch(clean(1200), 0), "the loader itself goes on");
    }
}

#[test]
fn the_same_threads_serve_fifty_epochs() {
    let threads = Arc::new(Mutex::new(HashSet::new()));
    let seen = threads.clone();
    let settings = clean(600).workers(3).digit_transform("who", move |_, _| {
        seen.lock().unwrap().insert(thread::current().id());
    });
    let loader = settings.build::<u8>().unwrap();
    (0..50).flat_map(|number| loader.epoch(number)).for_each(drop);
    let threads = threads.lock().unwrap();
    assert!((1..=3).contains(&threads.len()) && !threads.contains(&thread::current().id()));
}

#[test]
fn kept_batches_neither_block_nor_change_and_outlive_their_loader() {
    let loader = varied(500).workers(2).batch_size(10).prefetch(2).build::<u8>().unwrap();
    let kept: Vec<_> = loader.epoch(0).collect();
    loader.epoch(1).for_each(drop);
    drop(loader);
    assert!(thread::spawn(|| unbatch(kept)).join().unwrap() == epoch(varied(500), 0));
}

#[test]
fn dropped_batches_are_reused_and_aligned() {
    let loader = clean(1000).batch_size(10).build::<f32>().unwrap();
    // Each kept allocation would take the place of a freed buffer, if one were freed.
    let (addresses, _kept): (HashSet<_>, Vec<_>) = loader
        .epoch(0)
        .map(|batch| batch.images().as_ptr().addr())
        .map(|address| (address, vec![1f32; 10 * VALUES + 16]))
        .unzip();
    assert!(addresses.len() == 1 && addresses.iter().all(|address| address % 64 == 0));
}

#[test]
fn several_epochs_run_at_once_on_one_worker_and_across_threads() {
    fn shareable<T: Send + Sync + 'static>() {}
    let _ = (shareable::<Loader>, shareable::<Batch<u8>>, shareable::<Epoch<f32>>);

    let loader = varied(300).workers(1).batch_size(8).build::<u8>().unwrap();
    let (_unread, elsewhere) = (loader.epoch(9), loader.epoch(2));
    let elsewhere = thread::spawn(|| unbatch(elsewhere));
    let (first, second): (Vec<_>, Vec<_>) = loader.epoch(0).zip(loader.epoch(1)).unzip();
    for (number, drawn) in (0..).zip([unbatch(first), unbatch(second), elsewhere.join().unwrap()]) {
        assert!(drawn == epoch(varied(300), number));
    }
}

#[test]
fn the_counters_tell_batches_and_waiting() {
    let slow =
        clean(40).batch_size(10).digit_transform("slow", |_, _| thread::sleep(Duration::from_millis(1)));
    let loader = slow.build::<u8>().unwrap();
    assert_eq!((loader.stats().batches, loader.stats().waited), (0, Duration::ZERO));
    loader.epoch(0).chain(loader.clone().epoch(1).take(1)).for_each(drop);
    assert_eq!(loader.stats().batches, 5);
    assert!(loader.stats().waited >= Duration::from_millis(50));

    // One worker has sent the first batch before it starts on the second.
    let (settings, made) = counted(clean(40).batch_size(10).workers(1).prefetch(2));
    let loader = settings.build::<u8>().unwrap();
    let mut batches = loader.epoch(0);
    wait_for(&made, 11);
    batches.next();
    assert_eq!((loader.stats().batches, loader.stats().waited), (1, Duration::ZERO));
}

#[test]
fn a_transform_that_uses_rayon_is_never_entered_from_within_itself() {
    thread_local!(static BUSY: RefCell<()> = const { RefCell::new(()) });
    let lock = Mutex::new(());
    let settings = clean(3000).workers(2).digit_transform("rayon", move |digit, _| {
        BUSY.with_borrow_mut(|()| {
            let _alone = lock.lock().unwrap();
            digit.par_chunks_mut(256).for_each(<[u8]>::reverse);
        });
    });
    let serial =
        clean(3000).digit_transform("rayon", |digit, _| digit.chunks_mut(256).for_each(<[u8]>::reverse));
    for batch_size in [16, 1500] {
        assert!(epoch(settings.clone().batch_size(batch_size), 0) == epoch(serial.clone(), 0));
    }
}

#[test]
fn small_batches_do_not_take_whole_buffers() {
    let loader = clean(1001).batch_size(100).build::<u8>().unwrap();
    let address = |batch: &Batch<u8>| batch.images().as_ptr().addr();
    let pooled = address(&loader.batch(0, 0).unwrap());
    let kept = [loader.sample(0, 5).unwrap(), loader.batch(0, 10).unwrap()];
    assert!(kept.iter().all(|small| address(small) != pooled));
    drop(kept);
    assert_eq!(address(&loader.batch(0, 1).unwrap()), pooled);
}

#[test]
fn skipped_batches_are_not_drawn() {
    type Use = fn(Epoch<u8>) -> usize;
    let uses: [(Use, usize); 5] = [
        (|mut batches| batches.nth(900).iter().count(), 1),
        (|batches| Vec::from_iter(batches.skip(997)).len(), 3),
        (|batches| Vec::from_iter(batches.step_by(100)).len(), 10),
        (|batches| batches.last().iter().count(), 1),
        (|batches| 1000 - batches.count(), 0),
    ];
    // Workers may have made four batches ahead at the start, and again where the stride changes.
    for (workers, spare) in [(0, 0), (2, 9)] {
        for (consume, wanted) in uses {
            let (settings, made) = counted(clean(10).epoch_len(10_000).batch_size(10).prefetch(4));
            assert_eq!(consume(settings.workers(workers).build().unwrap().epoch(0)), wanted);
            assert!((wanted..=wanted + spare).contains(&made.load(SeqCst).div_ceil(10)));
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_skips_give_the_batches_that_were_due(
        skips in prop::collection::vec(prop_oneof![0..3usize, 0..3usize, 0..20usize, Just(usize::MAX)], 1..20),
        workers in 0..3usize,
    ) {
        let loader = varied(200).batch_size(3).workers(workers).build::<u8>().unwrap();
        let (mut batches, mut steps) = (loader.epoch(0), 0..loader.batches_per_epoch());
        for skipped in skips {
            let expected = steps.nth(skipped).and_then(|step| loader.batch(0, step));
            prop_assert!(unbatch(batches.nth(skipped)) == unbatch(expected));
            prop_assert_eq!(batches.len(), steps.len());
        }
    }
}

#[test]
fn a_wait_with_a_limit_gives_up_and_loses_no_batch() {
    let gate = Arc::new(std::sync::RwLock::new(()));
    let (closed, in_workers) = (gate.write().unwrap(), gate.clone());
    let settings = clean(30).batch_size(10).edit_digit("gate", move |_, _| drop(in_workers.read()));
    let loader = settings.workers(2).build::<u8>().unwrap();
    let mut batches = loader.epoch(0);
    let was_ready = batches.wait(Duration::from_millis(5));
    drop(closed);
    assert!(!was_ready && loader.stats().waited >= Duration::from_millis(5));
    let waited_for = std::iter::from_fn(|| batches.wait(Duration::MAX).then(|| batches.next())?);
    assert!(unbatch(waited_for) == epoch(clean(30), 0));
}

#[test]
fn writing_to_a_batch_changes_no_other() {
    let settings = varied(60).batch_size(10).masks(true).workers(0);
    let loader = settings.clone().build::<u8>().unwrap();
    for mut batch in loader.epoch(0) {
        batch.bytes_mut().fill(7);
        batch.masks_mut().unwrap().fill(9);
        assert_eq!((batch.images(), batch.masks().unwrap()), (&[7; 30720][..], &[9; 10240][..]));
    }
    assert!(unbatch(loader.epoch(0)) == epoch(settings, 0));
}
