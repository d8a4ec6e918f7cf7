//! The shuffle: a keyed bijection, computed for each position without a table.
//!
//! A position is split into two halves below `side`, where `side²` just covers the length. Each Feistel
//! round adds a keyed hash of one half to the other. A result past the end goes through again
//! (cycle walking), which keeps the map a bijection.

use crate::random::{below, splitmix};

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

    /// The place in the source that `position` shows, and how many times it was shown before.
    #[inline]
    pub fn at(&self, position: usize) -> (usize, u64) {
        let (visit, mut place) = (position as u64 / self.whole.len, position as u64 % self.whole.len);
        if let Some(mut key) = self.key {
            if let Some(BorrowedVisit { part, other_key, .. }) = self.borrowed.filter(|it| it.visit == visit)
            {
                (place, key) = (part.apply(splitmix(key, visit), place), other_key);
            }
            place = self.whole.apply(splitmix(key, visit), place);
        }
        (place as usize, visit)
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
    fn apply(&self, key: u64, mut place: u64) -> u64 {
        loop {
            place = self.permute(key, place);
            if place < self.len {
                return place;
            }
        }
    }

    fn permute(&self, key: u64, place: u64) -> u64 {
        let (mut high, mut low) = (place / self.side, place % self.side);
        for round in 0..self.rounds {
            let sum = high + below(splitmix(key, round << 32 | low), self.side);
            (high, low) = (low, sum.min(sum.wrapping_sub(self.side)));
        }
        high * self.side + low
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn shuffled(len: usize, key: u64) -> Vec<usize> {
        let order = Order::new(len, Some(splitmix(7, key)));
        (0..len).map(|position| order.at(position).0).collect()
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
