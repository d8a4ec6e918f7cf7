//! Streams a few epochs, prints the rate and a digest, and writes one batch as `quickstart.png`.
//!
//!     cargo run --release --example quickstart [FOLDER [train|test]]
//!
//! Without a folder that holds MNIST and CIFAR-10, it uses the built-in demo sets.

use std::time::Instant;

use mnist_overlay::{Backgrounds, ContactSheet, Digits, Loader, Method, Noise, Split};
use xxhash_rust::xxh3::Xxh3;

const EPOCHS: u64 = 10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let folder = arguments.next();
    let split = match arguments.next() {
        Some(name) if name == "test" => Split::Test,
        Some(name) if name != "train" => return Err("the split must be train or test".into()),
        _ => Split::Train,
    };
    let (digits, backgrounds) = match &folder {
        Some(folder) => (Digits::open(folder, split)?, Backgrounds::open(folder, split)?),
        None => (Digits::demo(split), Backgrounds::demo(split)),
    };
    let source = if folder.is_some() { "real" } else { "demo" };
    println!("{} {source} digits over {} backgrounds", digits.len(), backgrounds.len());

    let settings = Loader::builder(digits)
        .backgrounds(backgrounds)
        .mixture(Method::ALL[..5].iter().map(|&method| (method, 1.0)))
        .noise(Noise::gaussian_range(0.0, 0.1))
        .seed(42);

    let loader = settings.clone().build::<f32>()?;
    let start = Instant::now();
    let samples: usize = (0..EPOCHS).flat_map(|epoch| loader.epoch(epoch)).map(|batch| batch.len()).sum();
    let rate = samples as f64 / start.elapsed().as_secs_f64();
    println!(
        "{EPOCHS} epochs at {rate:.0} samples/s ({} workers, {})",
        loader.workers(),
        loader.instruction_set()
    );

    // The same pictures again, as bytes. The digest is the same on every machine.
    let loader = settings.batch_size(128).build::<u8>()?;
    let mut digest = Xxh3::new();
    loader.epoch(0).for_each(|batch| digest.update(batch.images()));
    println!("digest of epoch 0: {:016x}", digest.digest());

    ContactSheet::new(16, 2).save(loader.batch(0, 0), "quickstart.png")?;
    println!("wrote quickstart.png");
    Ok(())
}
