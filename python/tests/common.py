"""Small loaders, and ways to compare what they yield."""

import subprocess
import sys
import textwrap
import zlib
from pathlib import Path

import numpy as np
from mnist_overlay import Backgrounds, Digits, Loader

PACKAGE = Path(__file__).parents[1]
DIGITS, BACKGROUNDS = Digits.demo("test"), Backgrounds.demo("test")


def small(count=50, **settings):
    """Four batches to an epoch, of which the last is short."""
    return Loader(DIGITS.subset(range(count)), BACKGROUNDS, **{"sigma": 0.1, "batch_size": 16, **settings})


def marks(batches):
    """A checksum of each sample's pixels, in order."""
    return [zlib.crc32(np.asarray(image).tobytes()) for batch in batches for image in batch.images]


def arrays(source):
    return np.stack([source.image(index) for index in range(len(source))]), source.labels


def save_digits(folder, source=DIGITS):
    paths = [folder / "images.npy", folder / "labels.npy"]
    for path, array in zip(paths, arrays(source), strict=True):
        np.save(path, array)
    return paths


def run(*command, **options):
    """What a command prints. It must succeed."""
    done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def program(code):
    """The command that runs this code in a fresh interpreter, which can import this module."""
    start = f"import sys; sys.path.append({str(PACKAGE / 'tests')!r}); from common import *\n"
    return [sys.executable, "-I", "-c", start + textwrap.dedent(code)]
