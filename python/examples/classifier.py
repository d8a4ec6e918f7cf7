"""The small network of Ganin and Lempitsky (2015), which two of the examples train."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from mnist_overlay import Batch, Loader
from torch import Tensor, nn


class Score(NamedTuple):
    """Both are in %. The confidence is the mean probability of the predicted class."""

    accuracy: float
    confidence: float


def train(loader: Loader, epochs: int, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    model = nn.Sequential(
        *(nn.Conv2d(3, 32, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(32, 48, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(48 * 5 * 5, 100), nn.ReLU(), nn.Linear(100, 100), nn.ReLU()),
        nn.Linear(100, loader.class_count),
    )
    optimizer = torch.optim.Adam(model.parameters(), 1e-3)
    for _ in range(epochs):
        for images, labels in loader:
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images), labels).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
    return model


@torch.no_grad()
def score(model: nn.Module, batches: Iterable[Batch | tuple[Tensor, Tensor]]) -> Score:
    right, confidences = [], []
    for images, labels in batches:
        confidence, predicted = model(images).softmax(1).max(1)
        right.append(predicted == labels)
        confidences.append(confidence)
    return Score(100 * torch.cat(right).float().mean().item(), 100 * torch.cat(confidences).mean().item())
