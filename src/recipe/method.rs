//! The ways to draw a digit, and weighted mixtures of them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::error::{Error, Result, ensure};
use crate::names::by_name;
use crate::random::unit;

/// How a digit `M` is drawn over a background `C`.
///
/// `mix(a, b)` is `round((M·a + (255 − M)·b) / 255)` in each channel. The first three methods are
/// those of Callum Koh's `cifar10-mnist-overlay`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Method {
    /// `mix(255 − C, C)`: the digit inverts the photograph.
    #[default]
    Inverse,
    /// `mix(color, C)`, with one uniform RGB colour per sample.
    RandomColor,
    /// `mix(a, b)`, with two different palette colours. Needs no backgrounds.
    TwoColor,
    /// `abs(C − M)`, the blend of MNIST-M (Ganin and Lempitsky, 2015).
    Difference,
    /// `M` in all three channels. Needs no backgrounds.
    Plain,
    /// `mix(255, C)`: a white digit on the photograph.
    White,
    /// `mix(p, 0)`: a digit in a palette colour other than black, on black, as in Colored MNIST. Needs no backgrounds.
    ColorInk,
    /// `mix(255, p)`: a white digit on a palette colour other than white, as in Biased MNIST. Needs no backgrounds.
    ColorPaper,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[
        Self::Inverse,
        Self::RandomColor,
        Self::TwoColor,
        Self::Difference,
        Self::Plain,
        Self::White,
        Self::ColorInk,
        Self::ColorPaper,
    ];

    /// Whether the method draws on a photograph.
    pub fn needs_backgrounds(self) -> bool {
        self != Self::Plain && !self.needs_palette()
    }

    pub(crate) fn needs_palette(self) -> bool {
        matches!(self, Self::TwoColor | Self::ColorInk | Self::ColorPaper)
    }

    /// The colour in which its digits couldn't be seen, since the rest of the picture has it.
    pub(crate) fn hiding_color(self) -> Option<[u8; 3]> {
        match self {
            Self::ColorInk => Some([0; 3]),
            Self::ColorPaper => Some([255; 3]),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Inverse => "inverse",
            Self::RandomColor => "random-color",
            Self::TwoColor => "two-color",
            Self::Difference => "difference",
            Self::Plain => "plain",
            Self::White => "white",
            Self::ColorInk => "color-ink",
            Self::ColorPaper => "color-paper",
        }
    }
}

impl fmt::Display for Method {
    /// The name on the command line, such as `random-color`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        by_name("method", name, Self::ALL)
    }
}

/// Methods with their weights, as the user listed them.
#[derive(Clone, Debug)]
pub(crate) struct Weights(pub Vec<(Method, f64)>);

impl Weights {
    /// Each method once, with the sum of its weights.
    pub fn merged(&self) -> Vec<(Method, f64)> {
        let mut merged: Vec<(Method, f64)> = Vec::new();
        for &(method, weight) in &self.0 {
            match merged.iter_mut().find(|entry| entry.0 == method) {
                Some(entry) => entry.1 += weight,
                None => merged.push((method, weight)),
            }
        }
        merged
    }
}

/// The order changes no picture, and a table doesn't keep it.
impl PartialEq for Weights {
    fn eq(&self, other: &Self) -> bool {
        BTreeMap::from_iter(self.merged()) == BTreeMap::from_iter(other.merged())
    }
}

impl From<Method> for Weights {
    fn from(method: Method) -> Self {
        Self(vec![(method, 1.0)])
    }
}

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.merged()[..] {
            [(method, 1.0)] => serializer.serialize_str(method.name()),
            ref several => {
                serializer.collect_map(several.iter().map(|(method, weight)| (method.name(), weight)))
            }
        }
    }
}

/// Methods in a fixed order, each with the share of samples that it and those before it take.
/// So the order in which a user lists them changes nothing.
#[derive(Clone, Debug)]
pub(crate) struct Mixture(Vec<(Method, f64)>);

impl Mixture {
    pub fn new(weights: &Weights) -> Result<Self> {
        for (method, weight) in &weights.0 {
            ensure!(
                weight.is_finite() && *weight >= 0.0,
                Settings,
                "{method} has weight {weight}; write a finite weight of 0 or more, such as 1.0"
            );
        }
        let mut total = 0.0;
        let mut running = weights.merged();
        running.retain(|entry| entry.1 > 0.0);
        running.sort_by_key(|entry| entry.0);
        for (_, weight) in &mut running {
            total += *weight;
            *weight = total;
        }
        ensure!(total > 0.0, Settings, "no method has any weight; give at least one a weight above 0");
        ensure!(total.is_finite(), Settings, "the weights overflow when added; scale them down");
        Ok(Self(running.into_iter().map(|(method, sum)| (method, sum / total)).collect()))
    }

    #[inline]
    pub fn draw(&self, word: u64) -> Method {
        // The last share is exactly 1, which no draw reaches.
        self.0[self.0.iter().filter(|entry| entry.1 <= unit(word)).count()].0
    }

    pub fn methods(&self) -> impl Iterator<Item = Method> {
        self.0.iter().map(|entry| entry.0)
    }

    pub fn has(&self, method: Method) -> bool {
        self.methods().any(|other| other == method)
    }
}

impl fmt::Display for Mixture {
    /// Each method with its share of the samples.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut before = 0.0;
        for (at, &(method, upto)) in self.0.iter().enumerate() {
            write!(f, "{}{method}:{}", if at == 0 { "" } else { " " }, upto - before)?;
            before = upto;
        }
        Ok(())
    }
}
