//! Cuts a run of positions into steps, and each step into one batch per rank.
//!
//! Steps are full but for the last. If fewer samples than ranks would be left for it, the last two
//! steps share them with a full step's worth, so that no rank's batch is empty.

use std::ops::Range;

use super::Shard;
use crate::error::{Result, ensure};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Batching {
    pub batch_size: usize,
    pub drop_last: bool,
    pub shard: Shard,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Steps {
    start: usize,
    /// Where the last step ends.
    end: usize,
    /// Where the last step starts.
    last: usize,
    /// The samples in a full step of all ranks.
    stride: usize,
    count: usize,
    shard: Shard,
}

/// Where part `index` starts when `total` is dealt evenly, with the larger parts first.
fn part_start(total: usize, parts: usize, index: usize) -> usize {
    total / parts * index + index.min(total % parts)
}

impl Steps {
    pub fn new(positions: Range<usize>, Batching { batch_size, drop_last, shard }: Batching) -> Result<Self> {
        let (start, ranks) = (positions.start, shard.world_size());
        let stride = batch_size.saturating_mul(ranks);
        let len = if drop_last { positions.len() / stride * stride } else { positions.len() };
        let count = len.div_ceil(stride);
        let mut last_len = len - count.saturating_sub(1) * stride;
        if count > 0 && last_len < ranks {
            ensure!(
                count > 1,
                Settings,
                "{len} samples can't give each of {ranks} ranks a batch; use fewer ranks or more samples, \
                 or drop_last to skip the rest of a resumed epoch"
            );
            ensure!(
                batch_size > 1,
                Settings,
                "{len} samples in batches of 1 can't give {ranks} ranks the same number of steps; \
                 use a larger batch, or drop_last to leave out the last {last_len}"
            );
            last_len = (stride + last_len) / 2;
        }
        Ok(Self { start, end: start + len, last: start + len - last_len, stride, count, shard })
    }

    /// The same in `count` steps. What is left over joins the last of them, or with `drop_last` is left out.
    #[cfg(feature = "burn")]
    pub fn squeezed(self, count: usize, drop_last: bool) -> Self {
        let last = self.start + (count - 1) * self.stride;
        Self { end: if drop_last { last + self.stride } else { self.end }, last, count, ..self }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Where `step` starts for all ranks together. `count()` gives the end.
    pub fn boundary(&self, step: usize) -> usize {
        match self.count - step {
            0 => self.end,
            1 => self.last,
            _ => self.start + step * self.stride,
        }
    }

    /// This rank's positions in `step`.
    pub fn batch(&self, step: usize) -> Range<usize> {
        let (start, end) = (self.boundary(step), self.boundary(step + 1));
        let edge = |rank| start + part_start(end - start, self.shard.world_size(), rank);
        edge(self.shard.rank())..edge(self.shard.rank() + 1)
    }

    /// How many samples the ranks below `rank` get in all.
    pub fn samples_below(&self, rank: usize) -> usize {
        let share = |total| part_start(total, self.shard.world_size(), rank);
        let full = self.count.saturating_sub(2);
        let uneven = (full..self.count).map(|step| share(self.boundary(step + 1) - self.boundary(step)));
        full * share(self.stride) + uneven.sum::<usize>()
    }

    /// How many samples this rank gets in all.
    pub fn samples(&self) -> usize {
        self.samples_below(self.shard.rank() + 1) - self.samples_below(self.shard.rank())
    }
}
