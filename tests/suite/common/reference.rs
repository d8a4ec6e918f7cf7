//! Stream version 1 in plain loops, as docs/reproducibility.md states it. It shares no code with the crate.

use mnist_overlay::Method;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use xxhash_rust::xxh3::xxh3_64;

const PALETTE: &str = "e6194b 3cb44b ffe119 0082c8 f58230 911eb4 46f0f0 f032e6 d2f53c fabed4 008080 dcbeff \
                       aa6e28 fffac8 800000 aaffc3 808000 ffd7b4 000080 808080 ffffff 000000";

pub fn palette() -> Vec<[u8; 3]> {
    PALETTE.split(' ').map(|hex| rgb(u64::from_str_radix(hex, 16).unwrap())).collect()
}

fn rgb(word: u64) -> [u8; 3] {
    [(word >> 16) as u8, (word >> 8) as u8, word as u8]
}

pub fn resize(digit: &[u8]) -> Vec<u8> {
    fn stretch(x: usize, value: impl Fn(usize) -> u8) -> u8 {
        let p = 14 * x as i32 - 1;
        let (i, f) = (p.div_euclid(16), p.rem_euclid(16));
        let at = |i: i32| i32::from(value(i.clamp(0, 27) as usize));
        ((at(i) * (16 - f) + at(i + 1) * f + 8) >> 4) as u8
    }
    let wide: Vec<u8> = (0..28 * 32).map(|at| stretch(at % 32, |i| digit[at / 32 * 28 + i])).collect();
    (0..32 * 32).map(|at| stretch(at / 32, |i| wide[i * 32 + at % 32])).collect()
}

pub fn mix(m: u8, a: u8, b: u8) -> u8 {
    let [m, a, b] = [m, a, b].map(f64::from);
    ((m * a + (255.0 - m) * b) / 255.0).round() as u8
}

pub fn blend(method: Method, mask: &[u8], background: &[u8], ink: [u8; 3], paper: [u8; 3]) -> Vec<u8> {
    let value = |at: usize| match (method, mask[at % 1024]) {
        (Method::Inverse, m) => mix(m, 255 - background[at], background[at]),
        (Method::RandomColor, m) => mix(m, ink[at / 1024], background[at]),
        (Method::TwoColor, m) => mix(m, ink[at / 1024], paper[at / 1024]),
        (Method::Difference, m) => background[at].abs_diff(m),
        (_, m) => m,
    };
    (0..3072).map(value).collect()
}

/// For each segment of `t`: its end, its stretch, and c₀ to c₃.
const SEGMENTS: [(u64, u64, [u64; 4]); 8] = [
    (64, 1024, [34872, 34055, 58483, 33304]),
    (256, 256, [29614, 13218, 11498, 4283]),
    (960, 68, [26677, 14450, 12203, 4464]),
    (4096, 16, [23332, 17581, 15200, 5714]),
    (8192, 8, [20393, 14011, 8773, 2590]),
    (16384, 4, [18347, 15607, 9487, 2805]),
    (32768, 2, [16137, 17798, 10284, 3100]),
    (65536, 1, [13804, 21366, 11658, 4098]),
];

/// `255σz` for 16 random bits, as a fixed-point magnitude, its fraction bits, and whether it is negative.
pub fn deviate(word: u16, sigma: f32) -> (u64, u32, bool) {
    let (mut factor, mut bits) = ((f64::from(sigma) * 255.0 * f64::from(1 << 18)) as u64, 15);
    while factor >= 1 << 16 {
        (factor, bits) = (factor / 2, bits - 1);
    }
    let t = u64::from(word % 32768) * 2;
    let (_, stretch, cubic) = SEGMENTS.into_iter().find(|segment| t < segment.0).unwrap();
    let [c0, c1, c2, c3] = cubic.map(|c| (c * factor + 32768) >> 16);
    let step = |c: u64, inner: u64| c.saturating_sub((t * stretch * inner) >> 16);
    (step(c0 + (1 << (bits - 1)), step(c1, step(c2, c3))), bits, word >= 32768)
}

/// `seed` is words 0 to 23 of the sample's stream.
pub fn add_noise(values: &mut [u8], seed: &[u64], sigma: f32) {
    let mut states: Vec<_> = (0..8).map(|g| [seed[g], seed[8 + g], seed[16 + g], 1]).collect();
    let mut step = || -> Vec<u16> {
        let sfc64 = |state: &mut [u64; 4]| {
            let [a, b, c, counter] = *state;
            let out = a.wrapping_add(b).wrapping_add(counter);
            *state =
                [b ^ (b >> 11), c.wrapping_add(c << 3), c.rotate_left(24).wrapping_add(out), counter + 1];
            [0, 16, 32, 48].map(|shift| (out >> shift) as u16)
        };
        states.iter_mut().flat_map(sfc64).collect()
    };
    for line in values.chunks_mut(64) {
        let steps = [step(), step()];
        for (at, value) in line.iter_mut().enumerate() {
            let (magnitude, bits, negative) = deviate(steps[at / 8 % 2][at / 16 * 8 + at % 8], sigma);
            let levels = (magnitude >> bits) as i32 * if negative { -1 } else { 1 };
            *value = (i32::from(*value) + levels).clamp(0, 255) as u8;
        }
    }
}

pub fn words(key: [u64; 4]) -> Vec<u64> {
    let mut rng = ChaCha8Rng::from_seed(key.map(u64::to_le_bytes).as_flattened().try_into().unwrap());
    (0..32).map(|_| rng.next_u64()).collect()
}

pub fn below(word: u64, bound: usize) -> usize {
    ((u128::from(word) * bound as u128) >> 64) as usize
}

pub fn unit(word: u64) -> f64 {
    (word >> 11) as f64 / 2f64.powi(53)
}

fn splitmix(key: u64, index: u64) -> u64 {
    let mut z = key.wrapping_add((index + 1).wrapping_mul(0x9e3779b97f4a7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d049bb133111eb);
    z ^ (z >> 31)
}

fn shuffle(key: u64, len: usize, mut place: usize) -> usize {
    let side = (4..).find(|side| side * side >= len).unwrap();
    loop {
        let (mut high, mut low) = (place / side, place % side);
        for round in 0..if side < 32 { 16 } else { 6 } {
            (high, low) = (low, (high + below(splitmix(key, (round << 32) + low as u64), side)) % side);
        }
        place = high * side + low;
        if place < len {
            return place;
        }
    }
}

/// A shuffled stream of 28×28 digits. Both sources are labelled by index modulo 10.
pub struct Stream {
    pub digits: Vec<u8>,
    pub backgrounds: Vec<u8>,
    /// In the order of `Method::ALL`.
    pub weights: [f64; 5],
    pub sigma: [f32; 2],
    pub noise_probability: f64,
    pub aligned: Option<f64>,
    pub seed: u64,
}

impl Stream {
    pub fn words(&self, epoch: u64, digit: usize, visit: u64, purpose: u64) -> Vec<u64> {
        let len = self.digits.len() / 784;
        let tag = xxh3_64(&[&(len as u64).to_le_bytes(), &self.digits[..len.min(4) * 784]].concat());
        words([self.seed, epoch, tag.wrapping_add(digit as u64), visit * 256 + purpose])
    }

    /// The digit's index, and the picture in NCHW.
    pub fn sample(&self, epoch: u64, position: usize) -> (usize, Vec<u8>) {
        let (len, backgrounds) = (self.digits.len() / 784, self.backgrounds.len() / 3072);
        let visit = (position / len) as u64;
        let digit = shuffle(splitmix(self.words(epoch, 0, 0, 1)[0], visit), len, position % len);
        let words = self.words(epoch, digit, visit, 0);

        let share =
            |upto: usize| self.weights[..=upto].iter().sum::<f64>() / self.weights.iter().sum::<f64>();
        let method = Method::ALL[(0..5).find(|&upto| unit(words[25]) < share(upto)).unwrap()];
        let other_than =
            |taken, len: usize, word| (0..len).filter(|&it| it != taken).nth(below(word, len - 1));
        let (background, paper) = match self.aligned {
            None => (below(words[24], backgrounds), below(words[27], 22)),
            Some(probability) => {
                let aligned = unit(splitmix(self.words(0, 0, 0, 2)[0], digit as u64)) < probability;
                let class = if aligned { digit % 10 } else { other_than(digit % 10, 10, words[30]).unwrap() };
                let members: Vec<_> = (class..backgrounds).step_by(10).collect();
                (members[below(words[24], members.len())], class)
            }
        };
        let ink = match method {
            Method::TwoColor => palette()[other_than(paper, 22, words[26]).unwrap()],
            _ => rgb(words[26]),
        };
        let mask = resize(&self.digits[digit * 784..]);
        let mut picture = blend(method, &mask, &self.backgrounds[background * 3072..], ink, palette()[paper]);
        if unit(words[29]) < self.noise_probability {
            let [low, high] = self.sigma.map(f64::from);
            add_noise(&mut picture, &words, (low + (high - low) * unit(words[28])) as f32);
        }
        (digit, picture)
    }
}
