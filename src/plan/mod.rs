//! Position to what to draw, as indices and numbers: the digit, its label, the background and its crop,
//! the method, the colours and each stage's strength. No pixel is read here.

mod alignment;
mod draw;
mod labels;
mod noise;
mod sample;
mod words;

use std::sync::Arc;

use alignment::Alignment;
pub(crate) use draw::{EpochPlan, Pick, Plan, Plans};
use labels::Labels;
pub use noise::Noise;
pub use sample::{Cell, Column, Sample};

use crate::error::{Error, Result, ensure};
use crate::fit;
use crate::image::Canvas;
use crate::random::Key;
use crate::recipe::{Draw, Mixture, Recipe};
use crate::source::Source;

/// A recipe that has been checked against its data.
#[derive(Clone)]
pub(crate) struct Planner {
    /// With `shuffle` filled in.
    pub recipe: Recipe,
    pub digits: Source,
    /// `None` unless a method needs them.
    pub backgrounds: Option<Source>,
    pub epoch_len: usize,
    pub canvas: Canvas,
    /// The height and width that digits are resized to.
    pub digit_size: [usize; 2],
    pub labels: Labels,
    mixture: Mixture,
    alignment: Option<Arc<Alignment>>,
    /// Whether any background has room for more than one crop.
    crops: bool,
    /// Whether the warp or a corruption is on, apart from the Gaussian noise.
    has_strengths: bool,
}

impl Planner {
    pub fn new(mut recipe: Recipe, digits: Source, backgrounds: Option<Source>) -> Result<Self> {
        recipe.check()?;
        recipe.shuffle.get_or_insert(true);
        let epoch_len = recipe.epoch_len.unwrap_or(digits.len());
        let (mixture, canvas) = (Mixture::new(&recipe.method)?, recipe.canvas());

        let backgrounds = mixture.methods().find(|method| method.needs_backgrounds()).map(|method| {
            backgrounds.ok_or_else(|| {
                Error::settings(format!(
                    "the method {method} needs backgrounds; give the loader some, or use two-color, color-ink, \
                     color-paper or plain"
                ))
            })
        });
        let backgrounds = backgrounds.transpose()?;
        let crops = backgrounds
            .iter()
            .flat_map(Source::sizes)
            .any(|size| fit::covering(size, canvas.size()) != canvas.size());

        let digit_size @ [height, width] =
            fit::with_longer_side(digits.image(0).form.size(), recipe.digit_side());
        ensure!(
            height <= canvas.height && width <= canvas.width,
            Settings,
            "digit_size makes the digits {height}x{width}, which doesn't fit a size of {}; write a digit_size up to {}, \
             or a larger size",
            recipe.size,
            canvas.height.min(canvas.width)
        );

        let key = Key { seed: recipe.seed, epoch: 0, tag: digits.tag() };
        let labels = Labels::new(&recipe, key, &digits)?;
        let alignment = Alignment::new(&recipe, key, &digits, &labels, backgrounds.as_ref())?.map(Arc::new);
        let has_strengths = Draw::ALL.iter().any(|&draw| draw != Draw::Sigma && recipe.uses(draw));
        Ok(Self {
            recipe,
            digits,
            backgrounds,
            epoch_len,
            canvas,
            digit_size,
            labels,
            mixture,
            alignment,
            crops,
            has_strengths,
        })
    }

    pub fn shuffles(&self) -> bool {
        self.recipe.shuffle == Some(true)
    }

    pub fn key(&self, epoch: u64) -> Key {
        Key { seed: self.recipe.seed, epoch, tag: self.digits.tag() }
    }
}
