//! How launchers tell a process its part of a distributed run.

use super::Shard;
use crate::error::{Error, Result};

/// The variables for the rank and the world size, in order of precedence. Slurm comes after them all,
/// as the others may run within it.
const LAUNCHERS: [[&str; 2]; 7] = [
    ["RANK", "WORLD_SIZE"],
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["PMI_ID", "PMI_SIZE"],
    ["PALS_RANKID", "PMI_SIZE"],
    ["FLUX_TASK_RANK", "FLUX_JOB_SIZE"],
];
const SLURM: [&str; 2] = ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"];

/// Ranks that come with no world size.
const BARE_RANKS: [&str; 2] = ["PMIX_RANK", "ALPS_APP_PE"];

impl Shard {
    /// The part that [a launcher](crate::guide::training#shards) such as torchrun, `mpirun` or `srun`
    /// gave this process. Without a launcher it is the whole.
    ///
    /// # Errors
    ///
    /// If the variables are incomplete, or leave in doubt whether this process is one of several.
    pub fn from_env() -> Result<Self> {
        Variables(|name: &str| Some(std::env::var_os(name)?.to_string_lossy().into_owned())).shard()
    }
}

struct Variables<F>(F);

impl<F: Fn(&str) -> Option<String>> Variables<F> {
    fn shard(&self) -> Result<Shard> {
        let is_set = |name: &str| self.0(name).is_some();
        // A size whose rank is missing counts as that launcher's too, so that it is refused.
        let has_no_rank = |size| LAUNCHERS.iter().all(|other| other[1] != size || !is_set(other[0]));
        if let Some(pair) =
            LAUNCHERS.into_iter().find(|&[rank, size]| is_set(rank) || is_set(size) && has_no_rank(size))
        {
            return self.pair(pair);
        }
        // `sbatch` without `srun` gives a rank but no step to a lone process, which must get all the data.
        let step = is_set(SLURM[1]).then(|| self.pair(SLURM)).transpose()?;
        for name in BARE_RANKS {
            if is_set(name) && self.number(name)? != step.map(Shard::rank) {
                return Err(unclear(format!("{name} is set, but nothing says how many ranks there are")));
            }
        }
        match step.filter(|step| step.world_size() > 1) {
            Some(step) => self.doubt_about(step)?.map_or(Ok(step), |doubt| Err(unclear(doubt))),
            None => Ok(Shard::default()),
        }
    }

    fn number(&self, name: &str) -> Result<Option<usize>> {
        let parse = |text: String| {
            text.trim().parse().map_err(|_| unclear(format!("{name} is {text:?}, not a whole number")))
        };
        self.0(name).map(parse).transpose()
    }

    fn pair(&self, [rank, size]: [&str; 2]) -> Result<Shard> {
        let number = |name, other| {
            self.number(name)?.ok_or_else(|| unclear(format!("{other} is set but {name} isn't")))
        };
        let shard = Shard::new(number(rank, size)?, number(size, rank)?);
        shard.check().map_err(|error| Error::settings(format!("{rank} and {size}: {error}")))?;
        Ok(shard)
    }

    /// Why this process may be alone, although it has the variables of a Slurm step with several tasks.
    fn doubt_about(&self, step: Shard) -> Result<Option<String>> {
        let tasks = step.world_size();
        let is_shell = matches!(self.0("SLURM_JOB_NAME").as_deref(), Some("bash" | "interactive"));
        if is_shell || self.0("SLURM_PTY_PORT").is_some() {
            return Ok(Some(format!(
                "Slurm shows {tasks} tasks, but so it does in a lone interactive shell"
            )));
        }
        // A batch script that was submitted from a step inherits the step's variables. Slurm makes it
        // rank 0, and overwrites the variables that describe the job and the node. So compare the two.
        let first_node =
            self.0("SLURM_STEP_TASKS_PER_NODE").and_then(|list| list.split(['(', ',']).next()?.parse().ok());
        let this_node = self.0("SLURM_GTIDS").map(|ranks| ranks.split(',').count());
        let differ = |step: Option<usize>, own: Option<usize>| step.zip(own).is_some_and(|(a, b)| a != b);
        let nodes_differ = match self.number("SLURM_STEP_NUM_NODES")?.zip(self.number("SLURM_JOB_NUM_NODES")?)
        {
            Some((step, job)) if step == job => self.0("SLURM_STEP_NODELIST") != self.0("SLURM_JOB_NODELIST"),
            counts => counts.is_some_and(|(step, job)| step > job),
        };
        let inherited = differ(Some(tasks), self.number("SLURM_NTASKS")?)
            || differ(first_node, this_node)
            || nodes_differ;
        Ok((step.rank() == 0 && inherited).then(|| {
            format!(
                "Slurm shows {tasks} tasks, but they seem to be those of the step that submitted this job"
            )
        }))
    }
}

fn unclear(why: String) -> Error {
    Error::settings(format!(
        "this process's shard is unclear: {why}. Give the shard yourself, or set RANK and WORLD_SIZE, which for a \
         lone process are 0 and 1"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn under(variables: &str) -> Result<Shard> {
        let pairs = || variables.split_whitespace().filter_map(|pair| pair.split_once('='));
        Variables(|name: &str| pairs().rfind(|pair| pair.0 == name).map(|pair| pair.1.into())).shard()
    }

    const SRUN: &str = "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4 SLURM_NTASKS=4 SLURM_STEP_TASKS_PER_NODE=2(x2) \
                        SLURM_GTIDS=0,1 SLURM_STEP_NUM_NODES=2 SLURM_JOB_NUM_NODES=3 SLURM_JOB_NAME=train";

    #[test]
    fn the_innermost_launcher_decides() {
        let mut variables = String::new();
        for (more, rank, size) in [
            (SRUN, 0, 4),
            ("PMIX_RANK=0", 0, 4),
            ("PALS_RANKID=5 PMI_SIZE=8", 5, 8),
            ("PMI_ID=4", 4, 8),
            ("PMI_RANK=3", 3, 8),
            ("OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=7", 2, 7),
            ("RANK=1 WORLD_SIZE=6 SLURM_PTY_PORT=1", 1, 6),
        ] {
            variables += &format!(" {more}");
            assert_eq!(under(&variables).unwrap(), Shard::new(rank, size), "{variables}");
        }
    }

    #[test]
    fn a_lone_process_gets_everything() {
        for variables in
            ["", "SLURM_PROCID=0 SLURM_NTASKS=4", "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 SLURM_PTY_PORT=1"]
        {
            assert_eq!(under(variables).unwrap(), Shard::new(0, 1));
        }
    }

    #[test]
    fn a_share_is_never_guessed() {
        for (variables, reason) in [
            ("RANK=1 PMI_RANK=0 PMI_SIZE=2", "RANK is set but WORLD_SIZE isn't"),
            ("PMI_SIZE=2", "PMI_SIZE is set but PMI_RANK isn't"),
            ("SLURM_STEP_NUM_TASKS=2", "SLURM_PROCID isn't"),
            ("RANK=-1 WORLD_SIZE=2", "whole number"),
            ("RANK=2 WORLD_SIZE=2", "no rank 2"),
            ("PMIX_RANK=1", "how many ranks"),
            ("PALS_RANKID=1 PMIX_RANK=1", "PALS_RANKID is set but"),
            (&format!("{SRUN} PMI_ID=3"), "PMI_ID is set but"),
            (&format!("{SRUN} PMIX_RANK=3"), "how many ranks"),
            (&format!("{SRUN} SLURM_PTY_PORT=4000"), "interactive shell"),
            (&format!("{SRUN} SLURM_JOB_NAME=bash"), "interactive shell"),
            (&format!("{SRUN} SLURM_GTIDS=0"), "submitted this job"),
            (&format!("{SRUN} SLURM_NTASKS=1"), "submitted this job"),
            (&format!("{SRUN} SLURM_JOB_NUM_NODES=1"), "submitted this job"),
            (
                &format!("{SRUN} SLURM_JOB_NUM_NODES=2 SLURM_STEP_NODELIST=a,b SLURM_JOB_NODELIST=c,d"),
                "submitted this job",
            ),
        ] {
            assert!(under(variables).unwrap_err().to_string().contains(reason), "{variables}");
        }
    }
}
