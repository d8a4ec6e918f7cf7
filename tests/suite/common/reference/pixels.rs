//! The stages that use no random bits.

use std::f64::consts::PI;
use std::fmt;

use mnist_overlay::Method;

/// `a · b / 2¹⁵`, with halves rounded up.
fn product(a: i64, b: i64) -> i64 {
    (a * b + (1 << 14)) >> 15
}

pub fn scaled(side: usize, to: usize, from: usize) -> usize {
    ((side * to) as f64 / from as f64).round() as usize
}

#[derive(Clone)]
pub struct Plane {
    /// The height and the width.
    pub size: [usize; 2],
    pub values: Vec<u8>,
}

impl fmt::Debug for Plane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.size.fmt(f)
    }
}

impl Plane {
    pub fn from_fn(size @ [height, width]: [usize; 2], value: impl Fn(usize, usize) -> u8) -> Self {
        Self { size, values: (0..height * width).map(|at| value(at / width, at % width)).collect() }
    }

    pub fn at(&self, y: usize, x: usize) -> u8 {
        self.values[y * self.size[1] + x]
    }

    pub fn resized(&self, size: [usize; 2]) -> Self {
        fn stretch(output: usize, from: usize, to: usize, value: impl Fn(usize) -> u8) -> u8 {
            let scale = from as f64 / to as f64;
            let (centre, reach) = ((output as f64 + 0.5) * scale, scale.max(1.0));
            let inputs = (centre - reach + 0.5) as usize..from.min((centre + reach + 0.5) as usize);
            let height =
                |input: usize| (1.0 - ((input as f64 - centre + 0.5) * (1.0 / reach)).abs()).max(0.0);
            let total: f64 = inputs.clone().map(height).sum();
            let weight = |input| (height(input) / total * 4194304.0 + 0.5) as u64;
            ((inputs.map(|input| weight(input) * u64::from(value(input))).sum::<u64>() + (1 << 21)) >> 22)
                as u8
        }
        let [height, width] = self.size;
        if height.saturating_sub(size[0]) > 2 * width.saturating_sub(size[1]) {
            let low = Self::from_fn([size[0], width], |y, x| stretch(y, height, size[0], |y| self.at(y, x)));
            return Self::from_fn(size, |y, x| stretch(x, width, size[1], |x| low.at(y, x)));
        }
        let wide = Self::from_fn([height, size[1]], |y, x| stretch(x, width, size[1], |x| self.at(y, x)));
        Self::from_fn(size, |y, x| stretch(y, height, size[0], |y| wide.at(y, x)))
    }

    pub fn covering(&self, canvas: [usize; 2]) -> Self {
        let factors = [0, 1].map(|axis| canvas[axis] as f64 / self.size[axis] as f64);
        let axis = usize::from(factors[1] > factors[0]);
        if factors[axis] <= 1.0 {
            self.clone()
        } else {
            self.resized(self.size.map(|side| scaled(side, canvas[axis], self.size[axis])))
        }
    }

    /// On a black canvas. The shift is down and then right.
    pub fn warped(&self, canvas: [usize; 2], shear: f32, rotate: f32, scale: f32, shift: [i64; 2]) -> Self {
        let [shear, rotate] = [shear, rotate].map(|degrees| f64::from(degrees) * (PI / 180.0));
        let (sin, cos, tan) = (libm::sin(rotate), libm::cos(rotate), libm::tan(shear));
        let [a, b, c, d] = [cos + tan * sin, tan * cos - sin, sin, cos]
            .map(|entry| (entry / f64::from(scale) * 2f64.powi(31)).round() as i64);
        let [height, width] = self.size.map(|side| side as i64);
        let pixel = |y: i64, x: i64| {
            let is_inside = (0..height).contains(&y) && (0..width).contains(&x);
            if is_inside { 128 * i64::from(self.at(y as usize, x as usize)) } else { 0 }
        };
        let doubled = |at: usize, axis: usize| {
            let corner = ((canvas[axis] - self.size[axis]) / 2) as i64 + shift[axis];
            2 * (at as i64 - corner) - (self.size[axis] as i64 - 1)
        };
        let between = |from, to, point: i64| from + product(to - from, (point & 0xffff) >> 1);
        Self::from_fn(canvas, |y, x| {
            let (y, x) = (doubled(y, 0), doubled(x, 1));
            let u = ((a * x) >> 16) + ((b * y) >> 16) + ((width - 1) << 15);
            let v = ((c * x) >> 16) + ((d * y) >> 16) + ((height - 1) << 15);
            let column = |x| between(pixel(v >> 16, x), pixel((v >> 16) + 1, x), v);
            ((between(column(u >> 16), column((u >> 16) + 1), u) + 64) >> 7) as u8
        })
    }

    fn map(&self, change: impl Fn(i64) -> i64) -> Self {
        Self::from_fn(self.size, |y, x| change(self.at(y, x).into()).clamp(0, 255) as u8)
    }

    pub fn with_contrast(&self, contrast: f32) -> Self {
        let gain = (f64::from(contrast) * 4096.0).round();
        let mean = self.values.iter().map(|&value| f64::from(value)).sum::<f64>() / self.values.len() as f64;
        let offset = (mean * (4096.0 - gain) / 256.0 + 8.0).floor() as i64;
        self.map(|value| (product(128 * value, gain as i64) + offset) >> 4)
    }

    pub fn brightened(&self, brightness: f32) -> Self {
        self.map(|value| value + (255.0 * f64::from(brightness)).round() as i64)
    }

    pub fn blurred(&self, sigma: f32) -> Self {
        let sigma = f64::from(sigma);
        let base = libm::exp(-0.5 / (sigma * sigma));
        let (mut heights, mut factor) = (vec![1.0], base);
        for _ in 0..(4.0 * sigma + 0.5) as usize {
            heights.push(heights.last().unwrap() * factor);
            factor *= base * base;
        }
        let total = heights[1..].iter().fold(1.0, |total, height| total + 2.0 * height);
        let mut weights: Vec<_> =
            heights.iter().map(|height| (height / total * 32768.0).round() as i64).collect();
        weights[0] = 16384 - weights[1..].iter().sum::<i64>();

        let pass = |at: usize, len: usize, value: &dyn Fn(usize) -> i64| -> i64 {
            let pair =
                |distance: usize| value(at.saturating_sub(distance)) + value((at + distance).min(len - 1));
            weights.iter().enumerate().map(|(distance, &weight)| product(pair(distance), weight)).sum()
        };
        let [height, width] = self.size;
        let across: Vec<_> = (0..height * width)
            .map(|at| pass(at % width, width, &|x| 64 * i64::from(self.at(at / width, x))))
            .collect();
        Self::from_fn(self.size, |y, x| ((pass(y, height, &|y| across[y * width + x]) + 32) >> 6) as u8)
    }
}

pub fn mix(m: u8, a: u8, b: u8) -> u8 {
    let [m, a, b] = [m, a, b].map(f64::from);
    ((m * a + (255.0 - m) * b) / 255.0).round() as u8
}

/// `entry` is the colour that is drawn from the palette first.
pub fn blend(method: Method, mask: &[u8], background: &[u8], ink: [u8; 3], entry: [u8; 3]) -> Vec<u8> {
    let value = |at: usize| {
        let (m, channel) = (mask[at % mask.len()], at / mask.len());
        match method {
            Method::Inverse => mix(m, 255 - background[at], background[at]),
            Method::RandomColor => mix(m, ink[channel], background[at]),
            Method::TwoColor => mix(m, ink[channel], entry[channel]),
            Method::Difference => background[at].abs_diff(m),
            Method::White => mix(m, 255, background[at]),
            Method::ColorInk => mix(m, entry[channel], 0),
            Method::ColorPaper => mix(m, 255, entry[channel]),
            _ => m,
        }
    };
    (0..3 * mask.len()).map(value).collect()
}

pub fn grey(planes: &[u8]) -> Vec<u8> {
    let len = planes.len() / 3;
    let value = |at: usize| {
        [19595, 38470, 7471]
            .iter()
            .zip(planes[at..].iter().step_by(len))
            .map(|(weight, &value)| weight * u32::from(value))
            .sum::<u32>()
    };
    (0..len).map(|at| ((value(at) + 32768) >> 16) as u8).collect()
}
