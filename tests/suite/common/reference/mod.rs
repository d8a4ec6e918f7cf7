//! Stream version 1 in plain loops, as docs/reproducibility.md states it. It shares no code with the crate.

mod noise;
mod pixels;

use mnist_overlay::Method;
pub use noise::*;
pub use pixels::*;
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

fn other(taken: usize, len: usize, number: usize) -> usize {
    (0..len).filter(|&it| it != taken).nth(number).unwrap()
}

/// A shuffled stream, with a field for each setting. Both sources are labelled by index modulo 10.
#[derive(Clone, Debug)]
pub struct Stream {
    pub digits: Vec<Plane>,
    pub backgrounds: Vec<[Plane; 3]>,
    pub seed: u64,
    pub epoch_len: usize,
    pub fixed: bool,
    pub per_epoch: Vec<&'static str>,
    pub label_map: Option<Vec<usize>>,
    pub label_noise: f64,
    pub size: [usize; 2],
    pub channels: usize,
    pub digit_size: usize,
    /// Each key that takes a range, unless it has its default.
    pub ranges: Vec<(&'static str, [f32; 2])>,
    pub threshold: Option<u8>,
    /// In the order of `Method::ALL`.
    pub weights: [f64; 8],
    pub aligned: Option<f64>,
    pub quota: bool,
    pub noise_probability: f64,
}

impl Stream {
    /// With every setting at its default.
    pub fn new(digits: Vec<Plane>, backgrounds: Vec<[Plane; 3]>) -> Self {
        Self {
            epoch_len: digits.len(),
            digits,
            backgrounds,
            seed: 0,
            fixed: false,
            per_epoch: Vec::new(),
            label_map: None,
            label_noise: 0.0,
            size: [32; 2],
            channels: 3,
            digit_size: 32,
            ranges: Vec::new(),
            threshold: None,
            weights: [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            aligned: None,
            quota: false,
            noise_probability: 1.0,
        }
    }

    pub fn words(&self, epoch: u64, digit: usize, visit: u64, purpose: u64) -> Vec<u64> {
        let mut tagged = (self.digits.len() as u64).to_le_bytes().to_vec();
        for digit in self.digits.iter().take(4) {
            if !matches!(digit.size, [28, 28] | [32, 32]) {
                tagged.extend(digit.size.iter().flat_map(|&side| (side as u64).to_le_bytes()));
            }
            tagged.extend(&digit.values);
        }
        words([self.seed, epoch, xxh3_64(&tagged).wrapping_add(digit as u64), visit * 256 + purpose])
    }

    fn digit_at(&self, epoch: u64, position: usize) -> usize {
        let len = self.digits.len();
        let key = |epoch| splitmix(self.words(epoch, 0, 0, 1)[0], (position / len) as u64);
        if self.fixed && epoch > 0 && position / len == self.epoch_len / len {
            return shuffle(key(0), len, shuffle(key(epoch), self.epoch_len % len, position % len));
        }
        shuffle(key(epoch), len, position % len)
    }

    fn classes(&self) -> usize {
        self.label_map.as_ref().map_or(self.digits.len().min(10), |map| map.iter().max().unwrap() + 1)
    }

    fn label(&self, digit: usize) -> usize {
        let label = self.label_map.as_ref().map_or(digit % 10, |map| map[digit % 10]);
        let [flips, choice] =
            [0, 1].map(|which| splitmix(self.words(0, 0, 0, 7)[0], 2 * digit as u64 + which));
        if unit(flips) < self.label_noise {
            other(label, self.classes(), below(choice, self.classes() - 1))
        } else {
            label
        }
    }

    /// The class of the background or the colour.
    fn aligned_class(&self, probability: f64, digit: usize, word: u64) -> usize {
        let (key, label, classes) = (self.words(0, 0, 0, 2)[0], self.label(digit), self.classes());
        let word_of = |digit: usize| splitmix(key, digit as u64);
        if !self.quota {
            return if unit(word_of(digit)) < probability {
                label
            } else {
                other(label, classes, below(word, classes - 1))
            };
        }
        let peers: Vec<_> = (0..self.digits.len()).filter(|&peer| self.label(peer) == label).collect();
        let aligned =
            (0..=peers.len()).rfind(|&count| count as f64 / peers.len() as f64 <= probability).unwrap();
        let above = peers.iter().filter(|&&peer| word_of(peer) > word_of(digit)).count();
        let turn = (below(splitmix(!key, label as u64), classes - 1) + above) % (classes - 1);
        if above < peers.len() - aligned { other(label, classes, turn) } else { label }
    }

    /// The digit's index, its label, its mask, and the picture in NCHW.
    pub fn sample(&self, epoch: u64, position: usize) -> (usize, usize, Vec<u8>, Vec<u8>) {
        let (digit, visit) = (self.digit_at(epoch, position), (position / self.digits.len()) as u64);
        let epoch = if self.fixed { 0 } else { epoch };
        let (own, shared) = (self.words(epoch, digit, visit, 0), self.words(epoch, 0, 0, 9));
        let words = |draw: &str| if self.per_epoch.contains(&draw) { &shared } else { &own };
        let more = |draw: &str, index| splitmix(words(draw)[31], index);
        let range = |key: &str| {
            let default = [f32::from(matches!(key, "scale" | "contrast")); 2];
            self.ranges.iter().find(|range| range.0 == key).map_or(default, |range| range.1).map(f64::from)
        };
        let uniform = |key, word| (range(key)[0] + (range(key)[1] - range(key)[0]) * unit(word)) as f32;
        let strength = |key, index| uniform(key, more(key, index));
        let [low, high] = range("shift").map(|end| end as i64);
        let shift = [6, 5].map(|index| low + below(more("shift", index), (high - low + 1) as usize) as i64);

        let source = &self.digits[digit];
        let longer = source.size[0].max(source.size[1]);
        let resized = source.resized(source.size.map(|side| scaled(side, self.digit_size, longer).max(1)));
        let mut mask = resized.warped(
            self.size,
            strength("shear", 4),
            strength("rotate", 2),
            strength("scale", 3),
            shift,
        );
        if let Some(level) = self.threshold {
            mask.values.iter_mut().for_each(|value| *value = if *value > level { 255 } else { 0 });
        }

        let share =
            |upto: usize| self.weights[..=upto].iter().sum::<f64>() / self.weights.iter().sum::<f64>();
        let method = Method::ALL[(0..8).find(|&upto| unit(words("method")[25]) < share(upto)).unwrap()];
        let (background, entry) =
            match self.aligned.map(|probability| self.aligned_class(probability, digit, own[30])) {
                None => (below(words("background")[24], self.backgrounds.len()), below(own[27], 22)),
                Some(class) => {
                    let members: Vec<_> = (class..self.backgrounds.len()).step_by(10).collect();
                    (members[below(own[24], members.len())], class)
                }
            };
        let is_hidden = matches!((method, entry), (Method::ColorPaper, 20) | (Method::ColorInk, 21));
        let entry = if is_hidden { other(entry, 22, below(own[26], 21)) } else { entry };
        let crop = |plane: &Plane| {
            let large = plane.covering(self.size);
            let [top, left] = [0, 1]
                .map(|axis| below(more("crop", 1 - axis as u64), large.size[axis] - self.size[axis] + 1));
            Plane::from_fn(self.size, |y, x| large.at(top + y, left + x)).values
        };
        let ink = match method {
            Method::TwoColor => palette()[other(entry, 22, below(own[26], 21))],
            _ => rgb(own[26]),
        };
        let paper: Vec<u8> = self.backgrounds[background].iter().flat_map(crop).collect();
        let blended = blend(method, &mask.values, &paper, ink, palette()[entry]);

        let mut picture = Vec::new();
        for values in if self.channels == 1 { grey(&blended) } else { blended }.chunks(mask.values.len()) {
            let plane = Plane { size: self.size, values: values.into() };
            let toned = plane.with_contrast(strength("contrast", 7)).brightened(strength("brightness", 8));
            picture.extend(toned.blurred(strength("blur", 9)).values);
        }
        if unit(own[29]) < self.noise_probability {
            add_noise(&mut picture, &own, uniform("sigma", words("sigma")[28]));
        }
        add_impulses(&mut picture, &self.words(epoch, digit, visit, 8), strength("impulse", 10));
        (digit, self.label(digit), mask.values, picture)
    }
}
