"""Colored MNIST (Arjovsky et al., 2019): ERM learns the colour, and IRM mostly the shape.

    python colored_mnist.py MNIST_FOLDER

The networks and their settings are those of facebookresearch/InvariantRiskMinimization.
"""

import argparse
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from mnist_overlay import Digits, Loader
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits


class Run(NamedTuple):
    width: int
    rate: float
    l2: float
    steps: int
    penalty: float = 0
    is_grey: bool = False


RUNS = {
    "ERM": Run(width=256, rate=1e-3, l2=1e-3, steps=501),
    "IRM": Run(width=390, rate=4.8985e-4, l2=1.1079e-3, steps=501, penalty=91_257),
    "Grey oracle": Run(width=83, rate=2.817e-3, l2=8.603e-4, steps=101, is_grey=True),
}
# Before this step, IRM's penalty has a weight of 1.
PENALTY_STEP = 190

Environment = tuple[Tensor, Tensor]


def environments(digits: Digits, seed: int, is_grey: bool) -> list[Environment]:
    """Two to train on, in which the colour mostly follows the label, and one to test on."""

    def one(indices: Iterable[int], recipe: str, **settings: Any) -> Environment:
        part = digits.subset(indices)
        loader = Loader(part, recipe=recipe, seed=seed, batch_size=len(part), framework="torch", **settings)
        images, labels = next(loader.epoch(0))
        images = images[:, :2, ::2, ::2]
        return (images.sum(1) if is_grey else images).flatten(1), labels.float()

    cut = len(digits) * 5 // 6
    # MNIST's even and odd digits are by different groups of writers, so they must be shuffled first.
    shuffled = np.random.default_rng(seed).permutation(cut)
    return [
        one(shuffled[::2], "colored-mnist", aligned=0.8),
        one(shuffled[1::2], "colored-mnist", aligned=0.9),
        one(range(cut, len(digits)), "colored-mnist-test"),
    ]


def network(inputs: int, width: int) -> nn.Module:
    layers = [nn.Linear(inputs, width), nn.Linear(width, width), nn.Linear(width, 1)]
    for layer in layers:
        nn.init.xavier_uniform_(layer.weight)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2], nn.Flatten(0))


def risk_and_penalty(logits: Tensor, labels: Tensor) -> Tensor:
    """The penalty is the squared gradient of the risk with respect to a scale of 1 on the logits."""
    scale = torch.ones((), requires_grad=True)
    risk = binary_cross_entropy_with_logits(logits * scale, labels)
    (gradient,) = torch.autograd.grad(risk, scale, create_graph=True)
    return torch.stack([risk, gradient**2])


def train(run: Run, training: list[Environment]) -> nn.Module:
    model = network(training[0][0].shape[1], run.width)
    optimizer = torch.optim.Adam(model.parameters(), run.rate)
    for step in range(run.steps):
        risk, penalty = torch.stack([risk_and_penalty(model(x), y) for x, y in training]).mean(0)
        weight = run.penalty if step >= PENALTY_STEP else min(run.penalty, 1)
        loss = risk + weight * penalty + run.l2 * sum(it.square().sum() for it in model.parameters())
        optimizer.zero_grad()
        (loss / max(weight, 1)).backward()
        optimizer.step()
    return model


@torch.no_grad()
def accuracy(model: nn.Module, sets: list[Environment]) -> float:
    return 100 * torch.cat([(model(x) > 0) == y for x, y in sets]).float().mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mnist", help="a folder or archive with MNIST")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, help="instead of the published numbers")
    args = parser.parse_args()

    digits = Digits.open(args.mnist, "train")
    print("| Method | Train, % | Test, % |\n|---|--:|--:|")
    for name, run in RUNS.items():
        torch.manual_seed(args.seed)
        *training, test = environments(digits, args.seed, run.is_grey)
        model = train(run._replace(steps=args.steps or run.steps), training)
        print(f"| {name} | {accuracy(model, training):.1f} | {accuracy(model, [test]):.1f} |", flush=True)


if __name__ == "__main__":
    main()
