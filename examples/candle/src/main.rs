//! A short training loop in candle.
//!
//!     cargo run --release --manifest-path examples/candle/Cargo.toml [-- FOLDER]
//!
//! Without a folder that holds MNIST, it uses the demo digits.

use candle_core::{DType, Device, Module, Tensor};
use candle_nn::{AdamW, Conv2dConfig, Optimizer, VarBuilder, VarMap, conv2d, linear, loss, seq};
use mnist_overlay::{Digits, Loader, Method, Noise, Split};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let digits = match std::env::args_os().nth(1) {
        Some(folder) => Digits::open(folder, Split::Train)?,
        None => Digits::demo(Split::Train),
    };
    let classes = digits.class_count();
    let loader = Loader::builder(digits)
        .method(Method::TwoColor)
        .noise(Noise::gaussian(0.05))
        .normalize([0.5; 3], [0.3; 3])
        .batch_size(64)
        .build::<f32>()?;

    let (device, variables) = (Device::Cpu, VarMap::new());
    let weights = VarBuilder::from_varmap(&variables, DType::F32, &device);
    let model = seq()
        .add(conv2d(3, 16, 4, Conv2dConfig { stride: 2, ..Default::default() }, weights.pp("conv"))?)
        .add_fn(|x| x.relu()?.flatten_from(1))
        .add(linear(16 * 15 * 15, classes, weights.pp("head"))?);
    let mut optimizer = AdamW::new_lr(variables.all_vars(), 2e-3)?;

    let mut losses = Vec::new();
    for epoch in 0..3 {
        let mut total = 0.0;
        for batch in loader.epoch(epoch) {
            let (images, labels): (Tensor, Tensor) = batch.into_candle(&device)?;
            let loss = loss::cross_entropy(&model.forward(&images)?, &labels)?;
            optimizer.backward_step(&loss)?;
            total += loss.to_scalar::<f32>()?;
        }
        let mean = total / loader.batches_per_epoch() as f32;
        println!("epoch {epoch}: loss {mean:.3}");
        losses.push(mean);
    }
    assert!(losses[2] < losses[0], "the model didn't learn");
    println!("{:?}", loader.stats());
    Ok(())
}
