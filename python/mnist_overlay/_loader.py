"""The loader, as PyTorch's tools expect one."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _native, _recipe
from ._passes import Batches, Course, Place
from ._sheet import ContactSheet
from ._sources import Backgrounds, Digits
from ._values import PathLike, Progress, dtype_name, expanded, whole, whole_or_none

WHOLE = (0, 1)


class Stats(NamedTuple):
    """The batches that a loader has delivered, and the seconds for which training waited for them."""

    batches: int
    waited: float


@dataclass(frozen=True)
class Setup:
    """All that makes a loader. This is what pickles."""

    digits: Digits
    backgrounds: Backgrounds | None
    recipe: str
    delivery: dict[str, Any]
    framework: str
    shard: tuple[int, int] | None
    is_validation: bool = False


class Loader:
    """Streams batches of digits on backgrounds. Each pass over it is the next epoch.

    A pass that has yielded a batch uses its epoch up, even after `break`. The loader pickles, and it
    survives a fork.

    Args:
        digits: The digits and their labels.
        backgrounds: The pictures to draw on, if the recipe's method needs any.
        recipe: A preset's name (see `presets`), the path of a TOML file, or a dict of settings.
        batch_size: The samples in each of this rank's batches.
        drop_last: Whether to leave out the samples that don't fill a last step.
        framework: Whether batches are NumPy arrays or torch tensors.
        dtype: `"float32"` from 0 to 1, or `"uint8"`.
        layout: The order of the axes.
        normalize: `(mean, std)`, each as one number or one for each channel.
        masks: Whether batches also carry each digit's mask.
        shard: `(rank, world_size)`. The default is `torch.distributed`'s, looked up at each pass.
            `(0, 1)` is everything.
        workers: The number of threads. The default is the cores, but at most 4.
        prefetch: The most batches that are made ahead.
        **settings: Any key of a recipe, which overrides `recipe`: `seed`, `shuffle`, `epoch_len`, `fixed`,
            `per_epoch`, `label_map`, `label_noise`, `size`, `channels`, `digit_size`, `shear`, `rotate`,
            `scale`, `shift`, `threshold`, `method`, `palette`, `aligned`, `quota`, `contrast`,
            `brightness`, `blur`, `sigma`, `noise_probability` or `impulse`. A range is a pair, as in
            `sigma=(0, 0.1)`.

    Raises:
        ValueError: If a setting is unknown or out of range, or doesn't fit the others or the data.
    """

    batch_sampler = None
    """Lightning reads this from any loader that has a `sampler`."""

    def __init__(
        self,
        digits: Digits,
        backgrounds: Backgrounds | None = None,
        *,
        recipe: PathLike | Mapping[str, Any] | None = None,
        batch_size: int = 256,
        drop_last: bool = False,
        framework: Literal["numpy", "torch"] = "numpy",
        dtype: Literal["float32", "uint8"] = "float32",
        layout: Literal["nchw", "nhwc"] = "nchw",
        normalize: tuple[float | Sequence[float], float | Sequence[float]] | None = None,
        masks: bool = False,
        shard: tuple[int, int] | None = None,
        workers: int | None = None,
        prefetch: int | None = None,
        **settings: Any,
    ) -> None:
        if not isinstance(digits, Digits) or not isinstance(backgrounds, Backgrounds | None):
            raise TypeError("give Digits and then any Backgrounds, such as Digits.open(path, 'train')")
        delivery = {
            "batch_size": whole("batch_size", batch_size),
            "drop_last": drop_last,
            "dtype": dtype_name(dtype),
            "layout": layout,
            "normalize": None if normalize is None else _pair("normalize", normalize, "(mean, std)", _floats),
            "masks": masks,
            "workers": whole_or_none("workers", workers),
            "prefetch": whole_or_none("prefetch", prefetch),
        }
        shard = None if shard is None else _pair("shard", shard, "(rank, world_size)", whole)
        setup = Setup(digits, backgrounds, _recipe.resolve(recipe, settings), delivery, framework, shard)
        self.__setstate__((setup, Course()))

    def __getstate__(self) -> tuple[Setup, Course]:
        return self._setup, replace(self._course, place=replace(self._course.place))

    def __setstate__(self, state: tuple[Setup, Course]) -> None:
        self._setup, self._course = setup, _ = state
        self._convert = _converter(setup.framework)
        backgrounds = None if setup.backgrounds is None else setup.backgrounds._source
        self._settings = _native.Settings(setup.digits._source, backgrounds, setup.recipe, **setup.delivery)
        shard = self._known_shard() or WHOLE
        self._built = shard, self._settings.build(*shard)

    def __iter__(self) -> Batches:
        if self._setup.is_validation:
            return self.epoch(0)
        return Batches(self._start_pass, self._course, self._convert)

    def __len__(self) -> int:
        """The batches in a whole epoch, which is the same on every rank."""
        return self._for_this_rank().batches_per_epoch()

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        shard, loader = self._built
        return (
            f"<Loader of {loader.batches_per_epoch()} batches, shard {shard}, next epoch {self.next_epoch}>"
        )

    def epoch(self, epoch: int) -> Batches:
        """That epoch's batches, without moving the count. To peek: `next(loader.epoch(0))`."""
        epoch = whole("epoch", epoch)
        return Batches(lambda: (Place(epoch), self._for_this_rank().epoch(epoch)), None, self._convert)

    def validation(self) -> "Loader":
        """A loader like this one whose every pass is epoch 0, unshuffled, whatever `set_epoch` says."""
        recipe = _recipe.resolve(self.recipe, {"shuffle": False})
        loader = Loader.__new__(Loader)
        loader.__setstate__((replace(self._setup, recipe=recipe, is_validation=True), Course()))
        return loader

    def set_epoch(self, epoch: int) -> None:
        """Makes the next pass that epoch. A position within it from `load_state_dict` is kept."""
        if not self._setup.is_validation:
            self._course.set_epoch(whole("epoch", epoch))

    def state_dict(self) -> dict[str, Any]:
        """The point after the last batch that a pass handed over, as plain data.

        It is the same on every rank, and its JSON is Rust's `Checkpoint`. The first call hashes the data.
        """
        place = self._course.place
        state: dict[str, Any] = json.loads(self._built[1].checkpoint(place.epoch, place.position))
        return state

    def load_state_dict(self, state: Mapping[str, Any] | str) -> None:
        """Makes the next pass go on from a `state_dict`, or from a Rust checkpoint's text.

        After an epoch's last batch, that is the next epoch. The batch size and the shard may differ.

        Raises:
            ValueError: If the state is damaged, or this loader would draw other pictures.
        """
        text = state if isinstance(state, str) else json.dumps(state, default=dict)
        epoch, position, rest = self._for_shard(self._known_shard() or WHOLE).resume(text)
        if not self._setup.is_validation:
            self._course.restore(Place(epoch, position), is_at_end=len(rest) == 0)

    def preview(
        self, count: int | None = None, *, columns: int | None = None, zoom: int = 2, epoch: int = 0
    ) -> ContactSheet:
        """The first samples of an epoch side by side, without moving the count of epochs.

        By default there are four rows of 16, or of fewer if the pictures are wide.
        """
        grid = whole_or_none("count", count), whole_or_none("columns", columns)
        return ContactSheet(self._settings.preview(whole("epoch", epoch), *grid, whole("zoom", zoom)))

    def export(self, folder: PathLike, epochs: int | range = 1, *, progress: Progress | None = None) -> int:
        """Writes each epoch as a folder of `.npy` files, and returns how many it wrote.

        Sets that are there are checked and kept, so the same call finishes an interrupted export.

        Args:
            folder: It gets the sets `000`, `001` and so on, in this loader's type and layout.
            epochs: How many, or a range of them.
            progress: Is called with the samples done and the samples in all.
        """
        epochs = epochs if isinstance(epochs, range) else range(whole("epochs", epochs))
        if epochs.step != 1:
            raise ValueError(f"epochs is {epochs}; write a range without a step")
        ends = whole("the first epoch", epochs.start), whole("the end of the epochs", epochs.stop)
        return self._for_shard(self._setup.shard or WHOLE).export(expanded(folder), *ends, progress)

    @property
    def next_epoch(self) -> int:
        """The epoch that the next pass will take."""
        return self._course.next_epoch

    @property
    def sampler(self) -> "Loader":
        """The loader itself, so that `loader.sampler.set_epoch(n)` works as on a `DataLoader`."""
        return self

    @property
    def batch_size(self) -> int:
        """The samples in each of this rank's full batches."""
        return int(self._setup.delivery["batch_size"])

    @property
    def samples_per_epoch(self) -> int:
        """The samples that this rank gets in each epoch."""
        return self._for_this_rank().samples_per_epoch()

    @property
    def recipe(self) -> dict[str, Any]:
        """Every setting that decides the pictures, as `recipe=` takes them."""
        return dict(json.loads(self._built[1].recipe()))

    @property
    def class_count(self) -> int:
        """The number of classes that labels come from, after any `label_map`."""
        return self._built[1].class_count()

    @property
    def class_names(self) -> list[str]:
        """The name of each class, by label. Empty if the digits have none, or there is a `label_map`."""
        return self._built[1].class_names()

    def stats(self) -> Stats:
        """Whether training waits for data, summed since the loader was made or its shard last changed."""
        return Stats(*self._built[1].stats())

    def _start_pass(self) -> tuple[Place, _native.Epoch]:
        loader, place = self._for_this_rank(), self._course.start_of(self.next_epoch)
        if place.position == 0:
            return place, loader.epoch(place.epoch)
        return place, loader.resume(loader.checkpoint(place.epoch, place.position))[2]

    def _known_shard(self) -> tuple[int, int] | None:
        # A program that never imported torch has no process group.
        distributed = sys.modules.get("torch.distributed")
        if (
            not self._setup.shard
            and distributed
            and distributed.is_available()
            and distributed.is_initialized()
        ):
            return distributed.get_rank(), distributed.get_world_size()
        return self._setup.shard

    def _for_this_rank(self) -> _native.Loader:
        shard = self._known_shard()
        if not shard and (ranks := _native.launcher_world_size()) > 1:
            raise ValueError(
                f"a launcher started {ranks} ranks, but torch.distributed has no process group; start one "
                "first, or pass shard=(rank, world_size), or shard=(0, 1) for all the data on every rank"
            )
        return self._for_shard(shard or WHOLE)

    def _for_shard(self, shard: tuple[int, int]) -> _native.Loader:
        built = self._built
        if built[0] != shard:
            self._built = built = shard, self._settings.build(*shard)
        return built[1]


def _converter(framework: str) -> Callable[[Any], Any] | None:
    if framework == "torch":
        import torch

        return torch.from_numpy
    if framework != "numpy":
        raise ValueError(f"there is no framework {framework!r}; write one of numpy, torch")
    return None


def _pair(name: str, value: Any, form: str, read: Callable[[str, Any], Any]) -> tuple[Any, Any]:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise ValueError(f"{name} is {value!r}; write it as {form}") from None
    return read(name, first), read(name, second)


def _floats(_name: str, values: Any) -> list[float]:
    return [float(value) for value in np.ravel(values)]
