//! The manual. Its Rust snippets are doctests.

#[doc = include_str!("../docs/data.md")]
pub mod data {}

#[doc = include_str!("../docs/formats.md")]
pub mod formats {}

#[doc = include_str!("../docs/recipes.md")]
pub mod recipes {}

#[doc = include_str!("../docs/benchmarks.md")]
pub mod benchmarks {}

#[doc = include_str!("../docs/training.md")]
pub mod training {}

#[doc = include_str!("../docs/experiments.md")]
pub mod experiments {}

#[doc = include_str!("../docs/cli.md")]
pub mod cli {}

#[doc = include_str!("../docs/performance.md")]
pub mod performance {}

#[doc = include_str!("../docs/reproducibility.md")]
pub mod reproducibility {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
