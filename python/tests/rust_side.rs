//! The Rust half of the tests that compare the two languages.
//!
//!     rust_side RECIPE [CHECKPOINT]
//!
//! It takes one batch of floats, the first of epoch 3 or the one after the checkpoint. It prints that
//! batch's checkpoint on one line, and then its bytes.

use std::io::{Write, stdout};

use mnist_overlay::{Backgrounds, Digits, Loader, Split};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let loader = Loader::builder(Digits::demo(Split::Test))
        .backgrounds(Backgrounds::demo(Split::Test))
        .recipe(arguments.next().ok_or("give a recipe in TOML")?.parse()?)
        .batch_size(100)
        .build::<f32>()?;
    let mut batches = match arguments.next() {
        Some(checkpoint) => loader.resume(&checkpoint.parse()?)?,
        None => loader.epoch(3),
    };
    let batch = batches.next().ok_or("no batch is left")?;
    println!("{}", batch.checkpoint());
    Ok(stdout().write_all(batch.bytes())?)
}
