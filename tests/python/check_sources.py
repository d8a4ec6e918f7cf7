"""Writes each form with the library that its users use, and compares what `pack` makes of it with the pixels.

python check_sources.py PROGRAM [DATA]
"""

import gzip
import io
import json
import pickle
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image, ImageOps

PROGRAM = Path(sys.argv[1]).resolve()
SCRATCH = tempfile.TemporaryDirectory()
RNG = np.random.default_rng(1)


def fresh(name=""):
    path = Path(tempfile.mkdtemp(dir=SCRATCH.name)) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def check(arguments, images, labels=None, within=0):
    out = fresh()
    subprocess.run([PROGRAM, "pack", *arguments, "--out", out], check=True, stdout=subprocess.DEVNULL)
    found = np.load(out / "images.npy")
    assert found.shape == np.shape(images), (arguments, found.shape)
    error = np.abs(found.astype(int) - images).max()
    assert error <= within, (arguments, error)
    assert labels is None or np.array_equal(np.load(out / "labels.npy"), labels), arguments
    return out


def saved(array):
    np.save(path := fresh("array.npy"), array)
    return path


def smooth(height, width):
    coarse = Image.fromarray(RNG.integers(0, 256, (6, 6, 3), dtype=np.uint8))
    return coarse.resize((width, height), Image.BICUBIC)


DIGITS = np.pad(RNG.integers(0, 256, (30, 20, 20), dtype=np.uint8), [(0, 0), (4, 4), (4, 4)])
PHOTOS = np.stack([smooth(32, 32) for _ in DIGITS])
LABELS = np.arange(30) * 7 % 10
ROWS, PLANES = DIGITS.reshape(30, -1), PHOTOS.transpose(0, 3, 1, 2).reshape(30, -1)


def arrays():
    floats = [(DIGITS / 255).astype(kind) for kind in ["f2", "f4", ">f8"]]
    for images in [*floats, ROWS / 256, ROWS.astype("f4"), ROWS.astype(int), np.asfortranarray(DIGITS)]:
        check(["--digits", saved(images), "--labels", saved(np.eye(10)[LABELS])], DIGITS, LABELS)
    check(["--digits", saved(DIGITS > 9), "--labels", saved(LABELS * 1.0)], (DIGITS > 9) * 255, LABELS)
    for images in [
        PLANES,
        PHOTOS.reshape(30, -1),
        np.asfortranarray(PHOTOS / 255),
        np.asfortranarray(PLANES),
    ]:
        check(["--backgrounds", saved(images)], PHOTOS)


def pickles():
    for protocol in range(6):
        for data, labels in [
            (PLANES, LABELS.tolist()),
            (np.asfortranarray(PLANES), LABELS),
            (PLANES, [*LABELS]),
        ]:
            for key in [str, str.encode]:
                path = fresh("test_batch")
                path.write_bytes(pickle.dumps({key("data"): data, key("labels"): labels}, protocol))
                check(["--backgrounds", path.parent, "--split", "test"], PHOTOS, LABELS)
        pairs = [((ROWS[at : at + 10] / 256).astype("f4"), LABELS[at : at + 10]) for at in [0, 10, 20]]
        (pickled := fresh("mnist.pkl.gz")).write_bytes(gzip.compress(pickle.dumps(tuple(pairs), protocol)))
        check(["--digits", pickled.parent, "--split", "train"], DIGITS[:10], LABELS[:10])
        check(["--digits", pickled, "--split", "test"], DIGITS[20:], LABELS[20:])
    for style in [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT]:
        with tarfile.open(archive := fresh("cifar-10-python.tar.gz"), "w:gz", format=style) as tar:
            tar.add(path, "long/" * 25 + "test_batch")
        archive.write_bytes(archive.read_bytes() + bytes(5000))
        check(["--backgrounds", archive, "--split", "test"], PHOTOS, LABELS)


def tables():
    last = pd.DataFrame(ROWS).assign(label=LABELS)
    unnamed = pd.DataFrame(np.c_[LABELS, ROWS])
    for name, write in [
        ("test.csv", last.to_csv),
        ("test.csv.gz", unnamed.to_csv),
        ("test.csv", lambda path: (last / 255).assign(label=LABELS).to_csv(path, sep=";", decimal=",")),
        ("test.tsv", lambda path: last.to_csv(path, sep="\t", header=False, index=False, encoding="utf-16")),
        ("test.csv", lambda path: np.savetxt(path, unnamed)),
        (
            "test.parquet",
            lambda path: last.rename(columns=str).to_parquet(path, compression="zstd", index=True),
        ),
        ("test.parquet", lambda path: (unnamed * 1.0).rename(columns=str).to_parquet(path, row_group_size=7)),
    ]:
        write(path := fresh(name))
        check(["--digits", path.parent, "--split", "test"], DIGITS, LABELS)


def encoded(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def hub():
    names = [f"class {number}" for number in range(10)]
    about = {"huggingface": json.dumps({"info": {"features": {"fine_label": {"names": names}}}})}
    cells = [{"bytes": encoded(Image.fromarray(photo), "png"), "path": None} for photo in PHOTOS]
    table = pa.table({"img": cells, "coarse_label": LABELS // 5, "fine_label": LABELS}, metadata=about)
    for options in [{"compression": "none", "use_dictionary": False}, {"data_page_version": "2.0"}]:
        folder = fresh()
        for shard in range(3):
            path = folder / f"train-{shard:05}-of-00003.parquet"
            pq.write_table(table.slice(10 * shard, 10), path, row_group_size=4, **options)
        out = check(["--backgrounds", folder, "--split", "train"], PHOTOS, LABELS)
        assert json.loads((out / "classes.json").read_text()) == names


def pictures():
    photo = smooth(45, 70)
    files = [encoded(photo.convert(mode), "png") for mode in ["1", "L", "LA", "P", "RGB", "RGBA"]]
    files += [encoded(photo.convert(mode), "jpeg") for mode in ["L", "CMYK"]]
    files += [encoded(photo, "jpeg", subsampling=level, progressive=level == 1) for level in range(3)]
    for orientation in range(1, 9):
        (exif := Image.Exif())[0x112] = orientation
        files += [encoded(photo, kind, exif=exif) for kind in ["png", "jpeg"]]
    for file in files:
        (path := fresh("photo.jpg")).write_bytes(file)
        image = Image.open(path)
        upright = ImageOps.exif_transpose(image).convert("RGB")
        check(["--backgrounds", path.parent], [upright], within=int(image.mode == "CMYK"))

    (large := smooth(700, 1001)).save(path := fresh("large.png"))
    check(["--backgrounds", path], [large.resize((732, 512), Image.BILINEAR)])
    check(
        ["--backgrounds", path, "--size", "70x60"],
        [large.resize((100, 70), Image.BILINEAR).crop((20, 0, 80, 70))],
    )


def published(data):
    mnist = [
        gzip.decompress((data / f"mnist/t10k-{name}-ubyte.gz").read_bytes())
        for name in ["images-idx3", "labels-idx1"]
    ]
    images, labels = np.frombuffer(mnist[0], "u1", offset=16), np.frombuffer(mnist[1], "u1", offset=8)
    check(["--digits", data / "hub", "--split", "test"], images.reshape(-1, 28, 28), labels)
    photos = [Image.open(path) for path in sorted((data / "BSDS500/train").glob("*.jpg"))]
    middles = [np.asarray(it)[80:401] if it.height > it.width else np.asarray(it)[:, 80:401] for it in photos]
    check(["--backgrounds", data / "BSDS500", "--split", "train", "--size", "321"], middles)


for group in [arrays, pickles, tables, hub, pictures]:
    group()
if len(sys.argv) > 2:
    published(Path(sys.argv[2]))
print("Every form gives its pixels.")
