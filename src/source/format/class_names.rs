//! The small files that name a dataset's classes.

use super::cifar::Cifar;
use super::file::Blob;
use super::pickle::Pickle;
use super::sniff::is_pickle;
use crate::error::{Error, Result, ensure};

const FIX: &str = "restore the file, or delete it to go without class names";

/// The lines that aren't blank.
fn lines(bytes: &[u8]) -> Result<impl Iterator<Item = &str>> {
    let text = str::from_utf8(bytes)
        .map_err(|error| Error::data(format!("the class names aren't UTF-8; {FIX}")).caused_by(error))?;
    Ok(text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()))
}

/// From a pickle, or from text with one name to a line.
pub fn cifar_names(blob @ Blob { bytes, .. }: &Blob, cifar: Cifar) -> Result<Vec<String>> {
    let names: Vec<_> = if is_pickle(bytes) {
        let pickle = Pickle::parse(blob)?;
        let list = pickle.get(if cifar == Cifar::Ten { "label_names" } else { "fine_label_names" });
        let list = list.and_then(|list| pickle.items(list)).unwrap_or_default();
        list.iter().take(cifar.classes() + 1).map_while(|&name| pickle.name(name)).collect()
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
pub fn emnist_names(Blob { bytes, .. }: &Blob) -> Result<Vec<String>> {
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

/// From the JSON list that `pack` writes.
pub fn packed_names(blob: &Blob) -> Result<Vec<String>> {
    serde_json::from_slice(&blob.bytes)
        .map_err(|error| Error::data(format!("expected a list of class names; {FIX}")).caused_by(error))
}
