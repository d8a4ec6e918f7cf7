//! Reads a name that a user typed.

use std::fmt::Display;

use crate::error::{Error, Result};

/// The one of `all` that prints as `name`, in any case. The error suggests the nearest, and lists them.
pub(crate) fn by_name<T: Display + Copy>(what: &str, name: &str, all: &[T]) -> Result<T> {
    let (wanted, names) = (name.to_lowercase(), Vec::from_iter(all.iter().map(T::to_string)));
    if let Some(at) = names.iter().position(|known| *known == wanted) {
        return Ok(all[at]);
    }
    // A long text is no slip of the pen, and would be slow to compare and to show.
    let name: String = name.chars().take(60).collect();
    let likeness = |known: &&String| strsim::jaro_winkler(known, &name);
    let nearest =
        names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|it| likeness(it) > 0.7);
    let hint = nearest.map_or(";".into(), |nearest| format!("; did you mean {nearest}? Else"));
    Err(Error::settings(format!("there is no {what} {name:?}{hint} write one of {}", names.join(", "))))
}
