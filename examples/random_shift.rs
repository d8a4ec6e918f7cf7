//! A transform of your own: each digit moves by up to four pixels each way before it is blended.
//! The setting `shift` does the same, faster and on any canvas.
//!
//!     cargo run --release --example random_shift

use mnist_overlay::{ContactSheet, Digits, Loader, Method, SampleRng, Split};

const REACH: usize = 4;

fn shift(digit: &mut [u8; 1024], rng: &mut SampleRng) {
    // Cuts a 32×32 window from the digit with a blank border around it.
    let mut padded = [[0; 32 + 2 * REACH]; 32 + 2 * REACH];
    for (padded, row) in padded[REACH..].iter_mut().zip(digit.chunks(32)) {
        padded[REACH..][..32].copy_from_slice(row);
    }
    let (left, top) = (rng.below(2 * REACH + 1), rng.below(2 * REACH + 1));
    for (padded, row) in padded[top..].iter().zip(digit.chunks_mut(32)) {
        row.copy_from_slice(&padded[left..][..32]);
    }
}

fn main() -> mnist_overlay::Result<()> {
    let loader = Loader::builder(Digits::demo(Split::Train))
        .method(Method::TwoColor)
        .digit_transform(format!("shift by up to {REACH}"), shift)
        .batch_size(64)
        .build()?;
    ContactSheet::new(16, 2).save(loader.batch(0, 0), "random_shift.png")?;
    println!("wrote random_shift.png");
    Ok(())
}
