"""Which epoch a pass takes, and how far it has come."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._batch import Batch, Table


@dataclass(slots=True)
class Place:
    """A point in the stream. The position counts samples, over all ranks."""

    epoch: int = 0
    position: int = 0


@dataclass(slots=True)
class Course:
    """A loader's way through the epochs."""

    next_epoch: int = 0
    # What `state_dict` reports. Only the pass that began last moves it.
    place: Place = field(default_factory=Place)
    # Whether `place` came from a checkpoint, and no pass has begun since.
    is_restored: bool = False

    def start_of(self, epoch: int) -> Place:
        is_partly_done = self.is_restored and self.place.epoch == epoch
        return Place(epoch, self.place.position if is_partly_done else 0)

    def set_epoch(self, epoch: int) -> None:
        self.next_epoch, self.place = epoch, self.start_of(epoch)

    def restore(self, place: Place, is_at_end: bool) -> None:
        self.next_epoch, self.place, self.is_restored = place.epoch + is_at_end, place, True

    def use_up(self, place: Place) -> None:
        self.next_epoch, self.place, self.is_restored = place.epoch + 1, place, False


class Batches:
    """An iterator over one epoch's batches.

    After an error it raises that error again, so an epoch never just ends short. After Ctrl-C it can go on.
    """

    __slots__ = ("_convert", "_course", "_epoch", "_place", "_start")

    def __init__(
        self,
        start: Callable[[], tuple[Place, _native.Epoch]],
        course: Course | None,
        convert: Callable[[Any], Any] | None,
    ) -> None:
        # Lightning makes iterators that it never uses, and sets the epoch after making one.
        # So nothing is chosen or started before the first `next`.
        self._start, self._course, self._convert = start, course, convert
        self._epoch: _native.Epoch | None = None
        self._place = Place()

    def __iter__(self) -> "Batches":
        return self

    def __next__(self) -> Batch:
        if self._epoch is None:
            self._place, epoch = self._start()
            handed = epoch.next()
            self._epoch = epoch
            if self._course:
                self._course.use_up(self._place)
        else:
            handed = self._epoch.next()
        if handed is None:
            raise StopIteration
        images, labels, masks, owner, self._place.position = handed
        if convert := self._convert:
            images, labels, masks = (
                convert(images),
                convert(labels),
                None if masks is None else convert(masks),
            )
        return Batch(images, labels, masks, Table(owner, convert))
