//! The shuffle: a keyed bijection, computed for each position without a table.
//!
//! A position is split into two halves below `side`, where `side²` just covers the length. Each Feistel
//! round adds a keyed hash of one half to the other. A result past the end goes through again
//! (cycle walking), which keeps the map a bijection.

use crate::random::{below, splitmix};

/// Each round waits for the one before, so this many positions take their rounds together.
const TOGETHER: usize = 8;

/// The order of one epoch. One longer than the source makes several visits, each shuffled afresh.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    whole: Shuffle,
    /// `None` keeps the source's order.
    key: Option<u64>,
    borrowed: Option<BorrowedVisit>,
}

/// A last visit that is cut short, and shows the same digits as in another epoch.
#[derive(Clone, Copy)]
struct BorrowedVisit {
    visit: u64,
    part: Shuffle,
    other_key: u64,
}

impl Order {
    pub fn new(len: usize, key: Option<u64>) -> Self {
        Self { whole: Shuffle::new(len as u64), key, borrowed: None }
    }

    /// Makes an epoch of `epoch_len` show just the digits that it would show with `other_key`.
    pub fn with_last_visit_of(self, other_key: u64, epoch_len: usize) -> Self {
        let (visit, rest) = (epoch_len as u64 / self.whole.len, epoch_len as u64 % self.whole.len);
        Self { borrowed: Some(BorrowedVisit { visit, part: Shuffle::new(rest), other_key }), ..self }
    }

    /// For each position, the place in the source that it shows, and how many times that was shown before.
    pub fn at_each(&self, positions: &[usize]) -> Vec<(usize, u64)> {
        let (len, mut found) = (self.whole.len, Vec::with_capacity(positions.len()));
        for group in positions.chunks(TOGETHER) {
            let (mut visits, mut places, mut keys) = ([0; TOGETHER], [0; TOGETHER], [0; TOGETHER]);
            for (at, &position) in group.iter().enumerate() {
                let (visit, place) = (position as u64 / len, position as u64 % len);
                let key = splitmix(self.key.unwrap_or_default(), visit);
                (visits[at], places[at], keys[at]) = match self.borrowed.filter(|it| it.visit == visit) {
                    Some(it) => (visit, it.part.apply([key], [place])[0], splitmix(it.other_key, visit)),
                    None => (visit, place, key),
                };
            }
            if self.key.is_some() {
                places = self.whole.apply(keys, places);
            }
            found.extend((0..group.len()).map(|at| (places[at] as usize, visits[at])));
        }
        found
    }
}

#[derive(Clone, Copy)]
struct Shuffle {
    len: u64,
    side: u64,
    rounds: u64,
}

impl Shuffle {
    fn new(len: u64) -> Self {
        // Small halves mix slowly, so they get a least size and more rounds.
        let side = (len.saturating_sub(1).isqrt() + 1).max(4);
        Self { len, side, rounds: if side < 32 { 16 } else { 6 } }
    }

    #[inline]
    fn apply<const N: usize>(&self, keys: [u64; N], places: [u64; N]) -> [u64; N] {
        let mut places = self.permute(keys, places);
        for (key, place) in keys.into_iter().zip(&mut places) {
            while *place >= self.len {
                [*place] = self.permute([key], [*place]);
            }
        }
        places
    }

    #[inline]
    fn permute<const N: usize>(&self, keys: [u64; N], places: [u64; N]) -> [u64; N] {
        let mut halves = places.map(|place| (place / self.side, place % self.side));
        for round in 0..self.rounds {
            for (key, (high, low)) in keys.into_iter().zip(&mut halves) {
                let sum = *high + below(splitmix(key, round << 32 | *low), self.side);
                (*high, *low) = (*low, sum.min(sum.wrapping_sub(self.side)));
            }
        }
        halves.map(|(high, low)| high * self.side + low)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn shuffled(len: usize, key: u64) -> Vec<usize> {
        let order = Order::new(len, Some(splitmix(7, key)));
        order.at_each(&Vec::from_iter(0..len)).into_iter().map(|(place, _)| place).collect()
    }

    /// How many standard deviations the counts lie from equal ones, by chi-squared.
    fn unevenness(counts: &[usize]) -> f64 {
        let expected = counts.iter().sum::<usize>() as f64 / counts.len() as f64;
        let chi2: f64 = counts.iter().map(|&count| (count as f64 - expected).powi(2) / expected).sum();
        let freedom = counts.len() as f64 - 1.0;
        (chi2 - freedom) / (2.0 * freedom).sqrt()
    }

    #[test]
    fn every_order_of_a_short_source_is_equally_likely() {
        for (len, orders) in [(2, 2), (3, 6), (4, 24), (5, 120), (6, 720)] {
            let mut counts = HashMap::new();
            for key in 0..100_000 {
                *counts.entry(shuffled(len, key)).or_insert(0) += 1;
            }
            assert_eq!(counts.len(), orders);
            assert!(unevenness(&counts.into_values().collect::<Vec<_>>()) < 5.0, "length {len}");
        }
    }

    #[test]
    fn neighbours_land_independently() {
        // 961 is the last length with many rounds, and 1,024 the weakest with few.
        for len in [16, 17, 100, 961, 1024] {
            let mut gaps = vec![0; len];
            for key in 0..2_000_000 / len as u64 {
                for pair in shuffled(len, key).chunks_exact(2) {
                    gaps[(pair[0] + len - pair[1]) % len] += 1;
                }
            }
            assert!(unevenness(&gaps[1..]) < 5.0, "length {len}");
        }
    }
}
