//! The colours of the two-colour method.

use std::collections::HashSet;
use std::fmt;

use crate::error::{Result, ensure};
use crate::random::below;

/// Sasha Trubetskoy's list of distinct colours.
const DEFAULT: [u32; 22] = [
    0xe6194b, 0x3cb44b, 0xffe119, 0x0082c8, 0xf58230, 0x911eb4, 0x46f0f0, 0xf032e6, 0xd2f53c, 0xfabed4,
    0x008080, 0xdcbeff, 0xaa6e28, 0xfffac8, 0x800000, 0xaaffc3, 0x808000, 0xffd7b4, 0x000080, 0x808080,
    0xffffff, 0x000000,
];

/// The colour in a word's low 24 bits, red first.
pub fn color(word: u64) -> [u8; 3] {
    let [.., red, green, blue] = word.to_be_bytes();
    [red, green, blue]
}

/// A uniform index in `0..len` other than `taken`.
pub fn other_than(taken: usize, len: usize, word: u64) -> usize {
    let index = below(word, len as u64 - 1) as usize;
    index + usize::from(index >= taken)
}

#[derive(Clone, Debug)]
pub(crate) struct Palette(pub Vec<[u8; 3]>);

impl Palette {
    pub fn check(&self) -> Result<()> {
        let len = self.0.len();
        ensure!(len >= 2, Settings, "a palette of {len} can't give two different colours; list at least two");
        let mut seen = HashSet::new();
        for color in &self.0 {
            ensure!(
                seen.insert(color),
                Settings,
                "the palette has {color:?} twice, which could hide a digit; list each colour once"
            );
        }
        Ok(())
    }
}

impl Default for Palette {
    fn default() -> Self {
        Self(DEFAULT.map(|rgb| color(rgb.into())).to_vec())
    }
}

impl fmt::Display for Palette {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colors: Vec<_> = self.0.iter().map(|[r, g, b]| format!("{r:02x}{g:02x}{b:02x}")).collect();
        f.write_str(&colors.join(" "))
    }
}
