//! From a digit's class in its source to the label that a sample gets.

use std::collections::BTreeSet;

use crate::error::{Error, Result, ensure};
use crate::random::{Key, Purpose, other_than, splitmix, unit};
use crate::recipe::Recipe;
use crate::source::Source;

#[derive(Clone)]
pub(crate) struct Labels {
    map: Option<Vec<u32>>,
    noise: f64,
    /// The same for every epoch, so that a wrong label stays wrong.
    key: u64,
    pub class_count: usize,
}

impl Labels {
    pub fn new(recipe: &Recipe, key: Key, digits: &Source) -> Result<Self> {
        let mut class_count = digits.class_count();
        if let Some(map) = &recipe.label_map {
            ensure!(
                map.len() == class_count,
                Settings,
                "label_map has {} labels, but the digits have {class_count} classes; list one for each, from class 0 on",
                map.len()
            );
            class_count = crate::source::class_count(map);
        }
        let noise = recipe.label_noise;
        let labels =
            Self { map: recipe.label_map.clone(), noise, key: key.word(Purpose::LabelNoise), class_count };
        if noise > 0.0 {
            ensure!(class_count >= 2, Settings, "label_noise needs digits of at least two classes");
            labels.check_all_occur("label_noise", digits)?;
        }
        Ok(labels)
    }

    #[inline]
    fn mapped(&self, class: u32) -> u32 {
        self.map.as_ref().map_or(class, |map| map[class as usize])
    }

    /// The label of the digit with this index and this class in its source.
    #[inline]
    pub fn of(&self, digit: usize, class: u32) -> u32 {
        let (label, word) = (self.mapped(class), |which| splitmix(self.key, 2 * digit as u64 + which));
        if self.noise > 0.0 && unit(word(0)) < self.noise {
            other_than(label as usize, self.class_count, word(1)) as u32
        } else {
            label
        }
    }

    /// A setting that draws among all classes would not mean what it seems to if some have no digits.
    pub fn check_all_occur(&self, setting: &str, digits: &Source) -> Result<()> {
        let occurring: BTreeSet<u32> = digits.labels().map(|class| self.mapped(class)).collect();
        let (found, count) = (occurring.len(), self.class_count);
        if found == count {
            return Ok(());
        }
        ensure!(
            found >= 2,
            Settings,
            "{setting} draws among classes, but all these digits have one label; use other digits, or another \
             label_map"
        );
        let renumbered = |class| occurring.iter().position(|&label| label == self.mapped(class)).unwrap_or(0);
        let example = match digits.class_count() {
            classes @ ..=100 => format!(" = {:?}", Vec::from_iter((0..classes as u32).map(renumbered))),
            _ => String::new(),
        };
        Err(Error::settings(format!(
            "{setting} would draw among {count} classes, but these digits have only {found} of them; renumber \
             those from 0 with label_map{example}"
        )))
    }
}
