"""Time what a Python user would pick for the fully augmented job.

    warped.py PEER [--size 32] [--batch-size 256] [--seconds 4]

The job is this recipe, as a float32 NCHW batch in [0, 1], over 200 photographs of 321×481:

    rotate = [-30, 30]   scale = [0.8, 1.2]   shift = [-3, 3]   blur = [0.4, 1.0]   sigma = 0.1

Inputs are random bytes. The peers resize their digits outside the clock, keep floats between the
stages and need not be reproducible: all of that favours them. It prints samples per second.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DIGITS, PHOTOS, HEIGHT, WIDTH, SIGMA, RADIUS = 60_000, 200, 321, 481, 0.1, 4
CORES = len(os.sched_getaffinity(0))


def inputs(rng: np.random.Generator, side: int) -> tuple[Array, Array]:
    count = DIGITS * 32 * 32 // (side * side)
    return rng.integers(0, 256, (count, side, side), np.uint8), rng.integers(
        0, 256, (PHOTOS, 3, HEIGHT, WIDTH), np.uint8
    )


def draws(rng: np.random.Generator, size: int, side: int, digits: int) -> tuple[Array, Array, Array]:
    """Each sample's digit, photograph and corner; its matrix from output to input; and its blur."""
    picks = np.stack(
        [rng.integers(0, bound, size) for bound in (digits, PHOTOS, HEIGHT - side + 1, WIDTH - side + 1)], 1
    )
    angle, scale = np.radians(rng.uniform(-30, 30, size)), rng.uniform(0.8, 1.2, size)
    cos, sin, centre = np.cos(angle) / scale, np.sin(angle) / scale, (side - 1) / 2
    x, y = centre + rng.integers(-3, 4, (2, size))
    matrices = np.stack([cos, -sin, centre - cos * x + sin * y, sin, cos, centre - sin * x - cos * y], 1)
    return picks, matrices.astype(np.float32), rng.uniform(0.4, 1.0, size).astype(np.float32)


def numba_fused(size: int, side: int, seconds: float) -> float:
    """An expert's own kernel, compiled for this CPU and this size, on all cores."""
    import numba

    rng = np.random.default_rng(0)
    digits, photos = inputs(rng, side)
    digits = np.pad(digits, ((0, 0), (1, 2), (1, 2))).reshape(len(digits), -1)
    table = np.array([SIGMA * NormalDist().inv_cdf((k + 0.5) / 65536) for k in range(65536)], np.float32)
    u64, f32, plane, wide, taps = np.uint64, np.float32, side * side, side + 2 * RADIUS, 2 * RADIUS + 1

    @numba.njit(parallel=True, fastmath=True)
    def make(
        digits: Array,
        photos: Array,
        table: Array,
        picks: Array,
        matrices: Array,
        blurs: Array,
        seeds: Array,
        out: Array,
    ) -> None:
        for core in numba.prange(CORES):  # type: ignore[attr-defined, no-untyped-call, unused-ignore]
            mask, at, fx, fy = (
                np.empty(plane, f32),
                np.empty(plane, np.uint32),
                np.empty(plane, f32),
                np.empty(plane, f32),
            )
            rows, columns, weight = (
                np.empty(side * wide + taps, f32),
                np.empty(wide * wide, f32),
                np.empty(taps, f32),
            )
            blurred, words = np.empty(side * wide, f32), np.empty(3 * plane // 4, u64)
            noise = words.view(np.uint16)
            for n in range(core * len(out) // CORES, (core + 1) * len(out) // CORES):
                digit, m, top, left = digits[picks[n, 0]], matrices[n], picks[n, 2], picks[n, 3]
                for k in range(plane):
                    px, py = f32(np.int32(k) % np.int32(side)), f32(np.int32(k) // np.int32(side))
                    u = min(max(m[0] * px + m[1] * py + m[2] + f32(1), f32(0)), f32(side + 1))
                    v = min(max(m[3] * px + m[4] * py + m[5] + f32(1), f32(0)), f32(side + 1))
                    i, j = np.int32(u), np.int32(v)
                    at[k], fx[k], fy[k] = j * np.int32(side + 3) + i, u - f32(i), v - f32(j)
                for k in range(plane):
                    p = u64(at[k])
                    nw, ne, sw, se = (
                        f32(digit[p]),
                        f32(digit[p + u64(1)]),
                        f32(digit[p + u64(side + 3)]),
                        f32(digit[p + u64(side + 4)]),
                    )
                    above, below = nw + fx[k] * (ne - nw), sw + fx[k] * (se - sw)
                    mask[k] = (above + fy[k] * (below - above)) * f32(1 / 255)
                for t in range(taps):
                    weight[t] = np.exp(f32(-0.5 * (t - RADIUS) ** 2) / (blurs[n] * blurs[n]))
                weight /= weight.sum()
                w0, w1, w2, w3, w4 = weight[0], weight[1], weight[2], weight[3], weight[4]
                for k in range(len(words)):
                    z = seeds[n] + u64(k) * u64(0x9E3779B97F4A7C15)
                    z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
                    z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
                    words[k] = z ^ (z >> u64(31))
                for channel in range(3):
                    for y in range(side):
                        paper, ink, row = (
                            photos[picks[n, 1], channel, top + y, left:],
                            mask[y * side :],
                            rows[y * wide + RADIUS :],
                        )
                        for x in range(side):
                            b = f32(paper[x]) * f32(1 / 255)
                            row[x] = b + ink[x] * (f32(1) - f32(2) * b)
                        for x in range(RADIUS):
                            rows[y * wide + x], row[side + x] = row[0], row[side - 1]
                    r, c = rows, columns[RADIUS * wide :]
                    for k in range(side * wide):
                        c[k] = (
                            w0 * (r[k] + r[k + 8])
                            + w1 * (r[k + 1] + r[k + 7])
                            + w2 * (r[k + 2] + r[k + 6])
                            + w3 * (r[k + 3] + r[k + 5])
                            + w4 * r[k + 4]
                        )
                    for y in range(RADIUS):
                        for x in range(wide):
                            columns[y * wide + x], c[(side + y) * wide + x] = c[x], c[(side - 1) * wide + x]
                    c = columns
                    for k in range(side * wide):
                        blurred[k] = (
                            w0 * (c[k] + c[k + 8 * wide])
                            + w1 * (c[k + wide] + c[k + 7 * wide])
                            + w2 * (c[k + 2 * wide] + c[k + 6 * wide])
                            + w3 * (c[k + 3 * wide] + c[k + 5 * wide])
                            + w4 * c[k + 4 * wide]
                        )
                    for y in range(side):
                        row, line, drawn = (
                            out[n, channel, y],
                            blurred[y * wide :],
                            noise[channel * plane + y * side :],
                        )
                        for x in range(side):
                            row[x] = min(max(line[x] + table[drawn[x]], f32(0)), f32(1))

    out = np.empty((size, 3, side, side), f32)
    return rate(
        lambda: make(
            digits,
            photos,
            table,
            *draws(rng, size, side, len(digits)),
            rng.integers(0, 2**63, size, u64),
            out,
        ),
        size,
        seconds,
    )


def opencv_core(size: int, side: int, seconds: float) -> float:
    import cv2

    cv2.setNumThreads(0)
    rng = np.random.default_rng()
    digits, photos = inputs(rng, side)
    photos = np.ascontiguousarray(photos.transpose(0, 2, 3, 1))
    noise, pictures = np.empty((size * side, side * 3), np.float32), np.empty((size, side, side, 3), np.uint8)

    def make() -> Array:
        picks, matrices, blurs = draws(rng, size, side, len(digits))
        for (digit, photo, top, left), matrix, blur, picture in zip(
            picks.tolist(), matrices.reshape(-1, 2, 3), blurs.tolist(), pictures, strict=True
        ):
            mask = cv2.warpAffine(
                digits[digit], matrix, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            ) * np.float32(1 / 255)
            paper = photos[photo, top : top + side, left : left + side]
            cv2.GaussianBlur(
                cv2.blendLinear(255 - paper, paper, mask, 1 - mask),
                (0, 0),
                blur,
                picture,
                borderType=cv2.BORDER_REPLICATE,
            )
        cv2.randn(noise, 0, SIGMA)  # type: ignore[call-overload]
        noisy = cv2.addWeighted(pictures.reshape(noise.shape), 1 / 255, noise, 1, 0, dtype=cv2.CV_32F).clip(
            0, 1
        )
        return np.ascontiguousarray(noisy.reshape(pictures.shape).transpose(0, 3, 1, 2))

    return rate(make, size, seconds)


def opencv(size: int, side: int, seconds: float) -> float:
    """The calls behind Albumentations, one process to a core, with nothing sent back."""
    with multiprocessing.Pool(CORES) as pool:
        return sum(pool.starmap(opencv_core, [(size, side, seconds)] * CORES, 1))


def rate(make: Callable[[], object], size: int, seconds: float) -> float:
    for _ in range(4):
        make()
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        make()
        count += size
    return count / elapsed


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (numba_fused, opencv)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("--size", type=int, default=32, help="the canvas's side")
    parser.add_argument("--batch-size", type=int, default=256)
    parser.add_argument("--seconds", type=float, default=4)
    args = parser.parse_args()
    print(round(peers[args.peer](args.batch_size, args.size, args.seconds)))
