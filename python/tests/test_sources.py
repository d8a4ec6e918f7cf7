"""Opening, cutting and pickling digits and backgrounds."""

import copy
import gzip
import io
import pickle
import struct

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import torch
from common import BACKGROUNDS, DIGITS, arrays, marks, save_digits
from mnist_overlay import Backgrounds, Digits, Loader
from PIL import Image

IMAGES, LABELS = arrays(DIGITS)
PICTURES, PICTURE_LABELS = arrays(BACKGROUNDS)


def assert_holds(source, images, labels):
    """Also after pickling."""
    for it in source, pickle.loads(pickle.dumps(source)):
        assert len(it) == len(images) and np.array_equal(it.labels, labels)
        assert all(np.array_equal(it.image(index), image) for index, image in enumerate(images))


def test_digits_open_from_a_folder_an_archive_or_their_files(tmp_path):
    for folder in "idx", "keras":
        (tmp_path / folder).mkdir()
    header = struct.pack(">4I", 0x803, *IMAGES.shape)
    (tmp_path / "idx/t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(header + IMAGES.tobytes()))
    (tmp_path / "idx/t10k-labels-idx1-ubyte").write_bytes(
        struct.pack(">2I", 0x801, 1000) + bytes(list(LABELS))
    )
    np.savez(tmp_path / "keras/mnist.npz", x_test=IMAGES, y_test=LABELS)
    assert_holds(Digits.open(str(tmp_path), "test", name="idx"), IMAGES, LABELS)
    assert_holds(Digits.open(tmp_path / "keras/mnist.npz", "test"), IMAGES, LABELS)
    assert_holds(Digits.open(save_digits(tmp_path)), IMAGES, LABELS)


def test_backgrounds_open_from_cifar_or_an_array(tmp_path):
    planes = PICTURES.transpose(0, 3, 1, 2).reshape(len(PICTURES), -1)
    np.column_stack([PICTURE_LABELS.astype(np.uint8), planes]).tofile(tmp_path / "test_batch.bin")
    assert_holds(Backgrounds.open(tmp_path / "test_batch.bin"), PICTURES, PICTURE_LABELS)
    np.save(tmp_path / "pictures.npy", PICTURES)
    assert_holds(Backgrounds.open(tmp_path / "pictures.npy"), PICTURES, None)


def test_a_folder_of_photographs_opens_whole_and_can_be_shrunk(tmp_path):
    Image.fromarray(PICTURES[0]).save(tmp_path / "a.png")
    Image.new("RGB", (60, 40), (128, 128, 128)).save(tmp_path / "b.jpg")
    reports = []
    photographs = Backgrounds.open(tmp_path, progress=lambda *report: reports.append(report))
    assert_holds(photographs, [PICTURES[0], np.full((40, 60, 3), 128)], None)
    assert reports[-1] == (2, 2)
    assert_holds(Backgrounds.open(tmp_path, shrink_to=32), [PICTURES[0], np.full((32, 48, 3), 128)], None)


def test_scans_in_folders_by_class_open_once_their_ink_is_said(tmp_path):
    for label, name in enumerate(["cat", "dog"]):
        (tmp_path / name).mkdir()
        Image.fromarray(255 - IMAGES[label]).save(tmp_path / name / "scan.png")
    with pytest.raises(ValueError, match="dark_on_light"):
        Digits.open(tmp_path)
    digits = Digits.open(tmp_path, dark_on_light=True)
    assert_holds(digits, IMAGES[:2], [0, 1])
    assert digits.class_names == Loader(digits, method="plain").class_names == ["cat", "dog"]


def test_digits_open_from_parquet_and_csv(tmp_path):
    images, labels = IMAGES[:20], LABELS[:20]
    files = [io.BytesIO() for _ in images]
    for image, file in zip(images, files, strict=True):
        Image.fromarray(image).save(file, "png")
    table = {"image": [{"bytes": file.getvalue(), "path": "x.png"} for file in files], "label": labels}
    pyarrow.parquet.write_table(pyarrow.table({**table, "parity": labels % 2}), tmp_path / "test.parquet")
    assert_holds(Digits.open(tmp_path, "test"), images, labels)
    assert_holds(Digits.open(tmp_path / "test.parquet", label_column="parity"), images, labels % 2)
    np.savetxt(tmp_path / "digits.csv", np.column_stack([images.reshape(20, -1), labels]), "%d", ",")
    assert_holds(Digits.open(tmp_path / "digits.csv", label_column="last"), images, labels)


def test_arrays_may_have_any_strides_or_be_tensors():
    for images in IMAGES, np.asfortranarray(IMAGES), IMAGES[..., None], torch.from_numpy(IMAGES)[:, None]:
        assert_holds(Digits.from_arrays(images, torch.from_numpy(LABELS)), IMAGES, LABELS)
    assert_holds(
        Digits.from_arrays(IMAGES[::-2, :20] > 0, LABELS[::-2]), (IMAGES[::-2, :20] > 0) * 255, LABELS[::-2]
    )
    for pictures in PICTURES, PICTURES.transpose(0, 3, 1, 2):
        assert_holds(Backgrounds.from_arrays(pictures, PICTURE_LABELS), PICTURES, PICTURE_LABELS)
    mixed = [PICTURES[0, :20], PICTURES[1, :, :9]]
    assert_holds(Backgrounds.from_arrays(mixed), mixed, None)


def test_arrays_are_copied_and_their_loader_pickles_as_the_same_stream():
    images = IMAGES.copy()
    backgrounds = Backgrounds.from_arrays(PICTURES.transpose(0, 3, 1, 2))
    loader = Loader(Digits.from_arrays(images, LABELS).subset(range(9)), backgrounds)
    images[:] = 0
    assert pickle.loads(pickle.dumps(loader)).state_dict() == loader.state_dict()
    assert marks(loader) == marks(Loader(DIGITS.subset(range(9)), BACKGROUNDS))


def test_subsets_take_any_integers():
    for indices in range(8, 2, -2), [8, 6, 4], np.uint8([8, 6, 4]), torch.tensor([8, 6, 4]), iter([8, 6, 4]):
        assert_holds(DIGITS.subset(indices), IMAGES[8:2:-2], LABELS[8:2:-2])
    chosen = np.isin(LABELS[:100], [3, 7])
    assert_holds(DIGITS.subset(range(100)).with_classes({3, 7}), IMAGES[:100][chosen], LABELS[:100][chosen])


def test_a_pickle_holds_the_way_to_the_files_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pickled = pickle.dumps(Digits.open([path.name for path in save_digits(tmp_path)]).subset(range(900)))
    monkeypatch.chdir("/")
    assert len(pickled) < 2000
    assert_holds(pickle.loads(pickled), IMAGES[:900], LABELS[:900])


def test_a_copy_of_a_loader_shares_its_sources_and_needs_no_files(tmp_path):
    paths = save_digits(tmp_path)
    digits = Digits.open(paths)
    loader = Loader(digits, method="plain")
    for path in paths:
        path.unlink()
    assert marks(copy.deepcopy(loader)) == marks(loader)
    assert len(copy.copy(digits)) == 1000


def test_a_tilde_is_the_home_folder_in_every_path(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text("method = 'plain'")
    loader = Loader(Digits.open([f"~/{path.name}" for path in save_digits(tmp_path)]), recipe="~/mine.toml")
    loader.export("~/sets")
    loader.preview().save("~/sheet.png")
    assert (tmp_path / "sets/000").is_dir() and (tmp_path / "sheet.png").is_file()


@pytest.mark.parametrize(
    "make, error, message",
    [
        (lambda: Digits.open("no/such/folder", "train"), FileNotFoundError, "no/such/folder"),
        (lambda: Digits.demo("trian"), ValueError, "did you mean train"),
        (lambda: Digits(), TypeError, "Digits.open"),
        (lambda: Digits.from_arrays(IMAGES / 255, LABELS), ValueError, "float64; convert"),
        (lambda: Digits.from_arrays(IMAGES.reshape(-1, 784), LABELS), ValueError, r"\(N, H, W\)"),
        (lambda: Digits.from_arrays(IMAGES, LABELS[1:]), ValueError, "999"),
        (lambda: Digits.from_arrays(IMAGES, LABELS - 1), ValueError, "labels include -1"),
        (lambda: Digits.from_arrays(IMAGES, LABELS / 2), ValueError, "integers"),
        (lambda: Digits.from_arrays(IMAGES[:0], []), ValueError, "no "),
        (lambda: Backgrounds.from_arrays(IMAGES), ValueError, r"\(N, H, W, 3\)"),
        (lambda: Backgrounds.from_arrays([]), ValueError, "no "),
        (lambda: DIGITS.subset(LABELS == 3), ValueError, "bool"),
        (lambda: DIGITS.subset([-1]), ValueError, "indices include -1"),
        (lambda: DIGITS.subset(range(2**32)), ValueError, "1000"),
        (lambda: DIGITS.image(1000), ValueError, "no image 1000"),
    ],
)
def test_bad_data_is_an_ordinary_exception_that_says_why(make, error, message):
    with pytest.raises(error, match=message):
        make()


@pytest.mark.parametrize("workers", [0, 2])
def test_a_changed_file_is_an_exception_wherever_it_is_met(tmp_path, workers):
    paths = save_digits(tmp_path)
    loader = Loader(Digits.open(paths), method="plain", workers=workers)
    np.save(paths[0], IMAGES[:500])
    batches = iter(loader)
    uses = [batches.__next__, batches.__next__, loader.state_dict, loader.preview]
    for use in *uses, lambda: loader.export(tmp_path / "sets"):
        with pytest.raises(ValueError, match="images.npy.*changed"):
            use()
    assert loader.next_epoch == 0
