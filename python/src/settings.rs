//! Python's keywords as a loader's settings. A recipe crosses over as JSON.

use std::path::PathBuf;

use mnist_overlay::{ContactSheet, Dtype, LoaderBuilder, Recipe, Shard};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::Value;

use crate::error::Result;
use crate::loader::{Loader, Png};
use crate::sources::{Backgrounds, Digits};
use crate::waiting::interruptibly;

/// The whole recipe: a preset or a file, with each key's JSON over it.
#[pyfunction]
pub fn resolve_recipe(base: Option<PathBuf>, overrides: Vec<(String, String)>) -> Result<String> {
    let mut recipe = base.map(Recipe::open).transpose()?.unwrap_or_default();
    for (key, json) in overrides {
        let value: Value = serde_json::from_str(&json)
            .map_err(|_| PyValueError::new_err(format!("{key} is {json}; write a finite number")))?;
        recipe.set(&key, value)?;
    }
    recipe.check()?;
    Ok(serde_json::to_string(&recipe).expect("a recipe is plain data"))
}

/// All of a loader but its shard, which is known only once a pass begins.
#[pyclass(frozen, module = "mnist_overlay._native")]
pub struct Settings {
    builder: LoaderBuilder,
    dtype: Dtype,
}

#[pymethods]
impl Settings {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn new(
        digits: &Digits,
        backgrounds: Option<&Backgrounds>,
        recipe: &str,
        batch_size: usize,
        drop_last: bool,
        dtype: &str,
        layout: &str,
        normalize: Option<[Vec<f32>; 2]>,
        masks: bool,
        workers: Option<usize>,
        prefetch: Option<usize>,
    ) -> Result<Self> {
        let recipe =
            serde_json::from_str(recipe).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let mut builder = mnist_overlay::Loader::builder(digits.0.clone())
            .recipe(recipe)
            .batch_size(batch_size)
            .drop_last(drop_last)
            .layout(layout.parse()?)
            .masks(masks);
        if let Some(backgrounds) = backgrounds {
            builder = builder.backgrounds(backgrounds.0.clone());
        }
        if let Some([mean, std]) = normalize {
            builder = builder.normalize(mean, std);
        }
        builder = workers.into_iter().fold(builder, LoaderBuilder::workers);
        builder = prefetch.into_iter().fold(builder, LoaderBuilder::prefetch);
        Ok(Self { builder, dtype: dtype.parse()? })
    }

    fn build(&self, py: Python, rank: usize, world_size: usize) -> Result<Loader> {
        let (builder, dtype) = (self.builder.clone().shard(Shard::new(rank, world_size)), self.dtype);
        interruptibly(py, move |_| builder.build_as(dtype)).map(Loader::new)
    }

    fn preview(
        &self,
        py: Python,
        epoch: u64,
        count: Option<usize>,
        columns: Option<usize>,
        zoom: usize,
    ) -> Result<Png> {
        let (builder, dtype) = (self.builder.clone().batch_size(1).workers(0), self.dtype);
        interruptibly(py, move |_| {
            let loader = builder.build_as(dtype)?;
            let [default_columns, rows] = ContactSheet::default_grid(loader.recipe().size()[1]);
            let columns = columns.unwrap_or(default_columns);
            let count = count.unwrap_or(columns.saturating_mul(rows));
            let (mut samples, mut failure) = (loader.epoch(epoch), Ok(()));
            let sheet = ContactSheet::new(columns.min(count).min(samples.len()), zoom);
            let each =
                std::iter::from_fn(|| samples.try_next().map_err(|error| failure = Err(error)).ok()?);
            let png = sheet.draw(each.take(count));
            failure.and(png).map(Png)
        })
    }
}
