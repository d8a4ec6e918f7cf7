//! Position to what to draw: the digit, background, method, colours and σ, as plain data.

mod alignment;
mod method;
mod noise;
mod palette;
mod queue;
mod words;

use std::sync::Arc;

pub(crate) use alignment::Alignment;
pub use method::Method;
pub(crate) use method::Mixture;
pub use noise::Noise;
pub(crate) use palette::Palette;
pub(crate) use queue::PlanQueue;
pub(crate) use words::Words;

use crate::kernel::NoiseSeed;
use crate::order::Order;
use crate::random::{Key, Purpose, below};
use crate::source::{Set, Stored};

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

impl Sample {
    /// Holds a place until the sample is planned.
    pub(crate) const BLANK: Self = Self {
        position: 0,
        digit: 0,
        label: 0,
        method: Method::Plain,
        background: None,
        background_label: None,
        digit_color: None,
        background_color: None,
        sigma: 0.0,
        aligned: None,
    };
}

/// The digit that a position shows.
#[derive(Clone, Copy)]
struct Pick {
    position: usize,
    digit: usize,
    visit: u64,
    label: u32,
}

/// A sample, with what rendering needs besides.
pub(crate) struct Plan<'a> {
    pub sample: Sample,
    pub visit: u64,
    pub noise: NoiseSeed,
    pub digit: Stored<'a>,
    /// Empty if the method needs none.
    pub background: Stored<'a>,
}

impl Plan<'_> {
    const BLANK: Self = Self {
        sample: Sample::BLANK,
        visit: 0,
        noise: [0; _],
        digit: Stored::EMPTY,
        background: Stored::EMPTY,
    };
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

    /// In loops of their own, the shuffle's long chains overlap, and so do the waits for labels.
    fn pick(&self, epoch: &EpochPlan, positions: impl Iterator<Item = usize>) -> Vec<Pick> {
        let places: Vec<_> = positions.map(|position| (position, epoch.order.at(position))).collect();
        let pick = |(position, (place, visit))| {
            let digit = self.digits.index(place);
            let label = self.digits.label(digit).expect("digits always have labels");
            Pick { position, digit, visit, label }
        };
        places.into_iter().map(pick).collect()
    }

    /// Overwrites `plan`, which is too large to return without a measurable copy. The background's
    /// label is left to the queue.
    fn plan<'a>(&'a self, key: Key, Pick { position, digit, visit, label }: Pick, plan: &mut Plan<'a>) {
        let words = Words::read(&mut key.stream(Purpose::Sample, digit, visit), &mut plan.noise);
        let method = self.mixture.draw(words.method);
        let alignment = self.alignment.as_deref().map(|alignment| (alignment, alignment.holds_for(digit)));

        let background =
            self.backgrounds.as_ref().filter(|_| method.needs_backgrounds()).map(|set| match alignment {
                Some((alignment, aligned)) => (set, alignment.background(label, aligned, &words)),
                None => (set, set.index(below(words.background, set.len() as u64) as usize)),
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
        plan.sample = Sample {
            position,
            digit,
            label,
            method,
            background: background.map(|(_, index)| index),
            background_label: None,
            digit_color,
            background_color,
            sigma: self.noise.draw(&words),
            aligned: alignment.map(|(_, aligned)| aligned),
        };
        plan.visit = visit;
        plan.digit = self.digits.image(digit);
        plan.background = background.map_or(Stored::EMPTY, |(set, index)| set.image(index));
    }
}
