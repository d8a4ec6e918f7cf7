"""Opens everyday files beside the usual Python routes, and prints the table of docs/formats.md.

python opening.py PROGRAM DATA

DATA holds MNIST's `.gz` files in `mnist/`, the hub's test file in `hub/`, and `BSDS500/train`.
"""

import gzip
import io
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import pyarrow.parquet as pq  # type: ignore[import-untyped, unused-ignore]
from PIL import Image

PROGRAM, DATA = sys.argv[1], Path(sys.argv[2])
# A child's peak memory starts from its parent's, so a small parent of its own measures it.
MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)"""


def ours(*arguments: str | Path) -> tuple[float, float]:
    """The seconds and megabytes of the whole command."""
    seconds, megabytes = subprocess.check_output([sys.executable, "-c", MEASURE, PROGRAM, *arguments]).split()
    return float(seconds), float(megabytes)


def with_pillow(folder: Path) -> object:
    return [np.asarray(Image.open(path).convert("RGB")) for path in sorted(folder.rglob("*.jpg"))]


def with_pyarrow(folder: Path) -> object:
    table = pq.read_table(folder)  # type: ignore[no-untyped-call, unused-ignore]
    images = [np.asarray(Image.open(io.BytesIO(cell["bytes"]))) for cell in table["image"].to_pylist()]
    return np.stack(images), table["label"].to_numpy()


def with_pandas(path: Path) -> object:
    return pd.read_csv(path, header=None)


def row(name: str, path: Path, tenfold: Path, peer_name: str, peer: Callable[[Path], object]) -> None:
    own, peers = [], []
    for _ in range(5):
        own.append(ours("inspect", path))
        start = time.perf_counter()
        peer(path)
        peers.append(time.perf_counter() - start)
    seconds, megabytes = statistics.median_low(own)
    large = statistics.median_low(ours("inspect", tenfold) for _ in range(3))
    with tempfile.TemporaryDirectory() as out:
        kind = ["--backgrounds", tenfold, "--size", "128"] if peer is with_pillow else ["--digits", tenfold]
        packing = ours("pack", *map(str, kind), "--split", "test", "--out", out)[1]
    print(
        f"| {name} | {seconds * 1e3:.0f} ms, {megabytes:.0f} MB | {statistics.median(peers) / seconds:.1f} × "
        f"{peer_name} | {large[0] * 1e3:.0f} ms, {large[1]:.0f} MB | {packing:.0f} MB |",
        flush=True,
    )


def write_table(path: Path) -> None:
    images = np.frombuffer(
        gzip.decompress((DATA / "mnist/train-images-idx3-ubyte.gz").read_bytes()), "u1", offset=16
    )
    labels = np.frombuffer(
        gzip.decompress((DATA / "mnist/train-labels-idx1-ubyte.gz").read_bytes()), "u1", offset=8
    )
    cells = [str(value) for value in range(256)]
    rows = np.c_[labels, images.reshape(-1, 784)].tolist()
    path.write_text("".join(",".join([cells[value] for value in values]) + "\n" for values in rows))


def main(scratch: Path) -> None:
    write_table(scratch / "once.csv")
    (scratch / "hub").mkdir()
    for copy in range(10):
        shutil.copytree(DATA / "BSDS500/train", scratch / f"photos/{copy}")
        shutil.copy(
            DATA / "hub/test-00000-of-00001.parquet", scratch / f"hub/test-{copy:05}-of-00010.parquet"
        )
        with (scratch / "tenfold.csv").open("ab") as file:
            file.write((scratch / "once.csv").read_bytes())
    print("| Files | Opening | Speed against | Ten times as much | `pack` of that |\n|---|--:|---|--:|--:|")
    row(
        "BSDS500's 200 training photographs",
        DATA / "BSDS500/train",
        scratch / "photos",
        "Pillow",
        with_pillow,
    )
    row("The hub's 10,000 test digits", DATA / "hub", scratch / "hub", "pyarrow with Pillow", with_pyarrow)
    row(
        "CSV of 60,000 digits",
        scratch / "once.csv",
        scratch / "tenfold.csv",
        "`pandas.read_csv`",
        with_pandas,
    )


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
