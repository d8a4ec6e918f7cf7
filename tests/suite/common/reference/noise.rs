//! Gaussian and impulse noise.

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

/// 16 random bits for each of `len` values. `seed` is 24 words.
fn random_bits(len: usize, seed: &[u64]) -> Vec<u16> {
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
    let mut bits = Vec::new();
    while bits.len() < len {
        let steps = [step(), step()];
        bits.extend((0..64).map(|at| steps[at / 8 % 2][at / 16 * 8 + at % 8]));
    }
    bits
}

pub fn add_noise(values: &mut [u8], seed: &[u64], sigma: f32) {
    for (random, value) in random_bits(values.len(), seed).into_iter().zip(values) {
        let (magnitude, bits, negative) = deviate(random, sigma);
        let levels = (magnitude >> bits) as i32 * if negative { -1 } else { 1 };
        *value = (i32::from(*value) + levels).clamp(0, 255) as u8;
    }
}

pub fn add_impulses(values: &mut [u8], seed: &[u64], probability: f32) {
    for (random, value) in random_bits(values.len(), seed).into_iter().zip(values) {
        if f64::from(random % 32768) < (f64::from(probability) * 32768.0).round() {
            *value = if random >= 32768 { 255 } else { 0 };
        }
    }
}
