//! Every setting that decides the pictures, their labels and their order, as one value.
//!
//! To add a setting, give it a line in the table below. The compiler then asks for its check and its
//! place in the fingerprint.

mod check;
mod fingerprint;
mod method;
mod palette;
mod presets;
mod text;
mod values;
mod written;

use serde::{Deserializer, Serialize};

pub(crate) use check::check_noise;
pub use method::Method;
pub(crate) use method::{Mixture, Weights};
pub(crate) use palette::Palette;
pub use values::{Draw, Size, Span};
use written::Setting;

use crate::error::{Error, Result};
use crate::image::Canvas;
use crate::names::by_name;

/// Defines the struct, its default, and reading and writing by key, from one line for each setting.
macro_rules! recipe {
    ($(#[$doc:meta])* pub struct Recipe { $($key:ident: $type:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct Recipe {
            $(pub(crate) $key: $type,)*
        }

        impl Default for Recipe {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        impl Recipe {
            /// The name of every setting.
            pub const KEYS: &[&str] = &[$(stringify!($key)),*];

            fn read<'de>(&mut self, key: &str, value: impl Deserializer<'de>) -> Result<()> {
                match key {
                    $(stringify!($key) => self.$key = Setting::read(value)?,)*
                    _ => unreachable!("{key} isn't from `Recipe::key`"),
                }
                Ok(())
            }

            /// Each key with its value in TOML, which has no way to write one that isn't set.
            fn written(&self) -> Vec<(&'static str, Option<String>)> {
                vec![$((stringify!($key), text::toml_value(&self.$key))),*]
            }
        }

        impl Serialize for Recipe {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let mut fields = serializer.serialize_struct("Recipe", Self::KEYS.len())?;
                $(fields.serialize_field(stringify!($key), &self.$key)?;)*
                fields.end()
            }
        }
    };
}

recipe! {
    /// Every setting that decides the pictures, their labels and their order.
    ///
    /// It holds no paths and nothing about delivery, so it can go into a paper or a repository. It
    /// parses from TOML, prints as TOML, and goes through serde. [The guide](crate::guide::recipes)
    /// lists the keys.
    ///
    /// ```
    /// # use mnist_overlay::{Digits, Loader, Recipe, Split};
    /// let recipe: Recipe = "size = 28 \n method = 'two-color' \n rotate = [-30, 30]".parse()?;
    /// let loader = Loader::builder(Digits::demo(Split::Test)).recipe(recipe).seed(7).build::<f32>()?;
    /// assert!(loader.recipe().to_string().contains("seed = 7"));
    /// # Ok::<(), mnist_overlay::Error>(())
    /// ```
    pub struct Recipe {
        seed: u64 = 0,
        shuffle: Option<bool> = None,
        epoch_len: Option<usize> = None,
        fixed: bool = false,
        per_epoch: Vec<Draw> = Vec::new(),
        label_map: Option<Vec<u32>> = None,
        label_noise: f64 = 0.0,
        size: Size = 32.into(),
        channels: usize = 3,
        digit_size: Option<usize> = None,
        shear: Span = 0.into(),
        rotate: Span = 0.into(),
        scale: Span = 1.into(),
        shift: Span = 0.into(),
        threshold: Option<u8> = None,
        method: Weights = Method::default().into(),
        palette: Palette = Palette::default(),
        aligned: Option<f64> = None,
        quota: bool = false,
        contrast: Span = 1.into(),
        brightness: Span = 0.into(),
        blur: Span = 0.into(),
        sigma: Span = 0.into(),
        noise_probability: f64 = 1.0,
        impulse: Span = 0.into(),
    }
}

impl Recipe {
    /// Overrides one setting with a value from any serde format. That is how the command's options work.
    ///
    /// ```
    /// # use mnist_overlay::Recipe;
    /// let mut recipe = Recipe::preset("biased-mnist")?;
    /// recipe.set("aligned", serde_json::json!(0.997))?;
    /// # Ok::<(), mnist_overlay::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such key, or the value is of the wrong kind. Its range is checked later.
    pub fn set<'de>(&mut self, key: &str, value: impl Deserializer<'de>) -> Result<()> {
        let key = Self::key(key)?;
        self.read(key, value).map_err(|error| Error::settings(format!("{key}: {error}")))
    }

    /// The one of `KEYS` that a user means.
    fn key(name: &str) -> Result<&'static str> {
        // The command and the builder have these names too, and the nearest key is the wrong one.
        let meant = match name {
            "count" => "epoch_len",
            "noise" => "sigma",
            "mixture" => "method",
            _ => return by_name("setting", name, Self::KEYS),
        };
        Err(Error::settings(format!("there is no setting {name:?}; did you mean {meant}?")))
    }

    /// The methods that have a weight, in the order in which they were listed.
    pub fn methods(&self) -> Vec<Method> {
        self.method.merged().into_iter().filter(|entry| entry.1 > 0.0).map(|entry| entry.0).collect()
    }

    /// `None` leaves it to the interface: off in the command, and on elsewhere.
    pub fn shuffle(&self) -> Option<bool> {
        self.shuffle
    }

    /// The canvas's height and width.
    pub fn size(&self) -> [usize; 2] {
        self.canvas().size()
    }

    pub(crate) fn canvas(&self) -> Canvas {
        Canvas { height: self.size.height, width: self.size.width, channels: self.channels }
    }

    /// The side that a digit's longer side is resized to.
    pub(crate) fn digit_side(&self) -> usize {
        self.digit_size.unwrap_or(self.size.height.min(self.size.width))
    }

    /// The range of a draw that is a number.
    #[inline]
    pub(crate) fn span(&self, draw: Draw) -> Option<Span> {
        Some(match draw {
            Draw::Method | Draw::Background => return None,
            Draw::Shear => self.shear,
            Draw::Rotate => self.rotate,
            Draw::Scale => self.scale,
            Draw::Shift => self.shift,
            Draw::Contrast => self.contrast,
            Draw::Brightness => self.brightness,
            Draw::Blur => self.blur,
            Draw::Sigma => self.sigma,
            Draw::Impulse => self.impulse,
        })
    }

    /// Whether a draw that is a number can do anything to a picture.
    pub(crate) fn uses(&self, draw: Draw) -> bool {
        let neutral = i32::from(matches!(draw, Draw::Scale | Draw::Contrast));
        self.span(draw).is_some_and(|span| span != neutral.into())
    }
}
