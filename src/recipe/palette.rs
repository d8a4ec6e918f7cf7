//! The colours of the methods that need no backgrounds.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use crate::error::{Result, ensure};

/// Sasha Trubetskoy's list of distinct colours.
const DEFAULT: [u32; 22] = [
    0xe6194b, 0x3cb44b, 0xffe119, 0x0082c8, 0xf58230, 0x911eb4, 0x46f0f0, 0xf032e6, 0xd2f53c, 0xfabed4,
    0x008080, 0xdcbeff, 0xaa6e28, 0xfffac8, 0x800000, 0xaaffc3, 0x808000, 0xffd7b4, 0x000080, 0x808080,
    0xffffff, 0x000000,
];

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "Vec<String>")]
pub(crate) struct Palette(pub Vec<[u8; 3]>);

impl From<Palette> for Vec<String> {
    fn from(palette: Palette) -> Self {
        palette.0.iter().map(|color| format!("#{}", hex(color))).collect()
    }
}

fn hex([red, green, blue]: &[u8; 3]) -> String {
    format!("{red:02x}{green:02x}{blue:02x}")
}

impl Palette {
    /// The colour in a word's low 24 bits, red first.
    pub fn color(word: u64) -> [u8; 3] {
        let [.., red, green, blue] = word.to_be_bytes();
        [red, green, blue]
    }

    pub fn check(&self, needs_two: bool) -> Result<()> {
        ensure!(!self.0.is_empty(), Settings, "the palette is empty; list at least one colour");
        ensure!(
            self.0.len() >= 2 || !needs_two,
            Settings,
            "two-color needs two different colours from the palette; list at least two"
        );
        let mut seen = HashSet::new();
        for color in &self.0 {
            ensure!(
                seen.insert(color),
                Settings,
                "the palette has {} twice, which could hide a digit; list each colour once",
                hex(color)
            );
        }
        Ok(())
    }
}

impl Default for Palette {
    fn default() -> Self {
        Self(DEFAULT.map(|rgb| Self::color(rgb.into())).to_vec())
    }
}

impl fmt::Display for Palette {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(hex).collect::<Vec<_>>().join(" "))
    }
}
