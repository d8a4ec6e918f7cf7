"""MNIST-M (Ganin and Lempitsky, 2015): a network scores alike on generated and on published pictures.

    python mnist_m.py MNIST_FOLDER BSDS500/train --published mnist-m-test.npz

It trains once on plain digits, and once on generated pictures.
"""

import argparse

import numpy as np
import torch
from classifier import score, train
from mnist_overlay import Backgrounds, Digits, Loader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mnist", help="a folder or archive with MNIST")
    parser.add_argument("photographs", help="BSDS500's training photographs")
    parser.add_argument("--published", help="a .npz of the first test pictures: NHWC `images`, and `labels`")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    digits, test_digits = Digits.open(args.mnist, "train"), Digits.open(args.mnist, "test")
    photographs = Backgrounds.open(args.photographs)
    published = []
    if args.published:
        arrays = np.load(args.published)
        images = torch.from_numpy(arrays["images"]).permute(0, 3, 1, 2) / 255
        labels = torch.from_numpy(arrays["labels"])
        published = list(zip(torch.split(images, 256), torch.split(labels, 256), strict=True))
        # So that both tests show the same digits.
        test_digits = test_digits.subset(range(len(labels)))

    def mnist_m(digits: Digits, seed: int) -> Loader:
        return Loader(digits, photographs, recipe="mnist-m", seed=seed, batch_size=64, framework="torch")

    plain = Loader(digits, method="plain", digit_size=28, seed=args.seed, batch_size=64, framework="torch")
    generated = mnist_m(test_digits, args.seed + 1).validation()
    print("| Trained on | Generated test pictures, % | Published ones, % |\n|---|--:|--:|")
    for name, loader in ("Plain digits", plain), ("Generated pictures", mnist_m(digits, args.seed)):
        model = train(loader, args.epochs, args.seed)
        on_published = f"{score(model, published).accuracy:.1f}" if published else ""
        print(f"| {name} | {score(model, generated).accuracy:.1f} | {on_published} |", flush=True)


if __name__ == "__main__":
    main()
