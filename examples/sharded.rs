//! Prints this rank's part of an epoch: a line for each sample, with its position, digit and digest.
//!
//!     cargo build --release --example sharded
//!     mpirun -n 3 target/release/examples/sharded | sort -n
//!
//! Under any launcher and any number of ranks, the sorted lines are those of a single process.

use mnist_overlay::{Backgrounds, Digits, Loader, Noise, Shard, Split};
use xxhash_rust::xxh3::xxh3_64;

fn main() -> mnist_overlay::Result<()> {
    let shard = Shard::from_env()?;
    // Few enough lines for one write to a pipe, so that the ranks' output isn't mixed within a line.
    let loader = Loader::builder(Digits::demo(Split::Test).subset(0..97)?)
        .backgrounds(Backgrounds::demo(Split::Test))
        .noise(Noise::gaussian(0.1))
        .batch_size(16)
        .shard(shard)
        .build::<u8>()?;

    let mut lines = String::new();
    for batch in loader.epoch(0) {
        for (sample, image) in batch.samples().iter().zip(batch.images().chunks(3 * 32 * 32)) {
            lines += &format!("{} {} {:016x}\n", sample.position, sample.digit, xxh3_64(image));
        }
    }
    print!("{lines}");
    eprintln!("rank {} of {}: {} steps", shard.rank(), shard.world_size(), loader.batches_per_epoch());
    Ok(())
}
