//! The five ways to draw a digit, and weighted mixtures of them.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, ensure};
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
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] =
        &[Self::Inverse, Self::RandomColor, Self::TwoColor, Self::Difference, Self::Plain];

    /// Whether the method draws on a photograph.
    pub fn needs_backgrounds(self) -> bool {
        !matches!(self, Self::TwoColor | Self::Plain)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Inverse => "inverse",
            Self::RandomColor => "random-color",
            Self::TwoColor => "two-color",
            Self::Difference => "difference",
            Self::Plain => "plain",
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
        Self::ALL.iter().copied().find(|method| method.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|method| method.name()).collect();
            Error::settings(format!("there is no method {name:?}; write one of {}", names.join(", ")))
        })
    }
}

/// Methods in a fixed order, each with the share of samples that it and those before it take.
/// So the order in which a user lists them changes nothing.
#[derive(Clone, Debug)]
pub(crate) struct Mixture(Vec<(Method, f64)>);

impl Mixture {
    pub fn new(weights: &[(Method, f64)]) -> Result<Self> {
        for (method, weight) in weights {
            ensure!(
                weight.is_finite() && *weight >= 0.0,
                Settings,
                "{method} has weight {weight}; write a finite weight of 0 or more, such as 1.0"
            );
        }
        let mut total = 0.0;
        let mut running = Vec::new();
        for &method in Method::ALL {
            let weight: f64 = weights.iter().filter(|entry| entry.0 == method).map(|entry| entry.1).sum();
            if weight > 0.0 {
                total += weight;
                running.push((method, total));
            }
        }
        ensure!(total > 0.0, Settings, "no method has any weight; give at least one a weight above 0");
        ensure!(total.is_finite(), Settings, "the weights overflow when added; scale them down");
        Ok(Self(running.into_iter().map(|(method, sum)| (method, sum / total)).collect()))
    }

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
