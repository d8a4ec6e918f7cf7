//! Two experiments: what training on a mixture buys, and whether a model takes a shortcut.
//!
//!     cargo run --release --manifest-path examples/tch/Cargo.toml [-- FOLDER [TRAINING_BATCH...]]
//!
//! Without a folder that holds MNIST and CIFAR-10, it uses the demo sets. CIFAR batches that are
//! named replace the folder's training backgrounds.

mod model;

use std::error::Error;

use mnist_overlay::{Backgrounds, Digits, Loader, LoaderBuilder, Method, Noise, Split};
use model::Cnn;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const METHODS: [Method; 5] =
    [Method::Plain, Method::Inverse, Method::RandomColor, Method::TwoColor, Method::Difference];

fn main() -> Result {
    let ((train, classes), (test, _)) = (open(Split::Train)?, open(Split::Test)?);
    robustness(&train, &test, classes)?;
    shortcuts(&train, &test, classes)
}

fn open(split: Split) -> Result<(LoaderBuilder, usize)> {
    let (digits, backgrounds) = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => (Digits::demo(split), Backgrounds::demo(split)),
        [folder, batches @ ..] if split == Split::Train && !batches.is_empty() => {
            (Digits::open(folder, split)?, Backgrounds::from_files(batches)?)
        }
        [folder, ..] => (Digits::open(folder, split)?, Backgrounds::open(folder, split)?),
    };
    let classes = digits.class_count();
    Ok((Loader::builder(digits).backgrounds(backgrounds).batch_size(128), classes))
}

fn robustness(train: &LoaderBuilder, test: &LoaderBuilder, classes: usize) -> Result {
    println!("Test accuracy in %, without noise / at σ = 0.2\n");
    println!("| Trained on | {} |", METHODS.map(|method| method.to_string()).join(" | "));
    println!("|---|---|---|---|---|---|");
    let mixture = METHODS[..4].iter().map(|&method| (method, 1.0));
    let mixture = train.clone().mixture(mixture).noise(Noise::gaussian_range(0.0, 0.2));
    for (name, settings) in [("plain", train.clone().method(Method::Plain)), ("the mixture", mixture)] {
        let model = Cnn::train(&settings.build()?, classes)?;
        print!("| {name} |");
        for method in METHODS {
            let at = |sigma| test.clone().method(method).noise(Noise::gaussian(sigma)).build();
            print!(
                " {:.1} / {:.1} |",
                model.accuracy(&at(0.0)?, |_| true)?,
                model.accuracy(&at(0.2)?, |_| true)?
            );
        }
        println!();
    }
    Ok(())
}

fn shortcuts(train: &LoaderBuilder, test: &LoaderBuilder, classes: usize) -> Result {
    println!("\nTest accuracy in % at P = 0.1, on aligned / conflicting samples\n");
    println!("| Method | Trained at P = 0.1 | 0.9 | 0.99 |\n|---|---|---|---|");
    for method in [Method::TwoColor, Method::Inverse] {
        let test = test.clone().method(method).aligned(0.1).build()?;
        print!("| {method} |");
        for probability in [0.1, 0.9, 0.99] {
            let model = Cnn::train(&train.clone().method(method).aligned(probability).build()?, classes)?;
            let on = |aligned| model.accuracy(&test, |sample| sample.aligned == Some(aligned));
            print!(" {:.1} / {:.1} |", on(true)?, on(false)?);
        }
        println!();
    }
    Ok(())
}
