from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, Self, TypeAlias, TypeVar, final, type_check_only

import numpy as np
from numpy.typing import NDArray

from ._values import PathLike, Progress

_Kind = TypeVar("_Kind")
_Bytes: TypeAlias = NDArray[np.uint8]
_Handed: TypeAlias = tuple[NDArray[Any], NDArray[np.int64], _Bytes | None, Batch, int]

__all__ = [
    "STREAM_VERSION",
    "VERSION",
    "Backgrounds",
    "Batch",
    "Digits",
    "Epoch",
    "Loader",
    "Png",
    "Settings",
    "fetch",
    "launcher_world_size",
    "presets",
    "resolve_recipe",
    "run_command",
]

VERSION: str
STREAM_VERSION: int

def run_command(arguments: Sequence[str]) -> int: ...
def presets() -> list[tuple[str, str]]: ...
def launcher_world_size() -> int: ...
def resolve_recipe(base: PathLike | None, overrides: Sequence[tuple[str, str]]) -> str: ...
def fetch(
    name: str,
    root: PathLike | None,
    mirrors: Sequence[str],
    progress: Progress | None,
    notice: Callable[[str], object],
) -> Path: ...

@type_check_only
class _Source(Generic[_Kind]):
    @staticmethod
    def open(
        paths: Sequence[PathLike], split: str | None, choices: dict[str, Any], progress: Progress | None
    ) -> _Kind: ...
    @staticmethod
    def demo(split: str) -> _Kind: ...
    def subset(self, indices: Sequence[int]) -> Self: ...
    def with_classes(self, classes: Sequence[int]) -> Self: ...
    def image(self, index: int) -> tuple[_Bytes, int, int]: ...
    def labels(self) -> NDArray[np.int64] | None: ...
    def class_count(self) -> int: ...
    def class_names(self) -> list[str]: ...
    def __len__(self) -> int: ...

@final
class Digits(_Source[Digits]):
    @staticmethod
    def from_array(pixels: _Bytes, size: Sequence[int], labels: Sequence[int]) -> Digits: ...

@final
class Backgrounds(_Source[Backgrounds]):
    @staticmethod
    def from_arrays(
        arrays: Sequence[tuple[_Bytes, Sequence[int]]], layout: str, labels: Sequence[int] | None
    ) -> Backgrounds: ...

@final
class Settings:
    def __new__(
        cls,
        digits: Digits,
        backgrounds: Backgrounds | None,
        recipe: str,
        batch_size: int,
        drop_last: bool,
        dtype: str,
        layout: str,
        normalize: Sequence[Sequence[float]] | None,
        masks: bool,
        workers: int | None,
        prefetch: int | None,
    ) -> Settings: ...
    def build(self, rank: int, world_size: int) -> Loader: ...
    def preview(self, epoch: int, count: int | None, columns: int | None, zoom: int) -> Png: ...

@final
class Loader:
    def epoch(self, epoch: int) -> Epoch: ...
    def resume(self, checkpoint: str) -> tuple[int, int, Epoch]: ...
    def checkpoint(self, epoch: int, position: int) -> str: ...
    def export(self, folder: PathLike, start: int, stop: int, progress: Progress | None) -> int: ...
    def batches_per_epoch(self) -> int: ...
    def samples_per_epoch(self) -> int: ...
    def recipe(self) -> str: ...
    def class_count(self) -> int: ...
    def class_names(self) -> list[str]: ...
    def stats(self) -> tuple[int, float]: ...

@final
class Epoch:
    def next(self) -> _Handed | None: ...
    def __len__(self) -> int: ...

@final
class Batch:
    def samples(self) -> dict[str, NDArray[Any]]: ...

@final
class Png:
    def contents(self) -> bytes: ...
    def save(self, path: PathLike) -> None: ...
