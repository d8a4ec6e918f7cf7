//! A recipe as TOML, and from any other serde format.

use std::fmt;
use std::str::FromStr;

use serde::de::{self, DeserializeSeed, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::Recipe;
use crate::error::{Error, Result};

pub(super) fn toml_value(value: &impl Serialize) -> Option<String> {
    let mut text = String::new();
    value.serialize(toml::ser::ValueSerializer::new(&mut text)).ok()?;
    Some(text)
}

impl fmt::Display for Recipe {
    /// TOML with every key that has a value, so that it means the same whatever the defaults are.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.written().into_iter().filter_map(|(key, value)| Some((key, value?)));
        lines.try_for_each(|(key, value)| writeln!(f, "{key} = {value}"))
    }
}

impl FromStr for Recipe {
    type Err = Error;

    /// From TOML. Keys that are left out have their defaults.
    fn from_str(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error| Error::settings(error.to_string().trim_end()))
    }
}

impl<'de> Deserialize<'de> for Recipe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Settings)
    }
}

/// Reads each entry as an override of the default.
struct Settings;

impl<'de> Visitor<'de> for Settings {
    type Value = Recipe;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table of settings")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Recipe, A::Error> {
        let mut recipe = Recipe::default();
        while let Some(Key(key)) = entries.next_key()? {
            entries.next_value_seed(Override(&mut recipe, key))?;
        }
        Ok(recipe)
    }
}

struct Key(&'static str);

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(name: D) -> Result<Self, D::Error> {
        Recipe::key(&String::deserialize(name)?).map(Self).map_err(de::Error::custom)
    }
}

struct Override<'a>(&'a mut Recipe, &'static str);

impl<'de> DeserializeSeed<'de> for Override<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.0.set(self.1, value).map_err(de::Error::custom)
    }
}
