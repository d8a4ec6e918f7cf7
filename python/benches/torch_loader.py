"""The main case as most PyTorch code would do it: a Dataset behind a DataLoader's worker processes."""

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.utils.data import DataLoader, Dataset


class Overlay(Dataset[Tensor]):
    """Pairs a digit with a random background, blends by inversion, adds noise and clamps."""

    def __init__(self, digits: NDArray[np.uint8], photos: NDArray[np.uint8], sigma: float) -> None:
        self.digits, self.photos, self.sigma = digits, torch.from_numpy(photos), sigma

    def __len__(self) -> int:
        return len(self.digits)

    def __getitem__(self, index: int) -> Tensor:
        digit = Image.fromarray(self.digits[index]).resize((32, 32), Image.Resampling.BILINEAR)
        mask = torch.from_numpy(np.asarray(digit, np.float32) / 255)
        photo = self.photos[int(torch.randint(len(self.photos), ()))] / 255
        blend = photo + mask * (1 - 2 * photo)
        return (blend + self.sigma * torch.randn_like(blend)).clamp_(0, 1)


def torch_loader(dataset: Overlay, batch_size: int, workers: int) -> DataLoader[Tensor]:
    return DataLoader(dataset, batch_size, shuffle=True, num_workers=workers, persistent_workers=True)
