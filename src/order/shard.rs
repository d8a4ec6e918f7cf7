//! One process's part of a distributed run.

use crate::error::{Result, ensure};

/// One process's part of each epoch.
///
/// Step `t` of all ranks together covers one contiguous run of positions. Every sample is used
/// once, and every rank takes the same number of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    rank: usize,
    world_size: usize,
}

impl Shard {
    /// Part `rank`, counted from 0, of `world_size` parts. The loader's `build` checks the two.
    pub fn new(rank: usize, world_size: usize) -> Self {
        Self { rank, world_size }
    }

    /// This process's number, from 0.
    pub fn rank(self) -> usize {
        self.rank
    }

    /// The number of processes.
    pub fn world_size(self) -> usize {
        self.world_size
    }

    pub(crate) fn check(self) -> Result<()> {
        let Self { rank, world_size } = self;
        ensure!(
            rank < world_size,
            Settings,
            "there is no rank {rank} in a world of {world_size}; ranks run from 0 to the world size less one"
        );
        Ok(())
    }
}

impl Default for Shard {
    /// The whole: rank 0 of 1.
    fn default() -> Self {
        Self::new(0, 1)
    }
}
