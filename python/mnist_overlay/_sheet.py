"""Contact sheets."""

from . import _native
from ._values import PathLike, expanded


class ContactSheet:
    """Samples side by side, from `Loader.preview`. A notebook shows it, and `bytes(sheet)` is its PNG."""

    def __init__(self, png: _native.Png) -> None:
        self._png = png

    def save(self, path: PathLike) -> None:
        """Writes the PNG, whole or not at all. It replaces an earlier PNG, but no other file."""
        self._png.save(expanded(path))

    def __bytes__(self) -> bytes:
        return self._png.contents()

    def _repr_png_(self) -> bytes:
        return bytes(self)
