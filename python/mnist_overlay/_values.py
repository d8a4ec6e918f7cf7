"""Python's values as the types that Rust takes, with errors that name the argument."""

import operator
import os
from collections.abc import Callable
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int, int], object]


def expanded(path: PathLike) -> str:
    """A leading `~` is the home folder, as in torchvision. Else an export would make a folder of that name."""
    return os.path.expanduser(path)


def whole(name: str, value: SupportsIndex) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; write a whole number") from None
    if not 0 <= number < 2**64:
        raise ValueError(f"{name} is {number}; write a whole number from 0 to 2**64 - 1")
    return number


def whole_or_none(name: str, value: SupportsIndex | None) -> int | None:
    return None if value is None else whole(name, value)


def wholes(name: str, values: ArrayLike) -> list[int]:
    """Labels, classes or indices. Booleans are refused, since a mask would pass for 0s and 1s."""
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(f"{name} are {array.dtype} of shape {array.shape}; give one row of integers")
    for extreme in (array.min(), array.max()) if array.size else ():
        if not 0 <= int(extreme) < 2**32:
            raise ValueError(f"{name} include {extreme}; give numbers from 0 to 2**32 - 1")
    numbers: list[int] = array.tolist()
    return numbers


def pixels(images: ArrayLike) -> NDArray[np.uint8]:
    """Other types are refused, since nothing says what their full scale is."""
    array = np.asarray(images)
    if array.dtype not in (np.uint8, np.bool_):
        raise ValueError(f"the images are {array.dtype}; convert them to uint8, from 0 to 255")
    return array.astype(np.uint8, copy=False)


def dtype_name(dtype: Any) -> str:
    """Takes `"uint8"`, `np.uint8` and `torch.uint8` alike."""
    return str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
