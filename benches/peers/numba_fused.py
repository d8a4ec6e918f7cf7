"""Times an expert's own kernel, compiled for this CPU, and prints samples per second.

It pairs a digit with a random background, blends by inversion, adds Gaussian noise, clamps, and
hands over a float32 NCHW batch in [0, 1]. Inputs are random bytes of the real training sizes. Its
digits are resized outside the clock and it need not be reproducible: both favour it.

Noise is a 16-bit inverse-CDF table indexed by SplitMix64.
"""

import argparse
import time
from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DIGITS, BACKGROUNDS = 60_000, 50_000


def batches(size: int, sigma: float) -> Iterator[Array]:
    rng = np.random.default_rng(0)
    u64, f32 = np.uint64, np.float32
    digits = rng.integers(0, 256, (DIGITS, 1024), dtype=np.uint8)
    backgrounds = rng.integers(0, 256, (BACKGROUNDS, 3, 1024), dtype=np.uint8)
    table = np.array([sigma * NormalDist().inv_cdf((k + 0.5) / 65536) for k in range(65536)], f32)

    @numba.njit(parallel=True, fastmath=True)
    def make(
        digits: Array,
        backgrounds: Array,
        table: Array,
        i: Array,
        j: Array,
        seeds: Array,
        words: Array,
        picks: Array,
        out: Array,
    ) -> None:
        for n in numba.prange(len(i)):  # type: ignore[attr-defined, no-untyped-call, unused-ignore]
            m, c, x = digits[i[n]], backgrounds[j[n]], out[n]
            if sigma:
                word, seed = words[n], seeds[n]
                for k in range(768):
                    z = seed + u64(k) * u64(0x9E3779B97F4A7C15)
                    z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
                    z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
                    word[k] = z ^ (z >> u64(31))
            for plane in range(3):
                for k in range(1024):
                    b = f32(c[plane, k]) * f32(1 / 255)
                    x[plane, k] = b + f32(m[k]) * f32(1 / 255) * (f32(1) - f32(2) * b)
                if sigma:
                    for k in range(1024):
                        x[plane, k] = min(max(x[plane, k] + table[picks[n, plane, k]], f32(0)), f32(1))

    out, words = np.empty((size, 3, 1024), f32), np.empty((size, 768), u64)
    picks = words.view(np.uint16).reshape(size, 3, 1024)
    while True:
        i, j = rng.integers(0, DIGITS, size), rng.integers(0, BACKGROUNDS, size)
        make(digits, backgrounds, table, i, j, rng.integers(0, 2**63, size, u64), words, picks, out)
        yield out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sigma", type=float, default=0.1, help="as a fraction of full scale")
    parser.add_argument("--batch-size", type=int, default=256)
    parser.add_argument("--seconds", type=float, default=4)
    args = parser.parse_args()

    stream = batches(args.batch_size, args.sigma)
    for _ in range(8):
        next(stream)
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < args.seconds:
        next(stream)
        count += args.batch_size
    print(round(count / elapsed))


if __name__ == "__main__":
    main()
