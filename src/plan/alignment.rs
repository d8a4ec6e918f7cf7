//! Ties a background's class, or its colour, to the digit's label.

use std::collections::{BTreeMap, BTreeSet};

use super::palette::other_than;
use super::{Method, Mixture, Palette, Words};
use crate::error::{Error, Result, ensure};
use crate::random::{Key, Purpose, below, splitmix, unit};
use crate::source::Set;

#[derive(Clone)]
pub(crate) struct Alignment {
    pub probability: f64,
    /// The same for every epoch, so that the conflicting digits are a fixed set.
    key: u64,
    digit_classes: usize,
    /// Each class that has backgrounds, in order, with their indices in the whole source.
    backgrounds: Vec<(u32, Vec<u32>)>,
}

impl Alignment {
    pub fn new(
        probability: f64,
        key: Key,
        digits: &Set,
        backgrounds: Option<&Set>,
        mixture: &Mixture,
        palette: &Palette,
    ) -> Result<Self> {
        ensure!(
            (0.0..=1.0).contains(&probability),
            Settings,
            "the alignment is {probability}; write a probability from 0 to 1, such as 0.9"
        );
        ensure!(
            !mixture.has(Method::Plain),
            Settings,
            "plain has no background to align; take it out of the methods, or leave alignment off"
        );
        let digit_classes = digits.class_count();
        ensure!(digit_classes >= 2, Settings, "alignment needs digits of at least two classes");
        ensure!(
            !mixture.has(Method::TwoColor) || palette.0.len() >= digit_classes,
            Settings,
            "alignment needs a colour for each of {digit_classes} classes, but the palette has {}; use another \
             method, or in the library a longer palette",
            palette.0.len()
        );
        let backgrounds = backgrounds.map(|set| by_class(digits, set)).transpose()?.unwrap_or_default();
        Ok(Self { probability, key: key.word(Purpose::Alignment), digit_classes, backgrounds })
    }

    /// One fixed draw per digit against the probability, so the conflicting set only grows as that falls.
    pub fn holds_for(&self, digit: usize) -> bool {
        unit(splitmix(self.key, digit as u64)) < self.probability
    }

    pub fn background(&self, label: u32, aligned: bool, words: &Words) -> usize {
        let own = self.backgrounds.partition_point(|class| class.0 < label);
        let members = &self.backgrounds[choose(own, self.backgrounds.len(), aligned, words)].1;
        members[below(words.background, members.len() as u64) as usize] as usize
    }

    pub fn palette_entry(&self, label: u32, aligned: bool, words: &Words) -> usize {
        choose(label as usize, self.digit_classes, aligned, words)
    }
}

fn choose(own: usize, classes: usize, aligned: bool, words: &Words) -> usize {
    if aligned { own } else { other_than(own, classes, words.other_class) }
}

fn by_class(digits: &Set, backgrounds: &Set) -> Result<Vec<(u32, Vec<u32>)>> {
    let mut classes = BTreeMap::<u32, Vec<u32>>::new();
    for index in backgrounds.indices() {
        let label = backgrounds.label(index).ok_or_else(|| {
            Error::settings("alignment needs the backgrounds' classes; open backgrounds that have labels")
        })?;
        classes.entry(label).or_default().push(index as u32);
    }
    let labels: BTreeSet<u32> = digits.indices().filter_map(|index| digits.label(index)).collect();
    for label in labels {
        ensure!(
            classes.contains_key(&label),
            Settings,
            "no background has class {label} to align with those digits; use other data, or in the library \
             leave those digits out with with_classes"
        );
    }
    let count = digits.class_count();
    ensure!(
        classes.keys().all(|&class| (class as usize) < count),
        Settings,
        "the backgrounds have classes that the digits' {count} can't match; use others, or in the library \
         keep those that can with with_classes(0..{count})"
    );
    ensure!(classes.len() >= 2, Settings, "alignment needs backgrounds of at least two classes");
    Ok(classes.into_iter().collect())
}
