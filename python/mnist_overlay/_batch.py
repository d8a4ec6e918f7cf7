"""What a loader yields."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from . import _native


class Table:
    """A batch's `samples`, made when they are first asked for."""

    __slots__ = ("_convert", "_source")

    def __init__(self, source: _native.Batch | dict[str, Any], convert: Callable[[Any], Any] | None) -> None:
        self._source, self._convert = source, convert

    def columns(self) -> dict[str, Any]:
        if not isinstance(source := self._source, dict):
            source = source.samples()
            if self._convert:
                # Tensors can't hold text.
                source |= {name: self._convert(it) for name, it in source.items() if it.dtype.kind != "U"}
            self._source = source
        return source

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.columns(), None)


# Lightning reaches into a dataclass to change its tensors' precision, and keeps its other fields.
@dataclass(slots=True, eq=False, repr=False)
class Batch:
    """Images and their labels, as NumPy arrays or torch tensors. It unpacks as `images, labels`.

    The arrays are writable, and each stays valid for as long as it or any view of it is kept.

    Attributes:
        images: Of shape (N, C, H, W), or (N, H, W, C) with `layout="nhwc"`.
        labels: int64, of shape (N,).
        masks: Each digit as it was blended: uint8, of shape (N, H, W). `None` without `masks=True`.
    """

    images: Any
    labels: Any
    masks: Any
    _table: Table

    @property
    def samples(self) -> dict[str, Any]:
        """What was drawn for each sample, with an array for each column of an export's `samples.csv`.

        Where a column doesn't apply it has -1, or `False`. Colours have the shape (N, 3).
        """
        return self._table.columns()

    def to(self, device: Any, non_blocking: bool = False) -> "Batch":
        """The batch with its images, labels and masks as torch tensors on `device`."""
        import torch

        def move(array: Any) -> Any:
            return torch.as_tensor(array).to(device=device, non_blocking=non_blocking)

        masks = None if self.masks is None else move(self.masks)
        return replace(self, images=move(self.images), labels=move(self.labels), masks=masks)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.images, self.labels))

    def __getitem__(self, index: int | slice) -> Any:
        return (self.images, self.labels)[index]

    def __repr__(self) -> str:
        return f"<Batch of {self.images.dtype} images, shape {tuple(self.images.shape)}>"
