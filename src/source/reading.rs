//! The user's choices for reading files, and all else that a reader is told.

use std::fmt;
use std::sync::Arc;

use super::format::{Cifar, Room};
use super::{Kind, Split};

/// Choices for reading files that don't say everything themselves. The default suits most.
///
/// ```no_run
/// use mnist_overlay::{Backgrounds, Reading};
///
/// let reading = Reading::default().shrink_to(256).progress(|done, total| eprintln!("{done}/{total}"));
/// let photos = Backgrounds::from_paths_with(["photos"], None, None, &reading)?;
/// # Ok::<(), mnist_overlay::Error>(())
/// ```
#[derive(Clone)]
pub struct Reading {
    pub(super) shrink_to: usize,
    pub(super) dark_on_light: Option<bool>,
    pub(super) label_column: Option<String>,
    pub(super) progress: Arc<dyn Fn(u64, u64) + Send + Sync>,
}

impl Default for Reading {
    fn default() -> Self {
        Self { shrink_to: 512, dark_on_light: None, label_column: None, progress: Arc::new(|_, _| ()) }
    }
}

impl Reading {
    /// A PNG or JPEG background whose shorter side is over `side` is shrunk to that. The default is 512.
    #[must_use]
    pub fn shrink_to(self, side: usize) -> Self {
        Self { shrink_to: side, ..self }
    }

    /// Whether the digits are dark on light paper, and so must be inverted. Until this is given either way,
    /// PNG and JPEG digits that seem to be are refused.
    #[must_use]
    pub fn dark_on_light(self, dark_on_light: bool) -> Self {
        Self { dark_on_light: Some(dark_on_light), ..self }
    }

    /// Which of a table's columns holds the labels: its name, or `first` or `last`.
    #[must_use]
    pub fn label_column(self, column: impl Into<String>) -> Self {
        Self { label_column: Some(column.into()), ..self }
    }

    /// Is told how many PNG and JPEG images are decoded, and how many there are, on the calling thread.
    #[must_use]
    pub fn progress(self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(report), ..self }
    }
}

impl fmt::Debug for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reading")
            .field("shrink_to", &self.shrink_to)
            .field("dark_on_light", &self.dark_on_light)
            .field("label_column", &self.label_column)
            .finish_non_exhaustive()
    }
}

/// What is wanted from some files.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub kind: Kind,
    pub split: Option<Split>,
    pub reading: &'a Reading,
    pub room: &'a Room,
    /// A search found the file, but its name gives no split, so its content must.
    pub must_name_split: bool,
    /// The dataset that a search took the file for.
    pub cifar: Option<Cifar>,
    /// The first few images will do, and their labels don't matter.
    pub is_glance: bool,
}

impl<'a> Job<'a> {
    pub fn new(kind: Kind, split: Option<Split>, reading: &'a Reading) -> Self {
        Self {
            kind,
            split,
            reading,
            room: &Room::Memory,
            must_name_split: false,
            cifar: None,
            is_glance: false,
        }
    }
}
