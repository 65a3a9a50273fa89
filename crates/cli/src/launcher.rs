//! What an MPI launcher says about this process, before any MPI library is loaded.

use std::time::Duration;
use std::{env, thread};

/// As Open MPI's launcher gives them, or those of MPICH and its kin, or Slurm's `srun`.
fn rank_and_size() -> Option<(usize, usize)> {
    let number = |name| env::var(name).ok()?.trim().parse().ok();
    let pair = |rank, size| Some((number(rank).unwrap_or(0), number(size)?));
    pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")
        .or_else(|| pair("PMI_RANK", "PMI_SIZE"))
        // A Slurm step of one task is also how people get a shell.
        .or_else(|| pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS").filter(|&(_, size)| size > 1))
}

/// How many copies of this process a launcher has started, if one has.
pub fn launched_ranks() -> Option<usize> {
    rank_and_size().map(|(_, size)| size)
}

pub(crate) fn is_later_rank() -> bool {
    rank_and_size().is_some_and(|(rank, _)| rank > 0)
}

/// A launcher kills every rank when one fails, so the others give rank 0 time to explain.
pub(crate) fn let_rank_0_speak() {
    if is_later_rank() {
        thread::sleep(Duration::from_secs(2));
    }
}
