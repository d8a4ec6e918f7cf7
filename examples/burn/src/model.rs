//! A small CNN, and its steps for burn's trainer.

use burn::nn::conv::{Conv2d, Conv2dConfig};
use burn::nn::loss::CrossEntropyLossConfig;
use burn::nn::{Linear, LinearConfig};
use burn::prelude::*;
use burn::tensor::activation::relu;
use burn::train::{ClassificationOutput, InferenceStep, TrainOutput, TrainStep};
use mnist_overlay::BurnBatch;

#[derive(Module, Debug)]
pub struct Cnn {
    first: Conv2d,
    second: Conv2d,
    head: Linear,
}

impl Cnn {
    pub fn new(classes: usize, device: &Device) -> Self {
        let halving = |channels| Conv2dConfig::new(channels, [4, 4]).with_stride([2, 2]).init(device);
        Self {
            first: halving([3, 16]),
            second: halving([16, 32]),
            head: LinearConfig::new(32 * 6 * 6, classes).init(device),
        }
    }

    fn classify(&self, BurnBatch { images, labels, .. }: BurnBatch) -> ClassificationOutput {
        let features = relu(self.second.forward(relu(self.first.forward(images))));
        let logits = self.head.forward(features.flatten::<2>(1, 3));
        let loss =
            CrossEntropyLossConfig::new().init(&logits.device()).forward(logits.clone(), labels.clone());
        ClassificationOutput::new(loss, logits, labels)
    }
}

impl TrainStep for Cnn {
    type Input = BurnBatch;
    type Output = ClassificationOutput;

    fn step(&self, batch: BurnBatch) -> TrainOutput<ClassificationOutput> {
        let output = self.classify(batch);
        TrainOutput::new(self, output.loss.backward(), output)
    }
}

impl InferenceStep for Cnn {
    type Input = BurnBatch;
    type Output = ClassificationOutput;

    fn step(&self, batch: BurnBatch) -> ClassificationOutput {
        self.classify(batch)
    }
}
