//! A loader for one shard, its epochs and its contact sheets.

use std::path::PathBuf;
use std::sync::Arc;

use mnist_overlay::{Checkpoint, Column, Untyped};
use pyo3::prelude::*;

use crate::batch::{Batch, Handed};
use crate::error::Result;
use crate::waiting::{TURN, interruptibly};

#[pyclass(frozen, module = "mnist_overlay._native")]
pub struct Loader {
    inner: mnist_overlay::Loader<Untyped>,
    columns: Arc<[Column]>,
}

impl Loader {
    pub fn new(inner: mnist_overlay::Loader<Untyped>) -> Self {
        Self { columns: inner.columns().into(), inner }
    }

    fn hand_out(&self, batches: mnist_overlay::Epoch<Untyped>) -> Epoch {
        Epoch { batches, made: None, columns: self.columns.clone() }
    }
}

#[pymethods]
impl Loader {
    fn epoch(&self, epoch: u64) -> Epoch {
        self.hand_out(self.inner.epoch(epoch))
    }

    /// The checkpoint's epoch and position, and the batches after it.
    fn resume(&self, py: Python, checkpoint: &str) -> Result<(u64, usize, Epoch)> {
        let (loader, checkpoint) = (self.inner.clone(), checkpoint.parse::<Checkpoint>()?);
        let (epoch, position) = (checkpoint.epoch(), checkpoint.position());
        let batches = interruptibly(py, move |_| loader.resume(&checkpoint))?;
        Ok((epoch, position, self.hand_out(batches)))
    }

    fn checkpoint(&self, py: Python, epoch: u64, position: usize) -> Result<String> {
        let loader = self.inner.clone();
        Ok(interruptibly(py, move |_| loader.checkpoint(epoch, position))?.to_string())
    }

    fn export(
        &self,
        py: Python,
        folder: PathBuf,
        start: u64,
        stop: u64,
        progress: Option<Py<PyAny>>,
    ) -> Result<u64> {
        let loader = self.inner.clone();
        let total = stop.saturating_sub(start).saturating_mul(loader.samples_per_epoch() as u64);
        interruptibly(py, move |caller| {
            let progress = caller.callback(progress);
            loader.export(folder, start..stop, |done| progress((done, total)))
        })
    }

    fn batches_per_epoch(&self) -> usize {
        self.inner.batches_per_epoch()
    }

    fn samples_per_epoch(&self) -> usize {
        self.inner.samples_per_epoch()
    }

    fn recipe(&self) -> String {
        serde_json::to_string(self.inner.recipe()).expect("a recipe is plain data")
    }

    fn class_count(&self) -> usize {
        self.inner.class_count()
    }

    fn class_names(&self) -> Vec<String> {
        self.inner.class_names().to_vec()
    }

    fn stats(&self) -> (u64, f64) {
        let stats = self.inner.stats();
        (stats.batches, stats.waited.as_secs_f64())
    }
}

#[pyclass(module = "mnist_overlay._native")]
pub struct Epoch {
    batches: mnist_overlay::Epoch<Untyped>,
    /// The next batch, if a signal came while it was being made.
    made: Option<mnist_overlay::Batch<Untyped>>,
    columns: Arc<[Column]>,
}

#[pymethods]
impl Epoch {
    /// `None` after the last batch. An exception from a signal loses no batch.
    fn next<'py>(&mut self, py: Python<'py>) -> Result<Option<Handed<'py>>> {
        let batches = &mut self.batches;
        while self.made.is_none() && batches.len() > 0 {
            self.made = py.detach(|| if batches.wait(TURN) { batches.try_next() } else { Ok(None) })?;
            // Also when the batch is there: Python would otherwise raise just after the return, and drop it.
            py.check_signals()?;
        }
        self.made.take().map(|batch| Batch::hand_over(py, batch, self.columns.clone())).transpose()
    }

    fn __len__(&self) -> usize {
        self.batches.len() + usize::from(self.made.is_some())
    }
}

#[pyclass(frozen, module = "mnist_overlay._native")]
pub struct Png(pub mnist_overlay::Png);

#[pymethods]
impl Png {
    fn contents(&self) -> &[u8] {
        self.0.bytes()
    }

    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        Ok(py.detach(|| self.0.save(path))?)
    }
}
