//! The steps of one export: compare the sets that are there, write the rest, and see that all remain.

use std::io;
use std::iter;
use std::ops::Range;
use std::path::Path;
use std::thread::{self, ScopedJoinHandle};

use super::folder::{Folder, Sets, refusal, set_name};
use super::format::Part;
use super::set;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::staging::Staging;
use crate::{Batch, Loader};

pub struct Run<'a, T> {
    pub loader: &'a Loader<T>,
    pub folder: &'a Folder<'a>,
    pub epochs: Range<u64>,
    /// Is told of each batch of the sets that were asked for.
    pub advance: &'a mut dyn FnMut(usize),
}

impl<T> Run<'_, T> {
    /// Returns how many sets it wrote.
    pub fn finish(mut self) -> Result<u64> {
        let folder = self.folder;
        // A folder that is refused or finished must not even gain a lock file: it may be read-only.
        let sets = self.list()?;
        let is_finished =
            sets.without_masks.is_empty() && self.epochs.clone().all(|epoch| sets.all.contains(&epoch));
        let written = if is_finished {
            self.compare_kept(&sets)?;
            0
        } else {
            let in_use = "another export is using this folder; wait for it, or use another folder";
            let staging = Staging::try_lock(folder.path)?.ok_or_else(|| refusal(folder.path, in_use))?;
            let sets = self.list()?;
            self.compare_kept(&sets)?;
            // The manifest goes first, so that after a kill no run accepts masks in only some sets.
            folder.claim(&staging, &sets)?;
            sets.without_masks.iter().try_for_each(|&epoch| self.add_masks(&staging, epoch))?;
            self.write_missing(&staging, &sets)?
        };
        folder.check_all_remains(self.epochs)?;
        Ok(written)
    }

    fn list(&self) -> Result<Sets> {
        let sets = self.folder.list()?;
        let mut epochs = self.epochs.clone().chain(sets.all.iter().copied());
        ensure!(
            !self.loader.recipe().fixed || epochs.next().is_none_or(|first| epochs.all(|it| it == first)),
            Settings,
            "with fixed, every set would have the same pictures; keep one set in a folder, or turn fixed off"
        );
        Ok(sets)
    }

    fn batches(&mut self, epoch: u64, counts: bool) -> impl Iterator<Item = Result<Batch<T>>> {
        let mut batches = self.loader.epoch(epoch);
        iter::from_fn(move || batches.try_next().transpose()).inspect(move |batch| {
            if let (Ok(batch), true) = (batch, counts) {
                (self.advance)(batch.len());
            }
        })
    }

    /// Compares the sets that were asked for, and those that will get masks.
    fn compare_kept(&mut self, sets: &Sets) -> Result<()> {
        let mut differing = Vec::new();
        for &epoch in &sets.all {
            let (is_asked, lacks_masks) = (self.epochs.contains(&epoch), sets.without_masks.contains(&epoch));
            if is_asked || lacks_masks {
                let mut parts = self.folder.parts.clone();
                parts.retain(|part| !(lacks_masks && part.is_masks()));
                let file = set::compare(&self.folder.set(epoch), &parts, self.batches(epoch, is_asked))?;
                differing.extend(file.map(|file| (epoch, file)));
            }
        }
        self.refuse_any(&differing)
    }

    /// Compares a set that appeared meanwhile, as can happen without locks.
    fn compare_late(&mut self, epoch: u64, counts: bool) -> Result<()> {
        let folder = self.folder;
        let file = set::compare(&folder.set(epoch), &folder.parts, self.batches(epoch, counts))?;
        self.refuse_any(file.map(|file| (epoch, file)).as_slice())
    }

    /// Names all the sets that differ, so that one more run is enough.
    fn refuse_any(&self, differing: &[(u64, &str)]) -> Result<()> {
        let [(epoch, file), others @ ..] = differing else { return Ok(()) };
        let mut reason = format!(
            "this set's {file} differs from what these settings make; delete the set, and it will be written again"
        );
        if !others.is_empty() {
            let names: Vec<_> = others.iter().map(|&(epoch, _)| set_name(epoch)).collect();
            reason += &format!(". These differ too: {}", names.join(" "));
        }
        Err(refusal(&self.folder.set(*epoch), reason))
    }

    fn add_masks(&mut self, staging: &Staging, epoch: u64) -> Result<()> {
        let (folder, name) = (self.folder, set_name(epoch));
        let masks: Vec<Part> = folder.parts.iter().filter(|part| part.is_masks()).cloned().collect();
        let unwritten = unwritten(folder.path, epoch);
        let files = set::write(&staging.path(&name), &masks, self.batches(epoch, false), &unwritten)?;
        files.sync_and_close().map_err(unwritten)?;
        let is_ours = staging.publish(&format!("{name}/{}", masks[0].name))?;
        if is_ours { Ok(()) } else { self.compare_late(epoch, false) }
    }

    fn write_missing(&mut self, staging: &Staging, kept: &Sets) -> Result<u64> {
        let (folder, mut written) = (self.folder, 0);
        let mut wait_for = |run: &mut Self, earlier: Option<(u64, ScopedJoinHandle<Result<bool>>)>| {
            let Some((epoch, publisher)) = earlier else { return Ok(()) };
            let is_ours = publisher.join().expect("syncing and renaming don't panic")?;
            written += u64::from(is_ours);
            if is_ours { Ok(()) } else { run.compare_late(epoch, false) }
        };
        // Each set is synced on another thread while the next is made, so the disk is never idle.
        thread::scope(|scope| {
            let mut earlier = None;
            for epoch in self.epochs.clone().filter(|epoch| !kept.all.contains(epoch)) {
                if folder.set(epoch).exists() {
                    self.compare_late(epoch, true)?;
                    continue;
                }
                let (name, unwritten) = (set_name(epoch), unwritten(folder.path, epoch));
                let files =
                    set::write(&staging.path(&name), &folder.parts, self.batches(epoch, true), &unwritten);
                wait_for(self, earlier.take())?;
                let files = files?;
                let publisher = scope.spawn(move || {
                    files.sync_and_close().map_err(unwritten)?;
                    folder.check_manifest_remains()?;
                    staging.publish(&name)
                });
                earlier = Some((epoch, publisher));
            }
            wait_for(self, earlier)
        })?;
        Ok(written)
    }
}

fn unwritten(folder: &Path, epoch: u64) -> impl Fn(io::Error) -> Error {
    move |error| {
        let set = set_name(epoch);
        let message =
            format!("can't write set {set}: {error}. Finished sets are kept; run it again to go on");
        Error::new(ErrorKind::Io, message).with_path(folder).caused_by(error)
    }
}
