//! A point in the stream that a later run can resume from.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, ErrorKind, Result, ensure};

const FORMAT: u32 = 1;

/// All that decides the pictures and their order, as named values. A setting that is off has none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint(pub BTreeMap<String, String>);

impl Fingerprint {
    /// Each way in which `now` differs, in words, or `None` if it is the same.
    pub fn differences(&self, now: &Self) -> Option<String> {
        let value = |of: &Self, name| of.0.get(name).map_or("none".into(), |value| format!("{value:?}"));
        let names: BTreeSet<_> = self.0.keys().chain(now.0.keys()).collect();
        let differing = names.into_iter().filter(|&name| self.0.get(name) != now.0.get(name));
        let words: Vec<_> = differing
            .map(|name| format!("{name} was {}, and is now {}", value(self, name), value(now, name)))
            .collect();
        (!words.is_empty()).then(|| words.join("; "))
    }
}

/// The point after a batch: an epoch, a position over all ranks, and a fingerprint of the data and
/// the settings.
///
/// Save it with `to_string`, as one line of JSON, and read it with `parse`; or use serde. Both
/// check it for damage.
///
/// ```
/// # use mnist_overlay::{Checkpoint, Digits, Loader, Method, Split};
/// # let loader = Loader::builder(Digits::demo(Split::Test)).method(Method::Plain).build::<u8>()?;
/// let saved = loader.epoch(3).next().unwrap().checkpoint().to_string();
///
/// let checkpoint: Checkpoint = saved.parse()?;
/// let rest_of_epoch = loader.resume(&checkpoint)?;
/// let later_epochs = (checkpoint.epoch() + 1..5).flat_map(|epoch| loader.epoch(epoch));
/// assert_eq!(rest_of_epoch.chain(later_epochs).count(), 2 * loader.batches_per_epoch() - 1);
/// # Ok::<(), mnist_overlay::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Record", into = "Record")]
pub struct Checkpoint {
    pub(crate) epoch: u64,
    pub(crate) position: usize,
    pub(crate) fingerprint: Fingerprint,
}

impl Checkpoint {
    /// The epoch that [`Loader::resume`](crate::Loader::resume) finishes. Go on with the next one.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// How many of the epoch's samples are done, over all ranks.
    pub fn position(&self) -> usize {
        self.position
    }

    fn check(&self) -> String {
        let text = serde_json::json!([FORMAT, self.epoch, self.position, self.fingerprint]).to_string();
        format!("{:016x}", xxh3_64(text.as_bytes()))
    }
}

/// The stored form.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    epoch: u64,
    position: usize,
    fingerprint: Fingerprint,
    check: String,
}

fn check_format(format: u32) -> Result<()> {
    ensure!(
        format == FORMAT,
        Checkpoint,
        "the checkpoint has format {format}, and this release reads format {FORMAT}; use a newer release"
    );
    Ok(())
}

fn damaged(how: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Checkpoint, format!("the checkpoint is damaged ({how}); use an earlier one"))
}

impl From<Checkpoint> for Record {
    fn from(checkpoint: Checkpoint) -> Self {
        let check = checkpoint.check();
        let Checkpoint { epoch, position, fingerprint } = checkpoint;
        Self { format: FORMAT, epoch, position, fingerprint, check }
    }
}

impl TryFrom<Record> for Checkpoint {
    type Error = Error;

    fn try_from(Record { format, epoch, position, fingerprint, check }: Record) -> Result<Self> {
        check_format(format)?;
        let checkpoint = Self { epoch, position, fingerprint };
        if checkpoint.check() == check {
            Ok(checkpoint)
        } else {
            Err(damaged("its check value doesn't match"))
        }
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Checkpoint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A later format may have other fields, so its number is read first.
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        check_format(serde_json::from_str::<Versioned>(text).map_err(damaged)?.format)?;
        serde_json::from_str::<Record>(text).map_err(damaged)?.try_into()
    }
}
