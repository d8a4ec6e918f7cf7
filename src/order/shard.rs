//! One process's part of a distributed run, and how launchers announce it.

use std::ffi::OsString;

use crate::error::{Error, Result, ensure};

/// One process's part of each epoch.
///
/// Step `t` of all ranks together covers one contiguous run of positions. Every sample is used
/// once, and every rank takes the same number of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    rank: usize,
    world_size: usize,
}

/// The variables for the rank and the world size, in order of precedence.
const LAUNCHERS: [[&str; 2]; 4] = [
    ["RANK", "WORLD_SIZE"],
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

impl Shard {
    /// Part `rank`, counted from 0, of `world_size` parts. The loader's `build` checks the two.
    pub fn new(rank: usize, world_size: usize) -> Self {
        Self { rank, world_size }
    }

    /// The part that torchrun, Open MPI, MPICH or Slurm's `srun` gave this process, in that order
    /// of precedence. Without a launcher it is the whole.
    ///
    /// # Errors
    ///
    /// If only one of a launcher's two variables is set, or they aren't a rank and a size.
    pub fn from_env() -> Result<Self> {
        Self::from_variables(|name| std::env::var_os(name))
    }

    fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        let number = |name: &str, other: &str| {
            let text = variable(name).ok_or_else(|| {
                Error::settings(format!("{other} is set but {name} isn't; set both, or neither"))
            })?;
            let number = text.to_str().and_then(|text| text.trim().parse().ok());
            number.ok_or_else(|| Error::settings(format!("{name} is {text:?}; it must be a whole number")))
        };
        for [rank, size] in LAUNCHERS {
            // `sbatch` without `srun` gives a rank to a lone process, which must get all the data.
            if variable(size).is_none() && (variable(rank).is_none() || rank == "SLURM_PROCID") {
                continue;
            }
            let shard = Self::new(number(rank, size)?, number(size, rank)?);
            shard.check().map_err(|error| Error::settings(format!("{rank} and {size}: {error}")))?;
            return Ok(shard);
        }
        Ok(Self::default())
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

#[cfg(test)]
mod tests {
    use super::*;

    fn under(variables: &str) -> Result<Shard> {
        let pairs = || variables.split_whitespace().filter_map(|pair| pair.split_once('='));
        Shard::from_variables(|name| pairs().find(|pair| pair.0 == name).map(|pair| pair.1.into()))
    }

    #[test]
    fn the_innermost_launcher_decides() {
        let slurm = "SLURM_PROCID=4 SLURM_STEP_NUM_TASKS=9";
        let mpich = format!("{slurm} PMI_RANK=3 PMI_SIZE=8");
        let open_mpi = format!("{mpich} OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=7");
        let torchrun = format!("{open_mpi} RANK=1 WORLD_SIZE=6");
        assert_eq!(under(slurm).unwrap(), Shard::new(4, 9));
        assert_eq!(under(&mpich).unwrap(), Shard::new(3, 8));
        assert_eq!(under(&open_mpi).unwrap(), Shard::new(2, 7));
        assert_eq!(under(&torchrun).unwrap(), Shard::new(1, 6));
    }

    #[test]
    fn a_lone_process_gets_everything() {
        assert_eq!(under("").unwrap(), Shard::new(0, 1));
        assert_eq!(under("SLURM_PROCID=0 SLURM_NTASKS=4").unwrap(), Shard::new(0, 1));
    }

    #[test]
    fn half_a_pair_or_a_bad_value_is_refused() {
        for (variables, reason) in [
            ("RANK=1 PMI_RANK=0 PMI_SIZE=2", "RANK is set but WORLD_SIZE isn't"),
            ("PMI_SIZE=2", "PMI_SIZE is set but PMI_RANK isn't"),
            ("SLURM_STEP_NUM_TASKS=2", "SLURM_PROCID isn't"),
            ("RANK=-1 WORLD_SIZE=2", "whole number"),
            ("RANK=2 WORLD_SIZE=2", "no rank 2"),
        ] {
            assert!(under(variables).unwrap_err().to_string().contains(reason), "{variables}");
        }
    }
}
