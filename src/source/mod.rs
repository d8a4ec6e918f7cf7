//! Files to images and labels by index.
//!
//! `find` turns a folder into file names, `format` turns one file into arrays, `load` joins those
//! into a `Source`, `choose` compares the sources of a dataset that is there in several forms, and `Digits`
//! and `Backgrounds` are a source's two public faces.

mod choose;
mod demo;
mod find;
mod format;
mod indexed;
mod ink;
mod inspect;
mod load;
mod paths;
mod public;

use std::fmt;
use std::str::FromStr;

pub(crate) use indexed::{Source, class_count};
pub use inspect::{Contents, Inspection, inspect};
pub use public::{Backgrounds, Digits, Image};
#[cfg(feature = "download")]
pub(crate) use {
    find::{SPLITS, well_known},
    format::{Blob, Cifar, cifar::pickle_to_binary, cifar_names, gunzip, tar_members},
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
