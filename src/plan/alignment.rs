//! Ties a background's class, or a colour, to the digit's label.

use std::collections::BTreeMap;

use super::labels::Labels;
use crate::error::{Error, Result, ensure};
use crate::random::{Key, Purpose, below, skipping, splitmix, unit};
use crate::recipe::{Method, Recipe};
use crate::source::Source;

pub(crate) struct Alignment {
    probability: f64,
    /// The same for every epoch, so that the conflicting digits are a fixed set.
    key: u64,
    digit_classes: usize,
    /// Each class that has backgrounds, in order, with their indices in the whole source.
    backgrounds: Vec<(u32, Vec<u32>)>,
    /// With a quota, the tie of each of the loader's digits, by its index in the whole source.
    dealt: Option<Vec<Option<u32>>>,
}

/// Which class a digit's background has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tie {
    Own,
    /// One of the others, by this random word.
    Drawn(u64),
    /// The one with this number among the others.
    Dealt(u32),
}

impl Tie {
    #[inline]
    fn class(self, own: usize, classes: usize) -> usize {
        match self {
            Self::Own => own,
            Self::Drawn(word) => skipping(own, below(word, classes as u64 - 1) as usize),
            Self::Dealt(number) => skipping(own, number as usize),
        }
    }
}

impl Alignment {
    /// `None` if the recipe has it off.
    pub fn new(
        recipe: &Recipe,
        key: Key,
        digits: &Source,
        labels: &Labels,
        backgrounds: Option<&Source>,
    ) -> Result<Option<Self>> {
        let Some(probability) = recipe.aligned else { return Ok(None) };
        let (digit_classes, colors) = (labels.class_count, recipe.palette.0.len());
        ensure!(digit_classes >= 2, Settings, "aligned needs digits of at least two classes");
        if !recipe.is_of_first_release() {
            labels.check_all_occur("aligned", digits)?;
        }
        ensure!(
            !recipe.methods().into_iter().any(Method::needs_palette) || colors >= digit_classes,
            Settings,
            "aligned needs a colour for each of {digit_classes} classes, but the palette has {colors}; give a longer \
             palette, or use another method"
        );
        for method in recipe.methods() {
            let hidden = recipe
                .palette
                .0
                .iter()
                .take(digit_classes)
                .position(|&color| Some(color) == method.hiding_color());
            if let Some(class) = hidden {
                return Err(Error::settings(format!(
                    "{method} would hide the digits in the colour of class {class}; give a palette with another there"
                )));
            }
        }
        let mut by_label = BTreeMap::<u32, Vec<u32>>::new();
        for (digit, class) in digits.indices().zip(digits.labels()) {
            by_label.entry(labels.of(digit, class)).or_default().push(digit as u32);
        }
        let backgrounds = backgrounds.map(|all| by_class(all, by_label.keys(), digit_classes)).transpose()?;
        let (key, backgrounds) = (key.word(Purpose::Alignment), backgrounds.unwrap_or_default());
        let mut alignment = Self { probability, key, digit_classes, backgrounds, dealt: None };
        if recipe.quota {
            alignment.dealt = Some(alignment.deal(by_label, digits.whole_len()));
        }
        Ok(Some(alignment))
    }

    /// One fixed draw for each digit, so the conflicting set only grows as the probability falls.
    #[inline]
    fn word(&self, digit: usize) -> u64 {
        splitmix(self.key, digit as u64)
    }

    /// Within each label, the digits with the highest words conflict, and take the other classes in turn.
    fn deal(&self, by_label: BTreeMap<u32, Vec<u32>>, whole_len: usize) -> Vec<Option<u32>> {
        let (mut dealt, others) = (vec![None; whole_len], self.digit_classes as u64 - 1);
        for (label, mut digits) in by_label {
            digits.sort_by_cached_key(|&digit| !self.word(digit as usize));
            // Dividing is exact where a product isn't: 29 / 100 is 0.29, but 0.29 · 100 is below 29.
            let len = digits.len();
            let aligned =
                (1..=len).take_while(|&count| count as f64 / len as f64 <= self.probability).count();
            // The turn starts at a drawn class, so that no class gets the odd ones of every label.
            let first = below(splitmix(!self.key, label.into()), others);
            for (turn, &digit) in (first..).zip(&digits[..len - aligned]) {
                dealt[digit as usize] = Some((turn % others) as u32);
            }
        }
        dealt
    }

    #[inline]
    pub(super) fn tie(&self, digit: usize, other_class: u64) -> Tie {
        match &self.dealt {
            Some(dealt) => dealt[digit].map_or(Tie::Own, Tie::Dealt),
            None if unit(self.word(digit)) < self.probability => Tie::Own,
            None => Tie::Drawn(other_class),
        }
    }

    /// An index in the whole source.
    #[inline]
    pub(super) fn background(&self, label: u32, tie: Tie, word: u64) -> usize {
        let own = self.backgrounds.partition_point(|class| class.0 < label);
        let members = &self.backgrounds[tie.class(own, self.backgrounds.len())].1;
        members[below(word, members.len() as u64) as usize] as usize
    }

    #[inline]
    pub(super) fn palette_entry(&self, label: u32, tie: Tie) -> usize {
        tie.class(label as usize, self.digit_classes)
    }
}

fn by_class<'a>(
    backgrounds: &Source,
    labels: impl Iterator<Item = &'a u32>,
    count: usize,
) -> Result<Vec<(u32, Vec<u32>)>> {
    let mut classes = BTreeMap::<u32, Vec<u32>>::new();
    for index in backgrounds.indices() {
        let label = backgrounds.label(index).ok_or_else(|| {
            Error::settings("aligned needs the backgrounds' classes; open backgrounds that have labels")
        })?;
        classes.entry(label).or_default().push(index as u32);
    }
    for label in labels {
        ensure!(
            classes.contains_key(label),
            Settings,
            "no background has class {label} to align with those digits; use other backgrounds, or a subset of the \
             digits without that class"
        );
    }
    ensure!(
        classes.keys().all(|&class| (class as usize) < count),
        Settings,
        "the backgrounds have classes that the digits' {count} can't match; keep only their classes 0 to {}",
        count - 1
    );
    ensure!(classes.len() >= 2, Settings, "aligned needs backgrounds of at least two classes");
    Ok(classes.into_iter().collect())
}
