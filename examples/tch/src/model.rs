//! A small CNN, and the loops that train and test it.

use mnist_overlay::{Loader, Sample};
use tch::nn::{self, Module, OptimizerConfig};
use tch::{Device, TchError};

const EPOCHS: u64 = 2;

pub struct Cnn {
    layers: nn::Sequential,
    device: Device,
}

impl Cnn {
    pub fn train(loader: &Loader, classes: usize) -> Result<Self, TchError> {
        tch::manual_seed(0);
        let store = nn::VarStore::new(Device::cuda_if_available());
        let (root, device) = (store.root(), store.device());
        let padded = nn::ConvConfig { padding: 1, ..Default::default() };
        let layers = nn::seq()
            .add(nn::conv2d(&root / "first", 3, 16, 3, padded))
            .add_fn(|x| x.relu().max_pool2d_default(2))
            .add(nn::conv2d(&root / "second", 16, 32, 3, padded))
            .add_fn(|x| x.relu().max_pool2d_default(2).flat_view())
            .add(nn::linear(&root / "head", 32 * 8 * 8, classes as i64, Default::default()));

        let mut optimizer = nn::Adam::default().build(&store, 2e-3)?;
        for batch in (0..EPOCHS).flat_map(|epoch| loader.epoch(epoch)) {
            let (images, labels) = batch.into_tch(device)?;
            optimizer.backward_step(&layers.forward(&images).cross_entropy_for_logits(&labels));
        }
        Ok(Self { layers, device })
    }

    /// In percent, over the samples that `counts`.
    pub fn accuracy(&self, loader: &Loader, counts: impl Fn(&Sample) -> bool) -> Result<f64, TchError> {
        let (mut right, mut total) = (0, 0);
        for batch in loader.epoch(0) {
            let (images, _) = batch.to_tch(self.device)?;
            let guesses: Vec<i64> =
                tch::no_grad(|| self.layers.forward(&images)).argmax(1, false).try_into()?;
            for (sample, guess) in batch.samples().iter().zip(guesses).filter(|(sample, _)| counts(sample)) {
                right += u32::from(guess == i64::from(sample.label));
                total += 1;
            }
        }
        Ok(100.0 * f64::from(right) / f64::from(total))
    }
}
