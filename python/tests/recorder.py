"""A Lightning module that remembers the samples that it was given."""

import json

import lightning
import torch
from common import marks


class Recorder(lightning.LightningModule):
    def __init__(self, folder=None):
        super().__init__()
        self.layer, self.folder = torch.nn.Linear(3072, 10), folder
        self.epochs, self.validations = [[], [], []], []

    def loss(self, batch):
        images, labels = batch
        return torch.nn.functional.cross_entropy(self.layer(images.flatten(1)), labels)

    def training_step(self, batch):
        self.epochs[self.current_epoch] += marks([batch])
        return self.loss(batch)

    def on_validation_start(self):
        self.validations.append([])

    def validation_step(self, batch):
        self.validations[-1] += marks([batch])
        self.log("loss", self.loss(batch), sync_dist=True)

    def predict_step(self, batch):
        return batch.images.dtype, batch.samples["digit"].tolist()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters())

    def on_train_end(self):
        if self.folder:
            seen = {"epochs": self.epochs, "validations": self.validations}
            (self.folder / f"{self.global_rank}.json").write_text(json.dumps(seen))


def trainer(folder, **options):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    return lightning.Trainer(accelerator="cpu", max_epochs=3, default_root_dir=folder, **quiet, **options)
