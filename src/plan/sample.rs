//! What was drawn for a sample, and the same as the columns of a table.

use std::fmt;

use super::Planner;
use crate::recipe::{Draw, Method};

/// All that was drawn for one sample, apart from its noise. A field that doesn't apply is `None`, and
/// a stage that is off has its neutral value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The sample's place in the epoch, over all ranks.
    pub position: usize,
    /// The digit's index in the whole source, even when the loader has a subset.
    pub digit: usize,
    /// The digit's class, after `label_map` and `label_noise`.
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
    /// The digit's class as the source has it.
    pub source_label: u32,
    /// The place in the palette of `color-ink`'s or `color-paper`'s colour.
    pub palette_entry: Option<u32>,
    /// The crop's left edge in the background, after any enlarging. `None` if no background has room to spare.
    pub crop_x: Option<u32>,
    /// The crop's top edge, likewise.
    pub crop_y: Option<u32>,
    /// Degrees anticlockwise.
    pub rotate: f32,
    /// The factor of the digit's size.
    pub scale: f32,
    /// Degrees that the top leans to the right.
    pub shear: f32,
    /// Pixels to the right.
    pub shift_x: i32,
    /// Pixels down.
    pub shift_y: i32,
    /// The factor of each value's distance from its channel's mean.
    pub contrast: f32,
    /// The fraction of full scale that was added.
    pub brightness: f32,
    /// The σ of the blur, in pixels.
    pub blur: f32,
    /// The probability that a value became 0 or 255.
    pub impulse: f32,
}

impl Sample {
    /// With every stage off.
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
        source_label: 0,
        palette_entry: None,
        crop_x: None,
        crop_y: None,
        rotate: 0.0,
        scale: 1.0,
        shear: 0.0,
        shift_x: 0,
        shift_y: 0,
        contrast: 1.0,
        brightness: 0.0,
        blur: 0.0,
        impulse: 0.0,
    };
}

/// One field of [`Sample`], as `samples.csv` has it.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    name: &'static str,
    read: fn(&Sample) -> Cell,
}

impl Column {
    /// The field's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The field's value. All cells of a column are of one kind.
    pub fn of(&self, sample: &Sample) -> Cell {
        (self.read)(sample)
    }
}

/// One value in a [`Column`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    /// An index, a label or a number of pixels.
    Whole(Option<i64>),
    /// A strength.
    Real(f32),
    /// Red, green and blue.
    Color(Option<[u8; 3]>),
    /// Yes or no.
    Flag(Option<bool>),
    /// A method.
    Method(Method),
}

impl fmt::Display for Cell {
    /// As in `samples.csv`: a colour is `#rrggbb`, and `None` is empty.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Whole(Some(number)) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Color(Some([red, green, blue])) => {
                write!(f, "#{:06x}", u32::from_be_bytes([0, red, green, blue]))
            }
            Self::Flag(Some(flag)) => flag.fmt(f),
            Self::Method(method) => method.fmt(f),
            Self::Whole(None) | Self::Color(None) | Self::Flag(None) => Ok(()),
        }
    }
}

impl Planner {
    /// The first ten are always there, and the others only when their setting is in use.
    pub fn columns(&self) -> Vec<Column> {
        fn whole(number: impl Into<i64>) -> Cell {
            Cell::Whole(Some(number.into()))
        }
        let recipe = &self.recipe;
        let relabels = recipe.label_map.is_some() || recipe.label_noise > 0.0;
        let one_color = self.mixture.has(Method::ColorInk) || self.mixture.has(Method::ColorPaper);
        let column = |name, is_used: bool, read| is_used.then_some(Column { name, read });
        let columns = [
            column("position", true, |it| whole(it.position as i64)),
            column("digit", true, |it| whole(it.digit as i64)),
            column("label", true, |it| whole(it.label)),
            column("method", true, |it| Cell::Method(it.method)),
            column("background", true, |it| Cell::Whole(it.background.map(|index| index as i64))),
            column("background_label", true, |it| Cell::Whole(it.background_label.map(i64::from))),
            column("digit_color", true, |it| Cell::Color(it.digit_color)),
            column("background_color", true, |it| Cell::Color(it.background_color)),
            column("sigma", true, |it| Cell::Real(it.sigma)),
            column("aligned", true, |it| Cell::Flag(it.aligned)),
            column("source_label", relabels, |it| whole(it.source_label)),
            column("palette_entry", one_color, |it| Cell::Whole(it.palette_entry.map(i64::from))),
            column("crop_x", self.crops, |it| Cell::Whole(it.crop_x.map(i64::from))),
            column("crop_y", self.crops, |it| Cell::Whole(it.crop_y.map(i64::from))),
            column("rotate", recipe.uses(Draw::Rotate), |it| Cell::Real(it.rotate)),
            column("scale", recipe.uses(Draw::Scale), |it| Cell::Real(it.scale)),
            column("shear", recipe.uses(Draw::Shear), |it| Cell::Real(it.shear)),
            column("shift_x", recipe.uses(Draw::Shift), |it| whole(it.shift_x)),
            column("shift_y", recipe.uses(Draw::Shift), |it| whole(it.shift_y)),
            column("contrast", recipe.uses(Draw::Contrast), |it| Cell::Real(it.contrast)),
            column("brightness", recipe.uses(Draw::Brightness), |it| Cell::Real(it.brightness)),
            column("blur", recipe.uses(Draw::Blur), |it| Cell::Real(it.blur)),
            column("impulse", recipe.uses(Draw::Impulse), |it| Cell::Real(it.impulse)),
        ];
        columns.into_iter().flatten().collect()
    }
}
