//! Small sets drawn by code, since the real ones can't ship with the crate. Only exactly rounded
//! float operations are used, so the bytes are the same everywhere.

use super::Split;
use crate::random::{splitmix, unit};

/// The sides of MNIST's digits and of CIFAR's pictures.
pub const SMALL_SIDE: usize = 28;
const SIDE: usize = 32;

/// Each digit as one pen stroke through a 10×10 grid; a point is written as `xy`.
const STROKES: [&[u8]; 10] = [
    &[40, 21, 13, 16, 28, 49, 59, 78, 86, 83, 71, 50, 40],
    &[32, 50, 59],
    &[12, 30, 60, 82, 74, 19, 89],
    &[11, 40, 70, 82, 64, 44, 74, 86, 78, 49, 18],
    &[69, 60, 16, 96],
    &[80, 20, 24, 53, 85, 87, 59, 39, 18],
    &[70, 41, 24, 17, 39, 69, 87, 75, 44, 16],
    &[10, 80, 39],
    &[44, 22, 30, 60, 72, 54, 16, 18, 39, 69, 88, 86, 44],
    &[83, 55, 24, 12, 30, 70, 83, 76, 59],
];

/// The colour that each class of backgrounds leans towards.
const TINTS: [[u8; 3]; 10] = [
    [90, 150, 230],
    [220, 70, 60],
    [80, 180, 90],
    [230, 200, 80],
    [140, 90, 50],
    [170, 90, 200],
    [60, 200, 200],
    [240, 140, 180],
    [40, 50, 120],
    [190, 190, 190],
];

/// Uniform numbers in [−1, 1).
fn jitter(key: u64) -> impl FnMut() -> f32 {
    let mut index = 0;
    move || {
        index += 1;
        unit(splitmix(key, index)) as f32 * 2.0 - 1.0
    }
}

pub fn digits(split: Split) -> (Vec<u8>, Vec<u32>) {
    let (len, mut jitter) = if split == Split::Train { (6000, jitter(1)) } else { (1000, jitter(2)) };
    let labels: Vec<u32> = (0..len).map(|index| index % 10).collect();
    let digits: Vec<_> = labels.iter().map(|&label| digit(STROKES[label as usize], &mut jitter)).collect();
    (digits.into_flattened(), labels)
}

fn digit(stroke: &[u8], jitter: &mut impl FnMut() -> f32) -> [u8; SMALL_SIDE * SMALL_SIDE] {
    let (width, height, slant) = (1.45 + 0.3 * jitter(), 1.9 + 0.15 * jitter(), 0.35 * jitter());
    let (centre_x, centre_y, radius) = (13.5 + 1.5 * jitter(), 13.5 + jitter(), 1.75 + 0.4 * jitter());
    let place = |&point: &u8| {
        let x = f32::from(point / 10) - 4.5 + 0.4 * jitter();
        let y = f32::from(point % 10) - 4.5 + 0.3 * jitter();
        (centre_x + x * width - y * slant, centre_y + y * height)
    };
    let points: Vec<_> = stroke.iter().map(place).collect();

    let near =
        |a: f32, b: f32| (a.min(b) - radius) as usize..SMALL_SIDE.min((a.max(b) + radius) as usize + 1);
    let mut image = [0; SMALL_SIDE * SMALL_SIDE];
    for (&(x0, y0), &(x1, y1)) in points.iter().zip(&points[1..]) {
        let (dx, dy) = (x1 - x0, y1 - y0);
        for row in near(y0, y1) {
            for column in near(x0, x1) {
                let (x, y) = (column as f32 - x0, row as f32 - y0);
                let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
                let (x, y) = (x - along * dx, y - along * dy);
                let ink = ((radius - (x * x + y * y).sqrt()) * 255.0) as u8;
                image[row * SMALL_SIDE + column] = ink.max(image[row * SMALL_SIDE + column]);
            }
        }
    }
    image
}

/// A sky, a sloping ground with stripes, and a disc, in NHWC.
pub fn backgrounds(split: Split) -> (Vec<u8>, Vec<u32>) {
    let (len, mut jitter) = if split == Split::Train { (2000, jitter(3)) } else { (500, jitter(4)) };
    let labels: Vec<u32> = (0..len).map(|index| index % 10).collect();
    let mut pixels = Vec::new();
    for &label in &labels {
        let [sky, ground, disc] = [(20.0, 45.0), (-45.0, 45.0), (0.0, 130.0)].map(|(light, spread)| {
            TINTS[label as usize].map(|tint| f32::from(tint) + light + spread * jitter())
        });
        let (horizon, slope, stripes) = (18.0 + 8.0 * jitter(), 0.6 * jitter(), 0.3 * jitter());
        let (disc_x, disc_y, radius) = (16.0 + 14.0 * jitter(), 14.0 + 12.0 * jitter(), 6.0 + 3.0 * jitter());
        for at in 0..SIDE * SIDE {
            let (x, y) = ((at % SIDE) as f32, (at / SIDE) as f32);
            let (color, shade) =
                if (x - disc_x) * (x - disc_x) + (y - disc_y) * (y - disc_y) < radius * radius {
                    (disc, 4.0 * (disc_x - x))
                } else if y > horizon + slope * (x - 16.0) {
                    (ground, 40.0 * (stripes * (x + y)).fract())
                } else {
                    (sky, 3.0 * y - 30.0)
                };
            pixels.extend(color.map(|value| (value + shade) as u8));
        }
    }
    (pixels, labels)
}
