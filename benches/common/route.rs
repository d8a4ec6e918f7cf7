//! Times a framework's route beside the bare iterator. Each example package includes this file.

use std::hint::black_box;
use std::time::{Duration, Instant};

use mnist_overlay::{Backgrounds, Digits, Layout, Loader, Noise};

const ROUNDS: usize = 9;

/// `route` takes one epoch of the loader to tensors, and returns the number of samples.
pub fn compare(name: &str, route: impl Fn(&Loader, u64) -> usize) {
    let pixels = |len: usize| (0..len).map(|at| (at % 251) as u8).collect();
    let settings = Loader::builder(Digits::from_bytes(pixels(60_000 * 784), 28, vec![0; 60_000]).unwrap())
        .backgrounds(Backgrounds::from_bytes(pixels(50_000 * 3072), Layout::Nchw, None).unwrap())
        .noise(Noise::gaussian(0.1))
        .workers(2);
    let bare = |loader: &Loader, epoch| loader.epoch(epoch).map(|batch| black_box(&batch).len()).sum();
    for batch_size in [16, 256, 2048, 8192] {
        let loader = settings.clone().batch_size(batch_size).build().unwrap();
        let rounds: Vec<_> = (0..ROUNDS).map(|_| [rate(&loader, &bare), rate(&loader, &route)]).collect();
        let [bare, routed] = [0, 1].map(|side| {
            let mut rates: Vec<f64> = rounds.iter().map(|round| round[side]).collect();
            rates.sort_by(f64::total_cmp);
            rates[ROUNDS / 2]
        });
        println!("| {name} | {batch_size} | {:.0}k | {:.0}% |", routed / 1e3, 100.0 * routed / bare);
    }
}

fn rate(loader: &Loader, run: &dyn Fn(&Loader, u64) -> usize) -> f64 {
    let start = Instant::now();
    let epochs = (0..).take_while(|_| start.elapsed() < Duration::from_millis(300));
    epochs.map(|epoch| run(loader, epoch)).sum::<usize>() as f64 / start.elapsed().as_secs_f64()
}
