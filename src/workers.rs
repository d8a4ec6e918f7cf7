//! The worker threads, which take tasks from one queue, oldest first.
//!
//! They are plain threads and not a rayon pool. A rayon thread runs other tasks while it waits, so a
//! user's transform that used rayon would be entered again from within itself.

use std::sync::OnceLock;
use std::thread::{self, JoinHandle};
use std::{mem, process};

use crossbeam_channel::{Receiver, Select, Sender, unbounded};

use crate::error::{Error, Result};

type Task = Box<dyn FnOnce() + Send>;

/// Threads that last as long as a loader or one of its epochs does.
pub(crate) struct Workers {
    /// `None` only while dropping.
    tasks: Option<Sender<Task>>,
    threads: Vec<JoinHandle<()>>,
    process: u32,
    /// A fork copies memory but no threads, so a child process starts its own.
    after_fork: OnceLock<Result<Box<Workers>>>,
}

impl Workers {
    pub fn new(count: usize) -> Result<Self> {
        let (tasks, queue) = unbounded::<Task>();
        let mut workers = Self {
            tasks: Some(tasks),
            threads: Vec::new(),
            process: process::id(),
            after_fork: OnceLock::new(),
        };
        for number in 0..count {
            let queue = queue.clone();
            let serve = move || {
                while let Some(task) = sleep_for(&queue) {
                    task();
                }
            };
            let thread = thread::Builder::new().name(format!("overlay-{number}")).spawn(serve);
            workers.threads.push(thread.map_err(|error| {
                Error::settings(format!("can't start {count} workers ({error}); ask for fewer"))
            })?);
        }
        Ok(workers)
    }

    pub fn count(&self) -> usize {
        self.threads.len()
    }

    /// The queue of this process's workers. A task must not panic.
    pub fn queue(&self) -> Result<&Sender<Task>> {
        if self.process == process::id() {
            return Ok(self.tasks.as_ref().expect("the queue is open until the drop"));
        }
        let own = self.after_fork.get_or_init(|| Self::new(self.count()).map(Box::new));
        own.as_ref().map_err(Error::clone)?.queue()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        let (tasks, threads) = (self.tasks.take(), mem::take(&mut self.threads));
        if self.process != process::id() {
            // The threads are another process's, and one of them may have held the queue's lock.
            return mem::forget((tasks, threads));
        }
        // Closing the queue is what ends the threads.
        drop(tasks);
        for thread in threads {
            // Tasks catch their own panics, so there is nothing to report.
            let _ = thread.join();
        }
    }
}

/// `None` once the channel is closed. `recv` would first yield the core a few times, which on a busy
/// machine gives away whole time slices.
fn sleep_for<T>(receiver: &Receiver<T>) -> Option<T> {
    let mut select = Select::new();
    select.recv(receiver);
    select.select().recv(receiver).ok()
}
