//! Latency, processor time and memory. The last two are read from Linux's `/proc`.

use std::fs;
use std::hint::black_box;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use mnist_overlay::Loader;

use crate::common::{BATCH, DIGITS, WORKERS, data, main_case};
use crate::median;

pub const MEMORY_FLAG: &str = "--own-memory";

pub fn print(wanted: &dyn Fn(&str) -> bool) {
    let folder = data(1);
    let loader = main_case(&folder).build::<f32>().unwrap();
    loader.epoch(0).for_each(drop);
    let checkpoint = loader.batch(0, 100).unwrap().checkpoint();

    println!("\n| Cost | Median |\n|---|--:|");
    let row = |name: &str, unit: &str, measure: &dyn Fn() -> f64| {
        if wanted(name) {
            println!("| {name} | {:.2} {unit} |", measure());
        }
    };
    row("Open the files and get the first batch", "ms", &|| {
        1e3 * latency(|_| main_case(&folder).build::<f32>().unwrap().epoch(0).next())
    });
    row("First batch of an epoch", "ms", &|| 1e3 * latency(|run| first_of(loader.epoch(run))));
    row("First batch after a resume", "ms", &|| {
        1e3 * latency(|_| first_of(loader.resume(&checkpoint).unwrap()))
    });
    row("Open and take a first checkpoint, which hashes the data", "ms", &|| {
        1e3 * latency(|_| main_case(&folder).build::<f32>().unwrap().sample(0, 0).unwrap().checkpoint())
    });
    row("One sample by position", "µs", &|| {
        let thousand = |run| (0..1000).for_each(|at| drop(black_box(loader.sample(run, at * 7919 % DIGITS))));
        1e3 * latency(thousand)
    });
    if cfg!(target_os = "linux") {
        row("Processor time at 150,000 samples/s", "cores", &|| cores(|| consume_paced(&loader)));
        row("Processor time while the consumer pauses", "cores", &|| {
            let _waiting = loader.epoch(0);
            sleep(Duration::from_millis(50));
            cores(|| sleep(Duration::from_millis(300)))
        });
        row("Private memory beyond the batches", "MB", &|| memory(1));
        row("Private memory with ten times the data", "MB", &|| memory(10));
    }
}

/// Keeps the iterator too, so that dropping it isn't timed.
fn first_of<I: Iterator>(mut batches: I) -> (Option<I::Item>, I) {
    (batches.next(), batches)
}

fn latency<T>(run: impl Fn(u64) -> T) -> f64 {
    let once = |number| {
        sleep(Duration::from_millis(5));
        let start = Instant::now();
        let _kept = black_box(run(number));
        start.elapsed().as_secs_f64()
    };
    median((0..51).map(once).collect())
}

fn consume_paced(loader: &Loader) {
    let start = Instant::now();
    for (step, batch) in loader.epoch(0).enumerate() {
        black_box(&batch);
        sleep(Duration::from_secs_f64(((step + 1) * BATCH) as f64 / 150e3).saturating_sub(start.elapsed()));
    }
}

/// How many cores all threads keep busy during `work`.
fn cores(work: impl Fn()) -> f64 {
    let busy = || -> f64 {
        let threads = fs::read_dir("/proc/self/task").unwrap();
        let times =
            threads.map(|thread| fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
        times.map(|line| line.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9).sum()
    };
    let once = |_| {
        let (before, start) = (busy(), Instant::now());
        work();
        (busy() - before) / start.elapsed().as_secs_f64()
    };
    median((0..7).map(once).collect())
}

/// Measured in a fresh process, whose allocator holds nothing from the other cases.
fn memory(scale: usize) -> f64 {
    data(scale);
    let output =
        Command::new(std::env::current_exe().unwrap()).args([MEMORY_FLAG, &scale.to_string()]).output();
    String::from_utf8(output.unwrap().stdout).unwrap().trim().parse().unwrap()
}

/// The whole process's anonymous memory, less the pixels of the batches ahead and the one held.
pub fn print_own_memory(scale: usize) {
    let loader = main_case(&data(scale)).build::<f32>().unwrap();
    loader.epoch(0).for_each(drop);
    let _in_flight = first_of(loader.epoch(1));
    sleep(Duration::from_millis(50));
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    let bytes = line.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0;
    println!("{}", (bytes - ((3 * WORKERS / 2 + 1) * BATCH * 3072 * 4) as f64) / 1e6);
}
