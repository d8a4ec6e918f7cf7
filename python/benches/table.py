"""Prints the tables of docs/python.md. `scripts/bench python` runs it.

The cases take turns, so that a noisy spell of the machine touches them all.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from mnist_overlay import Backgrounds, Digits, Loader
from torch_loader import Overlay, torch_loader

ROUNDS, TURN = 7, 0.8
SIGMA, WORKERS = 0.1, 2
# One of these batches takes longer than Ctrl-C may.
SLOW: dict[str, Any] = {"method": "plain", "size": 256, "blur": 8, "dtype": "uint8", "batch_size": 500}


def rate(batches: Iterator[Any]) -> float:
    """It warms up for a tenth of the time, as the command does."""
    for seconds in TURN / 10, TURN:
        samples, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            samples += next(batches).shape[0]
    return samples / elapsed


def for_ever(loader: Iterable[Any]) -> Iterator[Any]:
    return chain.from_iterable(repeat(loader))


def python_rate(files: list[Path], batch_size: int) -> float:
    """It opens the files anew, as the command must."""
    sources = Digits.open(files[:2]), Backgrounds.open(files[2])
    loader = Loader(*sources, sigma=SIGMA, workers=WORKERS, batch_size=batch_size, framework="torch")
    return rate(images for images, _ in for_ever(loader))


def rust_rate(files: list[Path], batch_size: int) -> float:
    """The wheel's own command, so that both sides are one build of the engine."""
    options = (
        f"--json --shuffle --sigma {SIGMA} --workers {WORKERS} --batch-size {batch_size} --seconds {TURN}"
    )
    sources = [
        f"--{name}={file}" for name, file in zip(["digits", "labels", "backgrounds"], files, strict=True)
    ]
    output = subprocess.check_output(
        [sys.executable, "-m", "mnist_overlay", "bench", *options.split(), *sources]
    )
    return float(json.loads(output)["samples_per_second"])


def print_rates(folder: Path) -> None:
    rng = np.random.default_rng(0)
    digits = rng.integers(0, 256, (60_000, 28, 28), np.uint8)
    photos = rng.integers(0, 256, (50_000, 3, 32, 32), np.uint8)
    files = [folder / name for name in ("images.npy", "labels.npy", "photos.npy")]
    for file, array in zip(files, [digits, rng.integers(0, 10, len(digits)), photos], strict=True):
        np.save(file, array)

    cases: dict[tuple[str, int], Callable[[], float]] = {}
    for size in 256, 16:
        cases["rust", size] = partial(rust_rate, files, size)
        cases["python", size] = partial(python_rate, files, size)
    cases["peer", 256] = partial(rate, for_ever(torch_loader(Overlay(digits, photos, SIGMA), 256, WORKERS)))
    rounds = [{name: measure() for name, measure in cases.items()} for _ in range(ROUNDS)]
    rates = {name: median(one[name] for one in rounds) for name in cases}

    print(f"Medians of {ROUNDS} rounds\n\n| Route | Batch | Samples/s | Ratio |\n|---|--:|--:|---|")
    for size in 256, 16:
        ours, rust = rates["python", size], rates["rust", size]
        peer = f"; {ours / rates['peer', size]:.0f} × `DataLoader`" if ("peer", size) in rates else ""
        print(f"| Rust | {size} | {rust / 1e3:.0f}k | |")
        print(f"| Python, to torch tensors | {size} | {ours / 1e3:.0f}k | {ours / rust:.2f} × Rust{peer} |")
    print(f"| A `Dataset` behind torch's `DataLoader` | 256 | {rates['peer', 256] / 1e3:.1f}k | |")


def stop_and_drop() -> tuple[float, float]:
    """The seconds from Ctrl-C to its exception, and those that dropping the busy loader then takes."""
    sent = []

    def interrupt() -> None:
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    batches = iter(Loader(Digits.demo("train"), **SLOW))
    with suppress(KeyboardInterrupt):
        next(batches)
        threading.Timer(np.random.uniform(0.02, 0.06), interrupt).start()
        sum(1 for _ in batches)
    stopped = time.perf_counter()
    del batches
    return stopped - sent[0], time.perf_counter() - stopped


def exit_time() -> float:
    code = f"""
from mnist_overlay import Digits, Loader
batches = iter(Loader(Digits.demo("train"), **{SLOW}))
next(batches)
print(flush=True)"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as child:
        assert child.stdout and child.stdout.readline()
        start = time.perf_counter()
    return time.perf_counter() - start


def print_delays() -> None:
    # A shell's background job starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    stops, drops = zip(*(stop_and_drop() for _ in range(ROUNDS)), strict=True)
    exits = [exit_time() for _ in range(ROUNDS)]
    print(f"\n| With the workers busy | The longest of {ROUNDS}, ms |\n|---|--:|")
    for name, times in ("Ctrl-C", stops), ("Dropping the loader", drops), ("The interpreter's exit", exits):
        print(f"| {name} | {max(times) * 1e3:.0f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_rates(Path(folder))
    print_delays()
