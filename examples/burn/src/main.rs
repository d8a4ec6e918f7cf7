//! Trains with burn's trainer, stops, resumes, and checks that it saw the batches of an unbroken run.
//!
//!     cargo run --release --manifest-path examples/burn/Cargo.toml [-- FOLDER]
//!
//! Without a folder that holds MNIST, it uses the demo digits.

mod model;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, mpsc};

use burn::optim::AdamConfig;
use burn::prelude::*;
use burn::train::metric::{AccuracyMetric, LossMetric};
use burn::train::{InferenceStep, Learner, SupervisedTraining};
use mnist_overlay::{BurnLoader, Digits, Loader, Method, Noise, Split};
use model::Cnn;

const STOP_AFTER: usize = 2;
const EPOCHS: usize = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1);
    let digits =
        |split| folder.as_ref().map_or(Ok(Digits::demo(split)), |folder| Digits::open(folder, split));
    let loader = |digits| {
        Loader::builder(digits).method(Method::TwoColor).noise(Noise::gaussian(0.05)).batch_size(64).build()
    };
    let (train, test) = (digits(Split::Train)?, digits(Split::Test)?);
    let classes = train.class_count();
    let (train, test) = (loader(train)?, loader(test)?);

    let (device, artifacts) = (Device::flex().autodiff(), tempfile::tempdir()?);
    let (record, seen) = mpsc::channel();
    let run = |epochs_done: usize, epochs: usize| {
        let record = record.clone();
        let batches = BurnLoader::training(train.clone(), epochs_done as u64).map(move |batch| {
            record.send(digest(batch.images.to_data().as_slice().expect("f32"))).expect("main listens");
            batch
        });
        let validation = BurnLoader::validation(test.clone(), 0);
        let training = SupervisedTraining::new(&artifacts, Arc::new(batches), Arc::new(validation))
            .metrics((AccuracyMetric::new(), LossMetric::new()))
            .with_default_checkpointers()
            .num_epochs(epochs);
        let training = if epochs_done > 0 { training.checkpoint(epochs_done) } else { training };
        let result =
            training.launch(Learner::new(Cnn::new(classes, &device), AdamConfig::new().init(), 3e-3));
        result.error.map_or(Ok(result.model), Err)
    };
    run(0, STOP_AFTER)?;
    let model = run(STOP_AFTER, EPOCHS)?;

    let unbroken =
        (0..EPOCHS as u64).flat_map(|epoch| train.epoch(epoch)).map(|batch| digest(batch.images()));
    assert!(seen.try_iter().eq(unbroken), "the resumed run saw other batches");
    println!("stopped after epoch {STOP_AFTER}, and resumed to the batches of an unbroken run");

    let mut right = 0;
    for batch in test.epoch(0) {
        let output = InferenceStep::step(&model, batch.into_burn(&Device::flex()));
        right += output
            .output
            .argmax(1)
            .squeeze_dim::<1>(1)
            .equal(output.targets)
            .int()
            .sum()
            .into_scalar::<i64>();
    }
    println!("test accuracy {:.1}%", 100.0 * right as f64 / test.samples_per_epoch() as f64);
    Ok(())
}

fn digest(values: &[f32]) -> u64 {
    let mut hasher = DefaultHasher::new();
    values.iter().for_each(|value| value.to_bits().hash(&mut hasher));
    hasher.finish()
}
