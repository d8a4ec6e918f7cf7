//! The tests, through the public API and the real command. One binary, so that it links once.

mod advice;
mod arrays;
mod bad_files;
mod canvas;
#[cfg(unix)]
mod changed_files;
mod checkpoints;
#[cfg(feature = "cli")]
mod cli;
mod common;
mod draws;
mod experiments;
mod export;
#[cfg(all(feature = "cli", unix))]
mod fetch;
mod forms;
mod handover;
mod kernel;
mod life_cycle;
mod noise;
#[cfg(all(feature = "cli", target_os = "linux", target_env = "gnu"))]
mod odd_disk;
mod parsers;
#[cfg(feature = "images")]
mod pictures;
mod pixels;
mod real_files;
mod recipes;
mod reference_stream;
mod rivals;
mod settings;
mod shards;
mod sheet;
mod stored;
mod stream;
mod tables;
mod vectors;
