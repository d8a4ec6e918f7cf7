//! Writes the files of one set, or compares them with what would be written.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use super::format::{Part, encode};
use crate::Batch;
use crate::error::{At, Error, Result};
use crate::staging::sync;

/// Joins small batches into few writes or reads. Larger writes bypass it.
const BUFFER: usize = 256 << 10;
const FLUSH_EVERY: usize = 64 << 20;

/// A set's files, written but not yet sure to be on the disk.
pub struct Unsynced(Vec<File>);

impl Unsynced {
    pub fn sync_and_close(self) -> io::Result<()> {
        self.0.iter().try_for_each(sync)
    }
}

/// Makes the folder `set` with these files. `unwritten` explains a fault of the disk.
pub fn write<T>(
    set: &Path,
    parts: &[Part],
    batches: impl Iterator<Item = Result<Batch<T>>>,
    unwritten: &impl Fn(io::Error) -> Error,
) -> Result<Unsynced> {
    fs::create_dir(set).map_err(unwritten)?;
    let create = |part: &Part| Ok(BufWriter::with_capacity(BUFFER, File::create(set.join(part.name))?));
    let mut files: Vec<_> = parts.iter().map(create).collect::<io::Result<_>>().map_err(unwritten)?;
    // The first file is the largest. It goes to the disk while it is made, instead of all at its end.
    let largest = files[0].get_ref().try_clone().map_err(unwritten)?;
    let (wake, woken) = mpsc::sync_channel(1);
    thread::scope(|scope| {
        let flusher = scope.spawn(move || woken.iter().try_for_each(|()| sync(&largest)));
        let (files, mut unflushed) = (&mut files, 0);
        // The flusher ends when this closure is dropped, and `wake` with it.
        encode(parts, batches, move |at, bytes| {
            unflushed += bytes.len();
            if unflushed >= FLUSH_EVERY && wake.try_send(()).is_ok() {
                unflushed = 0;
            }
            files[at].write_all(bytes).map_err(unwritten)
        })?;
        flusher.join().expect("syncing doesn't panic").map_err(unwritten)
    })?;
    let flushed = files.into_iter().map(|file| file.into_inner().map_err(|error| unwritten(error.into())));
    flushed.collect::<Result<_>>().map(Unsynced)
}

/// Only reads. Returns the name of a file in `set` that `write` would have written otherwise.
pub fn compare<T>(
    set: &Path,
    parts: &[Part],
    batches: impl Iterator<Item = Result<Batch<T>>>,
) -> Result<Option<&'static str>> {
    let paths: Vec<_> = parts.iter().map(|part| set.join(part.name)).collect();
    let open = |path| Ok(BufReader::with_capacity(BUFFER, File::open(path).at(path)?));
    let mut files: Vec<_> = paths.iter().map(|path| open(path.as_path())).collect::<Result<_>>()?;
    let mut same = vec![true; parts.len()];
    encode(parts, batches, |at, bytes| {
        same[at] = same[at] && goes_on_with(&mut files[at], bytes).at(&paths[at])?;
        Ok(())
    })?;
    for (at, file) in files.iter_mut().enumerate() {
        if !same[at] || !file.fill_buf().at(&paths[at])?.is_empty() {
            return Ok(Some(parts[at].name));
        }
    }
    Ok(None)
}

/// Whether the file's next bytes are these.
fn goes_on_with(file: &mut impl BufRead, mut expected: &[u8]) -> io::Result<bool> {
    while !expected.is_empty() {
        let found = file.fill_buf()?;
        let len = found.len().min(expected.len());
        if len == 0 || found[..len] != expected[..len] {
            return Ok(false);
        }
        file.consume(len);
        expected = &expected[len..];
    }
    Ok(true)
}
