//! Denoising pairs with masks. Noise moves no other draw, so a loader without it gives the clean twins.
//!
//!     cargo run --release --example denoising

use mnist_overlay::{Backgrounds, ContactSheet, Digits, Loader, Noise, Split};

fn main() -> mnist_overlay::Result<()> {
    let settings = Loader::builder(Digits::demo(Split::Train)).backgrounds(Backgrounds::demo(Split::Train));
    let settings = settings.batch_size(16).masks(true);
    let clean = settings.clone().build::<u8>()?;
    let noisy = settings.noise(Noise::gaussian(0.1)).build::<u8>()?;

    let (mut squared_error, mut values) = (0.0, 0.0);
    for (input, target) in noisy.epoch(0).zip(clean.epoch(0)) {
        assert_eq!(input.masks(), target.masks());
        let differences = input.images().iter().zip(target.images()).map(|(&a, &b)| f64::from(a.abs_diff(b)));
        squared_error += differences.map(|difference| difference * difference).sum::<f64>();
        values += input.images().len() as f64;
    }
    println!(
        "inputs differ from their targets by σ = {:.3}, after clamping",
        (squared_error / values).sqrt() / 255.0
    );

    ContactSheet::new(16, 2)
        .save([noisy, clean].iter().flat_map(|loader| loader.batch(0, 0)), "denoising.png")?;
    println!("wrote denoising.png");
    Ok(())
}
