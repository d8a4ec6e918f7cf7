//! Position to digit, and step to positions.

mod launcher;
mod shard;
mod shuffle;
mod steps;

pub use shard::Shard;
pub(crate) use shuffle::Order;
pub(crate) use steps::{Batching, Steps};
