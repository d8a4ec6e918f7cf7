"""What a batch holds, and how long its memory lasts."""

import csv
import gc
import pickle
import threading

import numpy as np
import pytest
import torch
from common import DIGITS, marks, program, run, small

frameworks = pytest.mark.parametrize("framework", ["numpy", "torch"])


@frameworks
@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("layout, shape", [("nchw", (16, 3, 20, 24)), ("nhwc", (16, 20, 24, 3))])
def test_every_type_and_layout_shows_the_same_picture(framework, dtype, layout, shape):
    settings = {"size": (20, 24), "masks": True}
    batch = next(iter(small(framework=framework, dtype=dtype, layout=layout, **settings)))
    images, labels = batch
    kind = torch.Tensor if framework == "torch" else np.ndarray
    assert all(type(it) is kind for it in (images, labels, batch.masks, batch.samples["digit"]))
    assert images is batch[0] is batch.images and labels is batch[1] is batch.labels

    images, labels, masks = map(np.asarray, (images, labels, batch.masks))
    assert (images.shape, images.dtype, labels.dtype) == (shape, dtype, np.int64)
    plain = next(iter(small(dtype="uint8", **settings)))
    expected = plain.images if dtype == "uint8" else plain.images / np.float32(255)
    assert np.array_equal(images if layout == "nchw" else images.transpose(0, 3, 1, 2), expected)
    assert masks.shape == (16, 20, 24) and np.array_equal(masks, plain.masks)
    assert np.array_equal(labels, DIGITS.labels[np.asarray(batch.samples["digit"])])


def test_a_mask_is_the_plain_digit():
    batch = next(iter(small(method="plain", sigma=0, channels=1, masks=True, dtype=np.uint8)))
    assert batch.masks.any() and np.array_equal(batch.masks, batch.images[:, 0])
    assert next(iter(small())).masks is None


def test_normalising_takes_one_number_or_one_for_each_channel():
    std = np.float32([0.2, 0.25, 0.5])
    expected = (next(iter(small())).images - 0.5) / std[:, None, None]
    assert np.allclose(next(iter(small(normalize=(0.5, std)))).images, expected, atol=1e-6)


@frameworks
def test_batches_are_the_loaders_own_memory_which_it_uses_again(framework):
    loader = small(48, framework=framework, workers=0)
    addresses, decoys = set(), []
    for batch in (batch for _ in range(10) for batch in loader):
        addresses.add(np.asarray(batch.images).ctypes.data)
        # These would take the place of any copy that was freed.
        decoys.append(np.empty(batch.images.shape, np.float32))
    assert len(addresses) == 2


@frameworks
def test_a_view_outlives_its_batch_and_its_loader(framework):
    loader = small(framework=framework, masks=True)
    batch = next(iter(loader))
    views = [batch.images[3:, 1], batch.masks[2], batch.labels[1:], batch.samples["digit"][1:]]
    for view in views:
        view += 1
    expected = [np.asarray(view).copy() for view in views]
    del batch
    assert len({mark for _ in range(20) for mark in marks(loader)}) == 1000
    del loader
    gc.collect()
    marks(small(seed=1, masks=True))
    assert all(map(np.array_equal, views, expected))


def test_a_batch_is_not_overwritten_during_an_asynchronous_copy():
    loader, go, copies = small(framework="torch"), threading.Event(), []

    def copy_later(tensor):
        go.wait()
        copies.append(tensor.clone())

    thread = threading.Thread(
        target=copy_later, args=[next(iter(loader)).to("cpu", non_blocking=True).images]
    )
    thread.start()
    for _ in range(20):
        marks(loader)
    go.set()
    thread.join()
    assert torch.equal(copies[0], next(loader.epoch(0)).images)


def test_writing_to_batches_changes_no_later_one():
    loader = small()
    for images, labels in loader:
        images[:], labels[:] = 0, 0
    assert marks(loader.epoch(0)) == marks(small())


@frameworks
def test_a_batch_moves_to_a_device_whole(framework):
    batch = next(iter(small(framework=framework, masks=True)))
    moved = batch.to("meta")
    assert all(it.is_meta for it in (moved.images, moved.labels, moved.masks))
    assert moved.samples["digit"] is batch.samples["digit"]


@frameworks
def test_a_batch_pickles(framework):
    batch = next(iter(small(framework=framework)))
    copy = pickle.loads(pickle.dumps(batch))
    assert marks([copy]) == marks([batch]) and (copy.samples["digit"] == batch.samples["digit"]).all()


def test_samples_are_the_columns_of_an_export(tmp_path):
    methods = ["inverse", "two-color", "color-ink"]
    loader = small(method=methods, palette=[(9 * n, 0, 7) for n in range(10)], aligned=0.5, shift=(-2, 2))
    loader.export(tmp_path)
    rows = list(csv.DictReader((tmp_path / "000/samples.csv").read_text().splitlines()))
    batches = list(loader)
    assert list(batches[0].samples) == list(rows[0])
    for name in rows[0]:
        column = np.concatenate([batch.samples[name] for batch in batches])
        read = {
            "i": lambda text: int(text or -1),
            "f": np.float32,
            "b": lambda text: text == "true",
            "U": str,
        }[column.dtype.kind]
        if name.endswith("_color"):
            expected = [list(bytes.fromhex(row[name][1:])) or [-1] * 3 for row in rows]
        else:
            expected = [read(row[name]) for row in rows]
        assert column.tolist() == expected, name


def test_numpy_batches_never_import_torch():
    assert run(*program("marks(small()); print('torch' in sys.modules)")) == "False\n"
