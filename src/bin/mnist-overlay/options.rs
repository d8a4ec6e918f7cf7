//! The options that make a recipe: `--recipe`, and an override for each of its keys.
//!
//! Their text only becomes plain values here. The library reads and checks those, as it does a file's.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use mnist_overlay::Recipe;
use serde_json::{Value, json};

use super::failure::{Failure, Result};

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    /// `true` or `false`, or nothing for `true`.
    Switch,
    /// A number, or two around `..` or `x`.
    One(&'static str),
    Numbers(&'static str),
    Words(&'static str),
}
use Takes::*;

impl Takes {
    fn value_name(self) -> &'static str {
        match self {
            Switch => "BOOL",
            One(name) | Numbers(name) | Words(name) => name,
        }
    }
}

const SPAN: Takes = One("X|LOW..HIGH");
const SIZE: Takes = One("N|HEIGHTxWIDTH");

#[rustfmt::skip]
const OPTIONS: &[(&str, Takes, &str)] = &[
    ("seed", One("N"), "The seed of every draw [default: 0]"),
    ("shuffle", Switch, "Shuffle each epoch, instead of keeping the files' order"),
    ("epoch_len", One("N"), "The samples in an epoch [default: one for each digit]"),
    ("fixed", Switch, "Show the pictures of epoch 0 in every epoch"),
    ("per_epoch", Words("DRAW"), "The draws that a whole epoch shares: method, background, or any that takes a range"),
    ("label_map", Numbers("LABEL"), "The new label for each of the digits' classes"),
    ("label_noise", One("P"), "The share of digits that get another class as their label [default: 0]"),
    ("size", SIZE, "The canvas, from 8 to 512 a side [default: 32]"),
    ("channels", One("1|3"), "Grey or colour [default: 3]"),
    ("digit_size", One("N"), "The side that the digit is resized to [default: the canvas's shorter side]"),
    ("shear", SPAN, "Degrees that the digit's top leans to the right [default: 0]"),
    ("rotate", SPAN, "Degrees that the digit is turned anticlockwise [default: 0]"),
    ("scale", SPAN, "The factor of the digit's size [default: 1]"),
    ("shift", SPAN, "Whole pixels that the digit moves, drawn apart for right and down [default: 0]"),
    ("threshold", One("LEVEL"), "Make the digit full ink above this level, from 0 to 255, and blank elsewhere"),
    ("method", Words("NAME[:WEIGHT]"), "inverse, random-color, two-color, difference, plain, white, color-ink or color-paper. Several are mixed by weight [default: inverse]"),
    ("palette", Words("RRGGBB"), "The colours of two-color, color-ink and color-paper [default: 22 distinct ones]"),
    ("aligned", One("P"), "The share of digits whose background or colour has their class [default: independent draws]"),
    ("quota", Switch, "Make that share exact for each label"),
    ("contrast", SPAN, "The factor of each value's distance from its channel's mean [default: 1]"),
    ("brightness", SPAN, "What is added to each value, as a fraction of full scale [default: 0]"),
    ("blur", SPAN, "The standard deviation of a Gaussian blur, in pixels [default: 0]"),
    ("sigma", SPAN, "The standard deviation of the noise, as a fraction of full scale [default: 0]"),
    ("noise_probability", One("P"), "The share of samples that get that noise [default: 1]"),
    ("impulse", SPAN, "The share of values that become 0 or 255 [default: 0]"),
];

pub struct RecipeOptions {
    base: Option<PathBuf>,
    /// Only those that were given.
    pub overrides: serde_json::Map<String, Value>,
}

impl RecipeOptions {
    pub fn are_all_defaults(&self) -> bool {
        self.base.is_none() && self.overrides.is_empty()
    }

    pub fn recipe(&self) -> Result<Recipe> {
        let mut recipe = self.base.as_ref().map(Recipe::open).transpose()?.unwrap_or_default();
        self.overrides.iter().try_for_each(|(key, value)| set(&mut recipe, key, value))?;
        recipe.check()?;
        Ok(recipe)
    }
}

impl Args for RecipeOptions {
    fn augment_args(command: Command) -> Command {
        let base =
            Arg::new("recipe").long("recipe").value_name("NAME|FILE").value_parser(value_parser!(PathBuf));
        let base =
            base.help("A preset or a TOML file. The options below override it: false turns a switch off, and none gives any other its default");
        let options = OPTIONS.iter().map(|&(key, takes, help)| {
            let option = Arg::new(key).long(key.replace('_', "-")).value_name(takes.value_name()).help(help);
            let option = if key == "epoch_len" { option.visible_alias("count") } else { option };
            match takes {
                Switch => option.num_args(0..=1).default_missing_value("true"),
                One(_) => option.allow_hyphen_values(true),
                Numbers(_) | Words(_) => option.num_args(1..).action(ArgAction::Append),
            }
        });
        command.args([base].into_iter().chain(options).map(|option| option.help_heading("Recipe")))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for RecipeOptions {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = |&(key, takes, _): &(&str, Takes, &str)| {
            let words: Vec<_> = matches.get_many::<String>(key)?.map(String::as_str).collect();
            Some((key.into(), value(key, takes, &words)))
        };
        Ok(Self {
            base: matches.get_one("recipe").cloned(),
            overrides: OPTIONS.iter().filter_map(given).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

/// The library's advice shows a value as a file has it, so the option's form is added.
fn set(recipe: &mut Recipe, key: &str, value: &Value) -> Result {
    recipe.set(key, value).map_err(|error| {
        let takes = OPTIONS.iter().find(|option| option.0 == key).expect("every key has its option").1;
        let (option, name) = (key.replace('_', "-"), takes.value_name());
        let more =
            if matches!(takes, Numbers(_) | Words(_)) { format!(" {name} ...") } else { String::new() };
        Failure::Usage(format!("{error}\nAs an option, write --{option} {name}{more}"))
    })
}

/// The height and the width in another `--size` than the recipe's.
pub fn size(text: &str) -> Result<[usize; 2]> {
    let mut recipe = Recipe::default();
    set(&mut recipe, "size", &value("size", SIZE, &[text]))?;
    Ok(recipe.size())
}

fn value(key: &str, takes: Takes, words: &[&str]) -> Value {
    match (takes, words) {
        (One(_) | Numbers(_) | Words(_), ["none"]) => json!(Recipe::default())[key].take(),
        (Words(_), _) => words.into(),
        (Numbers(_), _) => words.iter().copied().map(scalar).collect(),
        (Switch | One(_), _) => {
            let separator = if takes == SPAN { ".." } else { "x" };
            words[0]
                .split_once(separator)
                .map_or(scalar(words[0]), |(first, second)| [first, second].map(scalar).into())
        }
    }
}

/// Anything else stays text, for the library to refuse.
fn scalar(word: &str) -> Value {
    let real = word.parse::<f64>().ok().filter(|number| number.is_finite());
    let whole = word.parse::<u64>().ok().map(Value::from);
    whole.or(real.map(Value::from)).or(word.parse::<bool>().ok().map(Value::from)).unwrap_or(word.into())
}

#[test]
fn every_key_has_its_option() {
    assert!(OPTIONS.iter().map(|option| &option.0).eq(Recipe::KEYS));
}
