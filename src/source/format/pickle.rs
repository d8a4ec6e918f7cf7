//! The dictionaries that CIFAR pickles hold. Nothing in a pickle is executed.

use std::collections::BTreeMap;

use serde_pickle::{DeOptions, HashableValue, Value};

use super::pickle_shape::{self, PIXELS};
use crate::error::{Error, Result};

pub struct Dict {
    entries: BTreeMap<HashableValue, Value>,
    /// NumPy's code for the pixels' type, if that isn't uint8.
    wrong_pixel_type: Option<String>,
}

/// Python 2 wrote its strings as bytes, and Python 3 writes them as text.
fn spellings(key: &str) -> [HashableValue; 2] {
    [HashableValue::Bytes(key.into()), HashableValue::String(key.into())]
}

fn expected(key: &str, what: impl std::fmt::Display) -> Error {
    Error::data(format!("expected a CIFAR pickle whose {key:?} is {what}; save .npy files instead"))
}

impl Dict {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let wrong_pixel_type = pickle_shape::check(bytes)?;
        match serde_pickle::value_from_slice(bytes, DeOptions::new().replace_unresolved_globals()) {
            Ok(Value::Dict(entries)) => Ok(Self { entries, wrong_pixel_type }),
            Ok(_) => Err(Error::data("this pickle isn't a dictionary, as CIFAR's are; save .npy files")),
            Err(error) => {
                let error: String = error.to_string().chars().take(120).collect();
                Err(Error::data(format!(
                    "this pickle can't be read ({error}); if Python loads it, save .npy files"
                )))
            }
        }
    }

    pub fn has(&self, key: &str) -> bool {
        spellings(key).iter().any(|key| self.entries.contains_key(key))
    }

    fn take(&mut self, key: &str) -> Option<Value> {
        spellings(key).iter().find_map(|key| self.entries.remove(key))
    }

    fn list<T>(&mut self, key: &str, item: impl Fn(Value) -> Option<T>) -> Option<Vec<T>> {
        let Value::List(items) = self.take(key)? else { return None };
        items.into_iter().map(item).collect()
    }

    pub fn labels(&mut self, key: &str, classes: usize) -> Result<Vec<u32>> {
        let label = |item| match item {
            Value::I64(label) if (0..classes as i64).contains(&label) => Some(label as u32),
            _ => None,
        };
        self.list(key, label).ok_or_else(|| expected(key, format_args!("a list of labels in 0..{classes}")))
    }

    pub fn names(&mut self, key: &str) -> Result<Vec<String>> {
        let name = |item| match item {
            Value::Bytes(name) => String::from_utf8(name).ok(),
            Value::String(name) => Some(name),
            _ => None,
        };
        self.list(key, name).ok_or_else(|| expected(key, "a list of names"))
    }

    /// The bytes of the NumPy array of pixels, which pickles as `(1, shape, dtype, is_fortran, bytes)`.
    pub fn pixels(&mut self, rows: usize, columns: usize) -> Result<Vec<u8>> {
        if let Some(code) = &self.wrong_pixel_type {
            return Err(Error::data(format!(
                "the pixels have NumPy's type {code:?}; save them as uint8 from 0 to 255"
            )));
        }
        let shape = Value::Tuple(vec![Value::I64(rows as i64), Value::I64(columns as i64)]);
        if let Some(Value::Tuple(mut state)) = self.take(PIXELS)
            && let [_, found, _, Value::Bool(false), Value::Bytes(bytes)] = &mut state[..]
            && *found == shape
            && bytes.len() == rows * columns
        {
            return Ok(std::mem::take(bytes));
        }
        Err(expected(
            PIXELS,
            format_args!(
                "a uint8 array of ({rows}, {columns}), with a row for each label, at protocol 2 to 4"
            ),
        ))
    }
}
