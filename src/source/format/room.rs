//! Where decoded bytes go: into memory, up to a limit, or into files that are then mapped.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::file::Blob;
use super::gzip::damaged;
use crate::error::{At, Error, Result, ensure};
use crate::memory::prefer_huge_pages;

/// The most bytes that a source may decode to in memory. Mapped files have no limit.
const MAX_DECODED: u64 = 4 << 30;

/// How many bytes are worth one read or write.
pub const PIECE: usize = 1 << 20;

pub enum Room {
    Memory,
    /// A folder for scratch files, directly inside the one that is packed into, and how many it has.
    Disk(PathBuf, AtomicUsize),
}

impl Room {
    /// Whether `folder` is the one that is packed into, however it is spelled.
    pub fn packs_into(&self, folder: &Path) -> bool {
        let Self::Disk(scratch, _) = self else { return false };
        let out = scratch.parent().and_then(|out| out.canonicalize().ok());
        out.is_some() && out == folder.canonicalize().ok()
    }

    pub fn check(&self, size: u64) -> Result<()> {
        ensure!(
            size <= MAX_DECODED || matches!(self, Self::Disk(..)),
            Data,
            "this would decode to {size} bytes or more, past the limit of {} GiB; if that size is right, turn it \
             into files that map, with `mnist-overlay pack`",
            MAX_DECODED >> 30
        );
        Ok(())
    }

    /// An output for about `size` bytes. Memory is only touched as data arrives, so a false size costs nothing.
    pub fn output(&self, size: u64) -> Result<Output<'_>> {
        self.check(size)?;
        let Self::Disk(folder, count) = self else {
            let bytes = usize::try_from(size).ok().and_then(|size| bytemuck::try_zeroed_vec(size).ok());
            let mut bytes = bytes.ok_or_else(|| no_memory(size))?;
            prefer_huge_pages(&mut bytes);
            return Ok(Output { room: self, bytes, len: 0, file: None });
        };
        self.output_to(&folder.join(format!("scratch-{}", count.fetch_add(1, Relaxed))))
    }

    /// The same bytes, no longer in the user's file.
    pub fn keep(&self, blob: Blob) -> Result<Blob> {
        if blob.file.is_none() {
            return Ok(blob);
        }
        let len = blob.bytes.len() as u64;
        let mut output = self.output(len)?;
        output.read_from(blob.scan(), len)?;
        output.finish()
    }

    pub fn output_to(&self, path: &Path) -> Result<Output<'_>> {
        let file = Some((File::create(path).at(path)?, path.to_owned()));
        Ok(Output { room: self, bytes: Vec::new(), len: 0, file })
    }
}

fn no_memory(size: u64) -> Error {
    Error::data(format!(
        "there is no memory for {size} bytes; make files that map, with `mnist-overlay pack`"
    ))
}

/// Bytes that are written from first to last.
pub struct Output<'a> {
    room: &'a Room,
    /// The first `len` are written: all so far, or those that the file doesn't have yet.
    bytes: Vec<u8>,
    len: usize,
    file: Option<(File, PathBuf)>,
}

impl Output<'_> {
    /// The next `len` bytes, all of which the caller must set.
    pub fn next(&mut self, len: usize) -> Result<&mut [u8]> {
        if self.len >= PIECE {
            self.flush()?;
        }
        let (start, end) = (self.len, self.len + len);
        if end > self.bytes.len() {
            self.room.check(end as u64)?;
            self.bytes.try_reserve(end - self.bytes.len()).map_err(|_| no_memory(end as u64))?;
            self.bytes.resize(end, 0);
        }
        self.len = end;
        Ok(&mut self.bytes[start..end])
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        bytes.chunks(PIECE).try_for_each(|piece| self.next(piece.len()).map(|to| to.copy_from_slice(piece)))
    }

    /// Takes at most `limit` bytes, and returns how many there were.
    pub fn read_from(&mut self, mut reader: impl Read, limit: u64) -> Result<u64> {
        let mut done = 0;
        while done < limit {
            let wanted = (limit - done).min(PIECE as u64) as usize;
            let len = reader.read(self.next(wanted)?).map_err(damaged)?;
            self.len -= wanted - len;
            done += len as u64;
            if len == 0 {
                break;
            }
        }
        Ok(done)
    }

    fn flush(&mut self) -> Result<()> {
        let Some((file, path)) = &mut self.file else { return Ok(()) };
        file.write_all(&self.bytes[..std::mem::take(&mut self.len)]).at(path)
    }

    pub fn finish(mut self) -> Result<Blob> {
        self.flush()?;
        if let Some((_, path)) = &self.file {
            return Blob::map(path);
        }
        self.bytes.truncate(self.len);
        self.bytes.shrink_to_fit();
        Ok(Blob::decoded(self.bytes))
    }
}
