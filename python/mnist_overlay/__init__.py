"""A fast, reproducible loader of digits on photographs or colours, for PyTorch and NumPy.

    from mnist_overlay import Backgrounds, Digits, Loader

    loader = Loader(Digits.demo("train"), Backgrounds.demo("train"), recipe="mnist-m", framework="torch")
    for epoch in range(10):
        for images, labels in loader:  # each pass is the next epoch
            ...

A sample depends only on the data, the recipe, the epoch and its position. Its bytes are the same as
in Rust, for any workers, batch size, shard or CPU.
"""

from . import _native
from ._batch import Batch
from ._loader import Loader, Stats
from ._passes import Batches
from ._recipe import presets
from ._sheet import ContactSheet
from ._sources import Backgrounds, Digits, fetch

__all__ = [
    "STREAM_VERSION",
    "Backgrounds",
    "Batch",
    "Batches",
    "ContactSheet",
    "Digits",
    "Loader",
    "Stats",
    "fetch",
    "presets",
]
__version__: str = _native.VERSION

STREAM_VERSION: int = _native.STREAM_VERSION
"""Within one version, the same data, recipe and seed give the same bytes."""
