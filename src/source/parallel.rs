//! Shares out work among threads that end with it, so that the process may fork afterwards.

use std::sync::Mutex;
use std::thread;

use crate::error::Result;

/// The outcomes in order, or the error of the first item that fails. Each thread has a `State` of its own.
pub fn map<Item: Send, State: Default, Outcome: Send>(
    items: Vec<Item>,
    most_threads: usize,
    work: impl Fn(&mut State, Item) -> Result<Outcome> + Sync,
) -> Result<Vec<Outcome>> {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(most_threads).min(items.len());
    let mut outcomes = Vec::from_iter(items.iter().map(|_| None));
    let queue = Mutex::new(items.into_iter().zip(&mut outcomes));
    let take = || queue.lock().expect("nothing panics under the lock").next();
    let run = || {
        let mut state = State::default();
        while let Some((item, outcome)) = take() {
            *outcome = Some(work(&mut state, item));
        }
    };
    thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        (1..threads)
            .for_each(|_| _ = thread::Builder::new().name("overlay-decode".into()).spawn_scoped(scope, run));
        run();
    });
    outcomes.into_iter().flatten().collect()
}
