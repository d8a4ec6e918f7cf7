//! How each type of setting is read.
//!
//! A value of the wrong shape gets that type's own advice, since serde's words name Rust's types.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use super::{Draw, Palette, Size, Span, Weights};
use crate::error::{Error, Result};
use crate::names::by_name;

pub trait Setting: Sized {
    /// What the user should write, as a message says it.
    const FORM: &str;
    /// The plain numbers, text and lists that stand for it.
    type Written: DeserializeOwned;

    fn from_written(written: Self::Written) -> Result<Self>;

    fn read<'de>(value: impl Deserializer<'de>) -> Result<Self> {
        let wrong_shape = |_| Error::settings(format!("write {}", Self::FORM));
        Self::from_written(Self::Written::deserialize(value).map_err(wrong_shape)?)
    }
}

macro_rules! taken_as_written {
    ($($type:ty: $form:literal,)*) => {$(
        impl Setting for $type {
            const FORM: &str = $form;
            type Written = Self;

            fn from_written(written: Self) -> Result<Self> {
                Ok(written)
            }
        }
    )*};
}

taken_as_written! {
    bool: "true or false",
    u8: "a whole number from 0 to 255",
    u64: "a whole number from 0 to 18446744073709551615",
    usize: "a positive whole number",
    f64: "a number such as 0.9",
    Vec<u32>: "a list of whole numbers, each 0 or more",
    Size: "a whole number such as 28, or [height, width]",
    Span: "a number such as 0.1, or a range as [low, high]",
}

impl<T: Setting> Setting for Option<T> {
    const FORM: &str = T::FORM;
    type Written = Option<T::Written>;

    fn from_written(written: Self::Written) -> Result<Self> {
        written.map(T::from_written).transpose()
    }
}

impl Setting for Vec<Draw> {
    const FORM: &str = r#"a list of draws, such as ["blur"]"#;
    type Written = Vec<String>;

    fn from_written(names: Vec<String>) -> Result<Self> {
        names.iter().map(|name| by_name("draw", name, Draw::ALL)).collect()
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum WrittenColor {
    Hex(String),
    Rgb([u8; 3]),
}

impl Setting for Palette {
    const FORM: &str =
        r##"a list of colours, each as text such as "#ff8000", or as red, green and blue from 0 to 255"##;
    type Written = Vec<WrittenColor>;

    fn from_written(colors: Vec<WrittenColor>) -> Result<Self> {
        let read = |color| match color {
            WrittenColor::Rgb(rgb) => Ok(rgb),
            WrittenColor::Hex(text) => Some(text.strip_prefix('#').unwrap_or(&text))
                .filter(|hex| hex.len() == 6 && !hex.starts_with('+'))
                .and_then(|hex| u64::from_str_radix(hex, 16).ok())
                .map(Self::color)
                .ok_or_else(|| {
                    Error::settings(format!("{text:?} is no colour; write six hex digits, such as ff8000"))
                }),
        };
        colors.into_iter().map(read).collect::<Result<_>>().map(Self)
    }
}

/// `"inverse"`, `["inverse:2", "plain"]` or `{ inverse = 2, plain = 1 }`.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum WrittenWeights {
    One(String),
    List(Vec<String>),
    Table(BTreeMap<String, f64>),
}

impl Setting for Weights {
    const FORM: &str = "a method's name, or a table of names and weights";
    type Written = WrittenWeights;

    fn from_written(written: WrittenWeights) -> Result<Self> {
        let entry = |text: String| {
            let (name, weight) = text.split_once(':').unwrap_or((&text, "1"));
            let no_number = |_| Error::settings(format!("write the weight as a number, such as {name}:2"));
            Ok((name.parse()?, weight.parse().map_err(no_number)?))
        };
        let entries: Result<_> = match written {
            WrittenWeights::One(text) => entry(text).map(|entry| vec![entry]),
            WrittenWeights::List(texts) => texts.into_iter().map(entry).collect(),
            WrittenWeights::Table(table) => {
                table.into_iter().map(|(name, weight)| Ok((name.parse()?, weight))).collect()
            }
        };
        entries.map(Self)
    }
}
