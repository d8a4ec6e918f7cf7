"""Recipes and keywords, good and bad."""

import pickle
import re

import numpy as np
import pytest
import torch
from common import BACKGROUNDS, DIGITS, marks, small
from mnist_overlay import Loader, presets


def test_a_recipe_is_a_preset_a_file_or_a_dict_and_keywords_override_it(tmp_path):
    settings = {"digit_size": 28, "threshold": 0, "fixed": True}
    file = tmp_path / "mine.toml"
    file.write_text("digit_size = 28\nthreshold = 0\nfixed = true\nseed = 9")
    expected = marks(small(seed=3, **settings))
    for recipe in "mnist-m", file, str(file), {**settings, "seed": 9}:
        assert marks(small(recipe=recipe, seed=3)) == expected
    assert marks(small(recipe="mnist-m", digit_size=None, threshold=None)) == marks(small()) != expected


def test_a_loader_no_longer_needs_its_recipes_file(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text("seed = 9")
    loader = small(recipe=file)
    file.unlink()
    assert marks(pickle.loads(pickle.dumps(loader)).validation()) == marks(small(seed=9, shuffle=False))


@pytest.mark.parametrize("preset", presets())
def test_a_loaders_recipe_makes_the_same_loader(preset):
    loader = Loader(DIGITS, BACKGROUNDS, recipe=preset, epoch_len=20)
    again = Loader(DIGITS, BACKGROUNDS, recipe=loader.recipe)
    assert (again.state_dict(), marks(again)) == (loader.state_dict(), marks(loader))


def test_numbers_may_be_numpys_or_torchs():
    ours = {"seed": np.uint64(2**64 - 1), "rotate": np.array([-9, 9]), "blur": torch.tensor(0.5)}
    ours |= {"label_map": np.arange(10) % 2, "batch_size": np.int32(16), "dtype": torch.uint8}
    plain = {"seed": 2**64 - 1, "rotate": (-9, 9), "blur": 0.5, "label_map": [0, 1] * 5, "dtype": "uint8"}
    assert (small(**ours).recipe, marks(small(**ours))) == (small(**plain).recipe, marks(small(**plain)))
    assert small(**ours).class_count == 2


def test_the_docstring_names_every_key():
    assert set(small().recipe) <= set(re.findall(r"`(\w+)`", Loader.__doc__))


@pytest.mark.parametrize(
    "settings, error, message",
    [
        ({"sigam": 0.1}, ValueError, "did you mean sigma"),
        ({"recipe": "mnistm"}, ValueError, "did you mean mnist-m"),
        ({"recipe": "missing.toml"}, FileNotFoundError, "missing.toml"),
        ({"sigma": 25}, ValueError, "sigma"),
        ({"sigma": float("nan")}, ValueError, "sigma is NaN"),
        ({"sigma": "much"}, ValueError, "sigma: write a number"),
        ({"sigma": object()}, TypeError, "sigma is <object"),
        ({"seed": -1}, ValueError, "seed"),
        ({"method": "invert"}, ValueError, "did you mean inverse"),
        ({"batch_size": 0}, ValueError, "batch_size is 0"),
        ({"batch_size": -1}, ValueError, "batch_size is -1"),
        ({"workers": 1.5}, TypeError, "workers is 1.5"),
        ({"shard": (2, 2)}, ValueError, "no rank 2"),
        ({"shard": 1}, ValueError, r"\(rank, world_size\)"),
        ({"normalize": 0.5}, ValueError, r"\(mean, std\)"),
        ({"framework": "jax"}, ValueError, "numpy, torch"),
        ({"dtype": "float16"}, ValueError, "no dtype"),
        ({"layout": "hwc"}, ValueError, "nhwc"),
    ],
)
def test_a_bad_setting_is_an_ordinary_exception_that_names_it(settings, error, message):
    with pytest.raises(error, match=message):
        small(**settings)


def test_sources_must_be_there_and_in_order():
    with pytest.raises(TypeError, match="give Digits"):
        Loader(BACKGROUNDS, DIGITS)
    with pytest.raises(ValueError, match="backgrounds"):
        Loader(DIGITS)
