//! A loader in a forked child. It has a process to itself, so that no other test holds a lock at the fork.
#![cfg(target_os = "linux")]

use std::panic::{AssertUnwindSafe, catch_unwind};

use mnist_overlay::{Batch, Digits, Loader, Method, Split};

/// Runs `check` on the child's copy of `state`, and returns the parent's.
#[expect(unsafe_code)]
fn in_child<T>(state: T, check: impl FnOnce(T)) -> T {
    // SAFETY: The child only uses the loader, whose safety after a fork is under test, and never returns.
    unsafe {
        let (child, mut status) = (libc::fork(), -1);
        if child == 0 {
            // A hang ends as a failure.
            libc::alarm(60);
            libc::_exit(catch_unwind(AssertUnwindSafe(|| check(state))).is_err().into());
        }
        assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
    }
    state
}

fn pixels(batches: impl Iterator<Item = Batch<u8>>) -> Vec<Vec<u8>> {
    batches.map(|batch| batch.to_vec()).collect()
}

#[test]
fn a_child_gets_the_same_batches_and_can_drop_what_it_inherited() {
    let settings = Loader::builder(Digits::demo(Split::Test)).method(Method::TwoColor).workers(2);
    let loader = settings.batch_size(10).prefetch(9).build::<u8>().unwrap();
    let expected = pixels(loader.epoch(0));
    let mut state = (loader.epoch(0), loader);
    // The workers are busy at most of these forks.
    for done in 0..40 {
        state = in_child(state, |(started, loader)| {
            assert!(pixels(started) == expected[done..]);
            let loader = in_child(loader, |loader| assert!(pixels(loader.epoch(0)) == expected));
            assert!(pixels(loader.epoch(0)) == expected);
        });
        assert!(state.0.next().unwrap().images() == expected[done]);
        state = in_child(state, drop);
    }
}
