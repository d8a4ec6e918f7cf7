"""Rebuilds each stage with Pillow and SciPy, from the sources and an export's samples.csv alone.

check_stages.py PROGRAM
"""

import csv
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

PROGRAM = sys.argv[1]
METHODS = ["inverse", "random-color", "two-color", "difference", "plain", "white", "color-ink", "color-paper"]
rng = np.random.default_rng(0)


def random_bytes(*shape):
    return rng.integers(0, 256, shape, np.uint8)


def export(digits, backgrounds, options):
    """The pictures in NHWC, the masks, and the table's rows."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.npy") for name in range(2 + len(backgrounds))]
        for path, array in zip(paths, [digits, np.arange(len(digits)) % 10, *backgrounds], strict=True):
            np.save(path, array)
        sources = ["--digits", paths[0], "--labels", paths[1], "--backgrounds", *paths[2:]]
        out = Path(folder, "sets")
        subprocess.run(
            [PROGRAM, "export", "--masks", "--out", out, *sources, *options.split()],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        with open(out / "000/samples.csv") as table:
            return np.load(out / "000/data.npy"), np.load(out / "000/masks.npy"), list(csv.DictReader(table))


def resized(image, factor):
    height, width = (max(1, int(side * factor + Fraction(1, 2))) for side in image.shape[:2])
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR))


def blended(row, mask, photo):
    m, c = mask[..., None].astype(float), photo.astype(float)
    ink, paper = (
        np.array(list(bytes.fromhex(row[name][1:]))) for name in ("digit_color", "background_color")
    )
    if row["method"] in ("difference", "plain"):
        return abs(c - m) if row["method"] == "difference" else m.repeat(3, -1)
    a, b = {
        "inverse": (255 - c, c),
        "random-color": (ink, c),
        "two-color": (ink, paper),
        "white": (255, c),
        "color-ink": (ink, np.zeros(3)),
        "color-paper": (255, paper),
    }[row["method"]]
    return np.round((m * a + (255 - m) * b) / 255)


def check_canvases():
    """Resizing, centring, the threshold, enlarging, cropping, the methods and grey are all exact."""
    cases = [((28, 28), (side, side), side) for side in (8, 28, 32, 60, 64, 224, 512)]
    for _ in range(40):
        digit, canvas = rng.integers(1, 150, 2), rng.integers(8, 130, 2)
        cases.append((digit, canvas, rng.integers(1, min(canvas) + 1)))
    for number, (digit_shape, (height, width), side) in enumerate(cases):
        digits = random_bytes(40, *digit_shape)
        photos = [
            random_bytes(*shape, 3) for shape in [(32, 32), (height, width), *rng.integers(4, 200, (3, 2))]
        ]
        stored = [photo[None].transpose(0, 3, 1, 2).copy() if number % 2 else photo[None] for photo in photos]
        is_grey, is_cut = number % 3 == 0, number % 5 == 4
        options = f"--size {height}x{width} --digit-size {side} --method {' '.join(METHODS)} --seed {number}"
        options += " --channels 1" * is_grey + " --threshold 130" * is_cut
        for digit, found, found_mask, row in zip(digits, *export(digits, stored, options), strict=True):
            small, mask = (
                resized(digit, Fraction(int(side), max(digit.shape))),
                np.zeros((height, width), np.uint8),
            )
            top, left = (height - small.shape[0]) // 2, (width - small.shape[1]) // 2
            mask[top : top + small.shape[0], left : left + small.shape[1]] = small
            mask = np.where(mask > 130, 255, 0) if is_cut else mask
            photo = photos[int(row["background"] or 0)]
            factors = (
                Fraction(int(wanted), has) for wanted, has in zip((height, width), photo.shape, strict=False)
            )
            top, left = int(row.get("crop_y") or 0), int(row.get("crop_x") or 0)
            crop = resized(photo, max(1, *factors))[top : top + height, left : left + width]
            expected = blended(row, mask, crop).astype(np.uint8)
            expected = np.asarray(Image.fromarray(expected).convert("L"))[..., None] if is_grey else expected
            assert np.array_equal(found_mask, mask) and np.array_equal(found, expected), (options, row)
    print(f"every method equals Pillow and the formula on {len(cases)} canvases")


def report(stage, found, exact):
    """Rounding alone would be up to half a level off."""
    found, exact = (np.concatenate([np.ravel(part) for part in parts]) for parts in (found, exact))
    errors = (found - exact.clip(0, 255))[(exact > 0) & (exact < 255)]
    worst, bias = abs(found - exact.clip(0, 255)).max(), errors.mean()
    print(f"{stage}: at most {worst:.3f} of a level from doubles, with a mean error of {bias:+.4f}")
    assert worst < 0.75 and abs(bias) < 0.02


def check_warp():
    found, exact = [], []
    usual = "--shear -20..20 --rotate -180..180 --scale 0.6..1.5 --shift -4..4"
    extreme = "--shear -60..60 --rotate -360..360 --scale 0.1..10 --shift -40..40"
    for shape, canvas, count, options in [
        ((28, 28), (28, 28), 300, usual),
        ((21, 30), (45, 38), 300, usual),
        ((21, 30), (45, 38), 300, extreme),
        ((512, 512), (512, 512), 6, usual),
    ]:
        digits = random_bytes(count, *shape)
        options += f" --size {canvas[0]}x{canvas[1]} --digit-size {max(shape)} --method plain"
        _, masks, rows = export(digits, [random_bytes(1, 8, 8, 3)], options)
        for digit, mask, row in zip(digits, masks, rows, strict=True):
            turn, lean = np.radians([float(row["rotate"]), float(row["shear"])])
            # These act on (down, right).
            shear = np.array([[1, 0], [-np.tan(lean), 1]])
            rotate = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
            inverse = np.linalg.inv(float(row["scale"]) * rotate @ shear)
            centre = (np.array(shape) - 1) / 2
            moved = (np.array(canvas) - shape) // 2 + centre + [int(row["shift_y"]), int(row["shift_x"])]
            offset = centre - inverse @ moved
            found.append(mask)
            exact.append(
                ndimage.affine_transform(
                    digit.astype(float), inverse, offset, canvas, order=1, mode="grid-constant"
                )
            )
    report("warp", found, exact)

    digits = random_bytes(3, 28, 28)
    _, masks, _ = export(digits, [random_bytes(1, 8, 8, 3)], "--size 28 --rotate 90")
    assert np.array_equal(masks, [Image.fromarray(digit).rotate(90) for digit in digits])


def check_corruptions():
    """Each export adds one stage to the last, so this also shows their order."""

    def contrast(x, c):
        return x.mean((0, 1)) + c * (x - x.mean((0, 1)))

    def blur(x, sigma):
        return ndimage.gaussian_filter(x, (sigma, sigma, 0), mode="nearest")

    stages = {"contrast": contrast, "brightness": lambda x, b: x + 255 * b, "blur": blur}
    results = {stage: ([], []) for stage in stages}
    digits, photos = random_bytes(1000, 28, 28), [random_bytes(50, 40, 40, 3)]
    for options, ranges in [
        ("--size 32", ["0.2..1.5", "-0.2..0.2", "0..1.5"]),
        ("--size 19x37 --channels 1", ["0..4", "-1..1", "0..8"]),
        ("--size 8x70", ["0..4", "-0.3..0.3", "0..8"]),
    ]:
        before, _, _ = export(digits, photos, options)
        for (stage, apply), strengths in zip(stages.items(), ranges, strict=True):
            options += f" --{stage} {strengths}"
            after, _, rows = export(digits, photos, options)
            results[stage][0].append(after)
            results[stage][1].extend(
                apply(x.astype(float), float(row[stage])) for x, row in zip(before, rows, strict=True)
            )
            before = after
    for stage, (found, exact) in results.items():
        report(stage, found, exact)

    clean, _, _ = export(digits, photos, "--contrast 0.2 --blur 2")
    noisy, _, _ = export(digits, photos, "--contrast 0.2 --blur 2 --sigma 0.05")
    assert abs((noisy - clean.astype(float)).std() / 255 - 0.05) < 0.0005, "the noise isn't blurred"
    struck, _, rows = export(digits, photos, "--contrast 0.2 --blur 2 --sigma 0.05 --impulse 0..0.5")
    assert set(np.unique(struck[struck != noisy])) == {0, 255}
    shares, wanted = (struck != noisy).mean((1, 2, 3)), np.array([float(row["impulse"]) for row in rows])
    assert (abs(shares - wanted) < 5 * np.sqrt(wanted / 3072) + 1e-3).all()


check_canvases()
check_warp()
check_corruptions()
