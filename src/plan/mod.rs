//! Position to what to draw: the digit, background, method, colours and σ, as plain data.

mod alignment;
mod method;
mod noise;
mod palette;
mod words;

use std::sync::Arc;

pub(crate) use alignment::Alignment;
pub use method::Method;
pub(crate) use method::Mixture;
pub use noise::Noise;
pub(crate) use palette::Palette;
pub(crate) use words::Words;

use crate::kernel::NoiseSeed;
use crate::order::Order;
use crate::random::{Key, Purpose, below};
use crate::source::Set;

/// Where one sample came from. A field that doesn't apply to its method is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The sample's place in the epoch, over all ranks.
    pub position: usize,
    /// The digit's index in the whole source, even when the loader has a subset.
    pub digit: usize,
    /// The digit's class.
    pub label: u32,
    /// How the digit was drawn.
    pub method: Method,
    /// The background's index in the whole source.
    pub background: Option<usize>,
    /// The background's class, if its source has labels.
    pub background_label: Option<u32>,
    /// The digit's colour, as red, green and blue.
    pub digit_color: Option<[u8; 3]>,
    /// The background's colour, as red, green and blue.
    pub background_color: Option<[u8; 3]>,
    /// The σ of the noise, which is 0 for a clean sample.
    pub sigma: f32,
    /// With alignment on, whether the background matches the label.
    pub aligned: Option<bool>,
}

/// A sample, with what rendering needs besides.
pub(crate) struct Plan {
    pub sample: Sample,
    pub visit: u64,
    pub noise: NoiseSeed,
}

/// The checked settings that decide what each position shows.
#[derive(Clone)]
pub(crate) struct Planner {
    pub digits: Set,
    /// `None` unless a method needs them.
    pub backgrounds: Option<Set>,
    pub mixture: Mixture,
    pub palette: Palette,
    pub noise: Noise,
    pub alignment: Option<Arc<Alignment>>,
    pub seed: u64,
    pub shuffle: bool,
    pub epoch_len: usize,
}

/// What all positions of one epoch share.
#[derive(Clone, Copy)]
pub(crate) struct EpochPlan {
    pub key: Key,
    order: Order,
}

impl Planner {
    pub fn key(&self, epoch: u64) -> Key {
        Key { seed: self.seed, epoch, tag: self.digits.tag() }
    }

    pub fn epoch(&self, epoch: u64) -> EpochPlan {
        let key = self.key(epoch);
        EpochPlan {
            key,
            order: Order::new(self.digits.len(), self.shuffle.then(|| key.word(Purpose::Order))),
        }
    }

    pub fn plan(&self, epoch: &EpochPlan, position: usize) -> Plan {
        let (place, visit) = epoch.order.at(position);
        let digit = self.digits.index(place);
        let label = self.digits.label(digit).expect("digits always have labels");
        let words = Words::read(epoch.key.stream(Purpose::Sample, digit, visit));
        let method = self.mixture.draw(words.method);
        let alignment = self.alignment.as_deref().map(|alignment| (alignment, alignment.holds_for(digit)));

        let backgrounds = self.backgrounds.as_ref().filter(|_| method.needs_backgrounds());
        let background = backgrounds.map(|set| match alignment {
            Some((alignment, aligned)) => alignment.background(label, aligned, &words),
            None => set.index(below(words.background, set.len() as u64) as usize),
        });
        let (digit_color, background_color) = match method {
            Method::RandomColor => (Some(palette::color(words.digit_color)), None),
            Method::TwoColor => {
                let colors = &self.palette.0;
                let paper = match alignment {
                    Some((alignment, aligned)) => alignment.palette_entry(label, aligned, &words),
                    None => below(words.background_color, colors.len() as u64) as usize,
                };
                let ink = palette::other_than(paper, colors.len(), words.digit_color);
                (Some(colors[ink]), Some(colors[paper]))
            }
            _ => (None, None),
        };
        let sample = Sample {
            position,
            digit,
            label,
            method,
            background,
            background_label: backgrounds.zip(background).and_then(|(set, index)| set.label(index)),
            digit_color,
            background_color,
            sigma: self.noise.draw(&words),
            aligned: alignment.map(|(_, aligned)| aligned),
        };
        Plan { sample, visit, noise: words.noise }
    }
}
