"""The examples, on the demo data and for a few steps."""

import re
import sys

import numpy as np
import pytest
from common import BACKGROUNDS, DIGITS, PACKAGE, arrays, run
from mnist_overlay import Digits, Loader
from PIL import Image


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    (x_train, y_train), (x_test, y_test) = arrays(Digits.demo("train")), arrays(DIGITS)
    np.savez(folder / "mnist.npz", x_train=x_train, y_train=y_train, x_test=x_test, y_test=y_test)
    (folder / "photos").mkdir()
    for index in range(len(BACKGROUNDS)):
        Image.fromarray(BACKGROUNDS.image(index)).save(folder / f"photos/{index}.jpg", quality=95)
    stand_in = Loader(DIGITS, BACKGROUNDS, recipe="mnist-m", seed=9, dtype="uint8", layout="nhwc")
    images, labels = next(iter(stand_in.validation()))
    np.savez(folder / "published.npz", images=images, labels=labels)
    return folder


def numbers(folder, command):
    """Those in each line that an example prints."""
    name, *arguments = command.split()
    output = run(sys.executable, PACKAGE / "examples" / name, *arguments, cwd=folder)
    return [[float(it) for it in re.findall(r"\d+\.\d+", line)] for line in output.splitlines()]


def test_colored_mnist_misleads_erm_but_not_the_grey_oracle(folder):
    *_, erm, _, oracle = numbers(folder, "colored_mnist.py mnist.npz --steps 30")
    assert erm[0] > 80 and erm[1] < 40 and oracle[1] > 60


def test_mnist_m_is_learnt_better_from_generated_pictures(folder):
    *_, plain, generated = numbers(folder, "mnist_m.py mnist.npz photos --published published.npz")
    assert min(generated) > max(plain)


def test_a_meta_sets_accuracies_differ(folder):
    percentiles, *_ = numbers(folder, "meta_set.py mnist.npz photos --sets 20 --set-size 200")
    assert percentiles[-1] - percentiles[0] > 25
    assert Image.open(folder / "meta-set.png").size == (500, 360)


def test_the_manuals_snippets_run(tmp_path):
    snippets = re.findall(r"```python\n(.*?)```", (PACKAGE / "../docs/python.md").read_text(), re.DOTALL)
    run(sys.executable, "-c", "".join(snippets), cwd=tmp_path)
    assert (tmp_path / "sets/001/data.npy").exists()


def test_the_readmes_snippet_runs(tmp_path):
    (snippet,) = re.findall(r"```python\n(.*?)```", (PACKAGE / "../README.md").read_text(), re.DOTALL)
    assert run(sys.executable, "-c", snippet + "print(loader.next_epoch)", cwd=tmp_path).strip() == "10"
