//! Files to images and labels by index.
//!
//! `paths` decides what the user's paths mean. `find` turns a folder into datasets, by what `names` makes of each
//! file. Each of the `readers` turns one file into `Data`, with the parsers in `format`. `load` joins those, and
//! `choose` compares the forms of a dataset that is there in several. Last, `Data` has its `pictures` decoded and
//! becomes a `Source`, whose two public faces are `Digits` and `Backgrounds`.

mod choose;
mod data;
mod demo;
mod find;
mod format;
mod indexed;
mod ink;
mod inspect;
mod load;
mod names;
mod parallel;
mod paths;
mod pictures;
mod public;
mod readers;
mod reading;

use std::fmt;
use std::str::FromStr;

pub(crate) use data::Data;
pub(crate) use format::{Room, metadata};
pub(crate) use indexed::{MAX_SIDE, Source, class_count};
pub use inspect::{Contents, Inspection, inspect, inspect_with};
pub(crate) use paths::typed;
pub(crate) use public::owned;
pub use public::{Backgrounds, Digits, Image};
pub(crate) use readers::PACKED_FILES;
pub(crate) use reading::Job;
pub use reading::Reading;
#[cfg(feature = "download")]
pub(crate) use {
    format::{Blob, Cifar, cifar::pickle_to_binary, cifar_names, gunzip, tar_members},
    names::{SPLITS, well_known},
};

use crate::error::{Error, Result};
use crate::names::by_name;

/// A dataset's published training or test part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Split {
    /// The part to train on.
    Train,
    /// The part to test on.
    Test,
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Train { "train" } else { "test" })
    }
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        by_name("split", name, &[Self::Train, Self::Test])
    }
}

/// What a dataset's images are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Digits,
    Backgrounds,
}

impl Kind {
    fn name(self) -> &'static str {
        if self == Self::Digits { "digits" } else { "backgrounds" }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

fn which_split() -> Error {
    Error::settings("say which split to search for: train or test")
}

#[cfg(not(feature = "parquet"))]
fn needs_feature(format: &str, feature: &str) -> Error {
    Error::data(format!(
        "this build doesn't read {format}; turn on the feature \"{feature}\" of mnist-overlay"
    ))
}
