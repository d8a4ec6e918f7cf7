//! The small files that name a dataset's classes.

use super::cifar::Cifar;
use super::pickle::Dict;
use super::sniff::is_pickle;
use crate::error::{Error, Result, ensure};

const FIX: &str = "restore the file, or delete it to go without class names";

/// The lines that aren't blank.
fn lines(bytes: &[u8]) -> Result<impl Iterator<Item = &str>> {
    let text =
        str::from_utf8(bytes).map_err(|_| Error::data(format!("the class names aren't UTF-8; {FIX}")))?;
    Ok(text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()))
}

/// From a pickle, or from text with one name to a line.
pub fn cifar_names(bytes: &[u8], cifar: Cifar) -> Result<Vec<String>> {
    let names = if is_pickle(bytes) {
        Dict::parse(bytes)?.names(if cifar == Cifar::Ten { "label_names" } else { "fine_label_names" })?
    } else {
        lines(bytes)?.map(String::from).collect()
    };
    let (expected, found) = (cifar.classes(), names.len());
    ensure!(
        found == expected,
        Data,
        "expected {expected} class names, one to a line, but found {found}; {FIX}"
    );
    Ok(names)
}

/// From lines of a label and its ASCII codes. A label that isn't listed gets an empty name.
pub fn emnist_names(bytes: &[u8]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for line in lines(bytes)? {
        let numbers: Option<Vec<u8>> = line.split_whitespace().map(|number| number.parse().ok()).collect();
        let Some(&[label, code, ..]) = numbers.as_deref() else {
            return Err(Error::data(format!("expected a label and a character code on each line; {FIX}")));
        };
        names.resize(names.len().max(usize::from(label) + 1), String::new());
        names[usize::from(label)] = char::from(code).into();
    }
    Ok(names)
}
