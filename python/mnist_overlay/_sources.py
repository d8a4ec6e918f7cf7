"""Digits and backgrounds, and downloading them."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from os import PathLike as OsPath
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._values import PathLike, Progress, expanded, pixels, whole, whole_or_none, wholes

Split: TypeAlias = Literal["train", "test"]


class Source:
    """What digits and backgrounds share. A source pickles as the way to open it again."""

    _kind: ClassVar[type[_native.Digits] | type[_native.Backgrounds]]
    _source: Any
    _reopen: Callable[[], "Source"] | None

    def __init__(self) -> None:
        raise TypeError(f"use {type(self).__name__}.open, .from_arrays or .demo")

    @classmethod
    def _wrap(cls, source: Any, reopen: Callable[[], Self] | None) -> Self:
        self = cls.__new__(cls)
        self._source, self._reopen = source, reopen
        return self

    @classmethod
    def open(
        cls,
        path: PathLike | Sequence[PathLike],
        split: Split | None = None,
        *,
        name: str | None = None,
        shrink_to: int | None = None,
        dark_on_light: bool | None = None,
        label_column: str | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Opens a dataset in any of its usual forms. Nothing is written.

        Args:
            path: A folder, an archive, a file or a list of files, such as images and their labels.
            split: The split to search for. Without one, files or a folder of pictures are taken whole.
            name: Which of several datasets in a folder, as `mnist-overlay inspect` names them.
            shrink_to: PNG and JPEG backgrounds whose shorter side is over this (512) are shrunk to it.
            dark_on_light: Whether digits must be inverted. Without it, pictures that look so are refused.
            label_column: Which of a table's columns holds the labels: its name, `"first"` or `"last"`.
            progress: Is called with the PNG and JPEG images decoded so far, and their number.

        Raises:
            FileNotFoundError: If there is no such dataset.
            ValueError: If there are several, or a file is damaged.
        """
        paths = [expanded(it) for it in ([path] if isinstance(path, str | OsPath) else path)]
        choices: dict[str, Any] = {
            "name": name,
            "shrink_to": whole_or_none("shrink_to", shrink_to),
            "dark_on_light": dark_on_light,
            "label_column": label_column,
        }
        # Another process may have another working folder.
        reopen = partial(cls.open, [Path(path).absolute() for path in paths], split, **choices)
        return cls._wrap(cls._kind.open(paths, split, choices, progress), reopen)

    @classmethod
    def demo(cls, split: Split) -> Self:
        """A small set that is drawn by code, for trying things out."""
        return cls._wrap(cls._kind.demo(split), partial(cls.demo, split))

    def subset(self, indices: Iterable[int]) -> Self:
        """The images at `indices`, such as `range(50_000)`, in that order and without copying them.

        Each digit keeps the pictures that it has in the whole source.
        """
        # A range stays one, as it pickles small. One that is too long fails within its start.
        kept = indices if isinstance(indices, range) else wholes("the indices", _listed(indices))
        subset = self._source.subset(wholes("the indices", kept[: len(self) + 1]))
        return self._wrap(subset, partial(self.subset, kept))

    def with_classes(self, classes: Iterable[int]) -> Self:
        """The images of these classes, without copying them. Labels keep their values."""
        classes = wholes("the classes", _listed(classes))
        return self._wrap(self._source.with_classes(classes), partial(self.with_classes, classes))

    def image(self, index: int) -> NDArray[np.uint8]:
        """A copy of one image at its own size: (H, W) for a digit, and (H, W, 3) for a background."""
        planes, height, width = self._source.image(whole("index", index))
        image: NDArray[np.uint8] = planes.reshape(-1, height, width)
        return image.reshape(height, width) if len(image) == 1 else image.transpose(1, 2, 0).copy()

    @property
    def labels(self) -> NDArray[np.int64] | None:
        """A copy of all labels, or `None` for backgrounds that have none."""
        labels: NDArray[np.int64] | None = self._source.labels()
        return labels

    @property
    def class_count(self) -> int:
        """The whole source's largest label plus one, or 0 if it has no labels."""
        return int(self._source.class_count())

    @property
    def class_names(self) -> list[str]:
        """The name of each class, by label. Empty unless the files give names."""
        return list(self._source.class_names())

    def __len__(self) -> int:
        return len(self._source)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} images, {self.class_count} classes>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _memo: object) -> Self:
        """A source never changes, so a copy needn't open its files again."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self._reopen:
            return self._reopen, ()
        # The arrays that it was made from may have changed since.
        images = [self.image(index) for index in range(len(self))]
        return self.from_arrays, (images, self.labels)  # type: ignore[attr-defined]


class Digits(Source):
    """Labelled grey images of one size, such as MNIST."""

    _kind = _native.Digits

    @classmethod
    def from_arrays(cls, images: ArrayLike, labels: ArrayLike) -> "Digits":
        """Copies uint8 images of shape (N, H, W), with one label each. An axis of one channel is fine.

        If all values are 0 or 1, then 1 is full ink.
        """
        array = pixels(images)
        if array.ndim == 4 and 1 in (array.shape[1], array.shape[3]):
            array = array.squeeze(3 if array.shape[3] == 1 else 1)
        if array.ndim != 3:
            raise ValueError(f"the images have the shape {array.shape}; give digits as (N, H, W)")
        source = _native.Digits.from_array(array.ravel(), array.shape[1:], wholes("the labels", labels))
        return cls._wrap(source, None)


class Backgrounds(Source):
    """Colour pictures of any sizes, such as CIFAR-10 or a folder of photographs."""

    _kind = _native.Backgrounds

    @classmethod
    def from_arrays(
        cls, images: ArrayLike | Sequence[ArrayLike], labels: ArrayLike | None = None
    ) -> "Backgrounds":
        """Copies uint8 RGB pictures, with one label each or with none.

        They are one array of shape (N, H, W, 3) or (N, 3, H, W), or a list of pictures of any sizes.
        """
        arrays = [pixels(it)[None] for it in images] if isinstance(images, Sequence) else [pixels(images)]
        for layout, channels, size in ("nhwc", 3, slice(1, 3)), ("nchw", 1, slice(2, 4)):
            if all(array.ndim == 4 and array.shape[channels] == 3 for array in arrays):
                parts = [(array.ravel(), array.shape[size]) for array in arrays]
                numbers = None if labels is None else wholes("the labels", labels)
                return cls._wrap(_native.Backgrounds.from_arrays(parts, layout, numbers), None)
        shapes = sorted({array.shape for array in arrays})[:5]
        raise ValueError(f"the pictures have the shapes {shapes}; give all as (N, H, W, 3) or (N, 3, H, W)")


def fetch(
    name: Literal["mnist", "fashion-mnist", "kmnist", "cifar-10", "cifar-100"],
    root: PathLike | None = None,
    *,
    mirrors: str | Sequence[str] = (),
    progress: Progress | None = None,
) -> Path:
    """Downloads a dataset, or checks it if it is there, and returns the folder to `open`.

    Args:
        name: The dataset.
        root: The folder in which it gets its own. The default is the user's cache folder.
        mirrors: URLs to try in order. With any of these, the public mirrors are never contacted.
        progress: Is called with the bytes received and the bytes needed.

    Raises:
        ConnectionError: If no mirror delivers a file.
    """
    urls = [mirrors] if isinstance(mirrors, str) else list(mirrors)
    folder = None if root is None else expanded(root)
    return _native.fetch(name, folder, urls, progress, partial(warnings.warn, stacklevel=2))


def _listed(values: Any) -> Any:
    """NumPy takes arrays and tensors as they are, but not sets or generators."""
    return values if hasattr(values, "__array__") else list(values)
