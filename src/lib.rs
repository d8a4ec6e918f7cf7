//! A fast, reproducible data loader that draws handwritten digits over photographs or colours, warps
//! and corrupts them, and streams the result to a training loop. MNIST-M, Biased MNIST, Colored MNIST
//! and their kin are [presets](guide::benchmarks).
//!
//! ```
//! use mnist_overlay::{Backgrounds, Digits, Loader, Method, Noise, Split};
//!
//! // For real data: Digits::open("data", Split::Train)? and Backgrounds::open("data", Split::Train)?
//! let loader = Loader::builder(Digits::demo(Split::Train))
//!     .backgrounds(Backgrounds::demo(Split::Train))
//!     .method(Method::Inverse)
//!     .noise(Noise::gaussian(0.1))
//!     .batch_size(250)
//!     .seed(42)
//!     .build::<f32>()?;
//!
//! for epoch in 0..2 {
//!     for batch in loader.epoch(epoch) {
//!         let (images, labels): (&[f32], &[u32]) = (batch.images(), batch.labels());
//!         assert_eq!(batch.shape(), [250, 3, 32, 32]);
//!     }
//! }
//! # Ok::<(), mnist_overlay::Error>(())
//! ```
//!
//! # The model
//!
//! **A sample is a pure function of the data, the settings, the seed, the epoch and its position.**
//! Its bytes don't depend on the workers, the batch size, the shard or the CPU, and any sample can
//! be had directly. Draws belong to the digit, so shuffling or taking a subset changes no picture,
//! and another [`Method`] or [`Noise`] keeps the order and the backgrounds.
//!
//! [`Digits`] and [`Backgrounds`] map their files, and a [`Recipe`] holds the settings. A [`Loader`] blends them in a lasting pool of
//! workers, and each [`Epoch`] yields owned [`Batch`]es in order. Files are checked in `open` and
//! settings in `build`; after that only a file that changes can stop a run. A [`Shard`] splits an epoch among processes,
//! and a [`Checkpoint`] resumes one exactly.
//!
//! | Feature | Adds |
//! |---|---|
//! | `burn` | `BurnLoader`, a burn `DataLoader` |
//! | `tch`, `candle` | `Batch::into_tch`, `Batch::into_candle` |
//! | `images` | Folders of PNG and JPEG files |
//! | `parquet` | Parquet files, and `images` |
//! | `download` | `Download`, the only code that uses the network |
//! | `cli` | The `mnist-overlay` command |
//!
//! The [`guide`] covers recipes, data files, training, experiments and the exact stream.

mod adapter;
mod buffer;
mod checkpoint;
#[cfg(feature = "download")]
mod download;
mod element;
mod error;
mod export;
mod fit;
pub mod guide;
mod handover;
mod image;
mod kernel;
mod loader;
mod memory;
mod names;
mod order;
mod pack;
mod plan;
mod prefetch;
mod random;
mod recipe;
mod render;
mod sheet;
mod source;
mod staging;
mod workers;

#[cfg(feature = "burn")]
pub use adapter::burn::{BurnBatch, BurnLoader};
pub use checkpoint::Checkpoint;
#[cfg(feature = "download")]
pub use download::{Dataset, Download};
pub use element::{Dtype, Element, Layout, Untyped};
pub use error::{Error, ErrorKind, Result};
pub use kernel::InstructionSet;
pub use loader::{Batch, Epoch, Loader, LoaderBuilder, Stats};
pub use order::Shard;
pub use plan::{Cell, Column, Noise, Sample};
pub use random::SampleRng;
pub use recipe::{Draw, Method, Recipe, Size, Span};
pub use render::{DigitEdit, PictureEdit};
pub use sheet::{ContactSheet, Png};
pub use source::{Backgrounds, Contents, Digits, Image, Inspection, Reading, Split, inspect, inspect_with};

/// The version of the stream. Within one version, the same data, settings and seed give the same bytes.
pub const STREAM_VERSION: u32 = 1;
