"""A meta-set (after Deng and Zheng, 2021): does a classifier's confidence predict its accuracy on a new set?

    python meta_set.py MNIST_FOLDER BSDS500/train --plot meta-set.png

The classifier is trained on the preset's methods, but sees no warp and no corruption. Then each epoch of
the preset is one test set.
"""

import argparse

import numpy as np
from classifier import Score, score, train
from matplotlib.figure import Figure
from mnist_overlay import Backgrounds, Digits, Loader
from scipy.stats import spearmanr  # type: ignore[import-untyped]


def report(scores: list[Score], plot: str) -> None:
    accuracy, confidence = np.array(scores).T
    correlation = spearmanr(accuracy, confidence).statistic
    quantiles = np.percentile(accuracy, [0, 5, 25, 50, 75, 95, 100])
    print("Accuracy at percentiles 0, 5, 25, 50, 75, 95 and 100:", *quantiles.round(1))
    print("Sets in each 10 points, from 0 to 100:", *np.histogram(accuracy, 10, (0, 100))[0])
    print(f"Rank correlation with the mean confidence: {correlation:.3f}")

    figure = Figure(figsize=(5, 3.6), layout="tight")
    axes = figure.subplots()
    axes.scatter(confidence, accuracy, s=10)
    title = f"{len(scores)} sets, rank correlation {correlation:.2f}"
    axes.set(xlabel="Mean confidence, %", ylabel="Accuracy, %", ylim=(0, 100), title=title)
    figure.savefig(plot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mnist", help="a folder or archive with MNIST")
    parser.add_argument("photographs", help="a folder of photographs, or any other backgrounds")
    parser.add_argument("--plot", default="meta-set.png")
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--set-size", type=int, default=2000, help="the digits that each set samples")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    digits, test_digits = Digits.open(args.mnist, "train"), Digits.open(args.mnist, "test")
    photographs = Backgrounds.open(args.photographs)
    sets = Loader(
        test_digits,
        photographs,
        recipe="meta-set",
        epoch_len=args.set_size,
        seed=args.seed + 1,
        framework="torch",
    )
    clean = Loader(
        digits, photographs, method=sets.recipe["method"], seed=args.seed, batch_size=64, framework="torch"
    )
    model = train(clean, args.epochs, args.seed)
    report([score(model, sets.epoch(number)) for number in range(args.sets)], args.plot)


if __name__ == "__main__":
    main()
