//! Files to images and labels by index.
//!
//! `find` turns a folder into file names, `format` turns one file into arrays, `load` joins those
//! into a `Set`, `choose` compares the sets of a dataset that is there in several forms, and `Digits`
//! and `Backgrounds` are a set's two public faces.

mod choose;
mod demo;
mod find;
mod format;
mod ink;
mod inspect;
mod load;
mod public;
mod set;

use std::fmt;

pub use inspect::{Contents, Inspection, inspect};
pub use public::{Backgrounds, Digits};
pub(crate) use set::{Set, Stored};
#[cfg(feature = "download")]
pub(crate) use {
    find::{SPLITS, well_known},
    format::{Cifar, Content, cifar::pickle_to_binary, cifar_names, gunzip, tar_members},
};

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
