"""Reads the command's exports with NumPy, and redraws them with Pillow.

check_exports.py PROGRAM [DATA]

With a folder of real data, every method is checked on all 10,000 test digits.
"""

import csv
import gzip
import io
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

PROGRAM = sys.argv[1]
METHODS = ["inverse", "random-color", "two-color", "difference", "plain"]


def export(*options):
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([PROGRAM, "export", "--split=test", "--out", out, *options], check=True)
        folder = Path(out, "000")
        data, labels = np.load(folder / "data.npy"), np.load(folder / "labels.npy")
        saved = io.BytesIO()
        np.save(saved, data)
        assert saved.getvalue() == (folder / "data.npy").read_bytes()
        with open(folder / "samples.csv") as table:
            return data, labels, list(csv.DictReader(table))


def check_methods(digits, labels, backgrounds, *sources):
    resized = [Image.fromarray(digit).resize((32, 32), Image.Resampling.BILINEAR) for digit in digits]
    masks = np.array(resized, np.float64)[..., None]
    for method in METHODS:
        data, found_labels, rows = export("--method", method, *sources)
        assert (data.dtype, found_labels.dtype) == (np.uint8, np.uint8)
        assert np.array_equal(found_labels, labels)
        for m, found, row in zip(masks, data, rows, strict=True):
            c = backgrounds[int(row["background"] or 0)].astype(np.float64)
            ink, paper = (
                np.array(list(bytes.fromhex(row[name][1:] or "000000")))
                for name in ("digit_color", "background_color")
            )
            a, b = {"inverse": (255 - c, c), "random-color": (ink, c)}.get(method, (ink, paper))
            mixed = np.round((m * a + (255 - m) * b) / 255)
            expected = {"difference": abs(c - m), "plain": m}.get(method, mixed)
            assert (found == expected).all(), (method, row)
    print(f"every method equals Pillow's resize and the formula on {len(digits)} digits")


def check_what_python_writes(folder):
    rng = np.random.default_rng(0)
    digits, labels = rng.integers(0, 256, (200, 28, 28), np.uint8), np.arange(200) % 10
    planes = rng.integers(0, 256, (30, 3072), np.uint8)
    backgrounds = planes.reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
    for protocol, save in [(2, np.savez), (3, np.savez), (4, np.savez_compressed)]:
        save(folder / "mnist.npz", x_test=digits, y_test=labels)
        batch = {b"data": planes, b"labels": [3] * 30, b"batch_label": b"made up"}
        (folder / "test_batch").write_bytes(pickle.dumps(batch, protocol))
        check_methods(digits, labels, backgrounds, "--digits", folder, "--backgrounds", folder)


def check_real_files(folder):
    def read(name, offset):
        return np.frombuffer(gzip.decompress((folder / "mnist" / name).read_bytes()), np.uint8)[offset:]

    digits = read("t10k-images-idx3-ubyte.gz", 16).reshape(10_000, 28, 28)
    records = np.fromfile(folder / "cifar-10-batches-bin/test_batch.bin", np.uint8).reshape(-1, 3073)
    backgrounds = records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
    labels = read("t10k-labels-idx1-ubyte.gz", 8)
    check_methods(digits, labels, backgrounds, "--digits", folder, "--backgrounds", folder)


def check_types_and_layouts():
    nhwc, _, _ = export("--demo", "--sigma=0.1")
    nchw, _, _ = export("--demo", "--sigma=0.1", "--dtype=f32", "--layout=nchw")
    assert nchw.dtype == np.float32
    assert np.array_equal(nchw, nhwc.transpose(0, 3, 1, 2).astype(np.float32) / 255)


check_types_and_layouts()
with tempfile.TemporaryDirectory() as scratch:
    check_what_python_writes(Path(scratch))
if len(sys.argv) > 2:
    check_real_files(Path(sys.argv[2]))
