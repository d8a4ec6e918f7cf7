//! Maps a file.

use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use memmap2::Mmap;

use super::room::PIECE;
use super::watch::MappedFile;
use crate::error::{Error, Result, ensure};

/// A larger file may not stay in memory, and each image would then read megabytes from the disk.
#[cfg(target_os = "linux")]
const MAX_IN_HUGE_PAGES: usize = 256 << 20;

/// A file's bytes, or part of them.
#[derive(Clone)]
pub struct Blob {
    pub bytes: Bytes,
    /// The file that they are mapped from. `None` if they lie in this process's own memory.
    pub file: Option<Arc<MappedFile>>,
}

impl Blob {
    pub fn map(path: &Path) -> Result<Self> {
        // Opening a pipe would wait for a writer.
        let is_file = super::metadata(path)?.is_file();
        ensure!(is_file, Data, "this isn't a regular file; name a file, or search a folder with open");
        let file = MappedFile::open(path)?;
        #[expect(unsafe_code)]
        // SAFETY: The map is read-only, and no value in it is trusted as an offset or a length after
        // opening. That nobody changes the file meanwhile can't be enforced, so `MappedFile` notices
        // it, and whatever was made from the map since the last check is thrown away.
        let map = unsafe { Mmap::map(&file.handle) }?;
        // Huge pages make random images quicker to reach. It is a hint, which some kernels refuse.
        #[cfg(target_os = "linux")]
        if map.len() <= MAX_IN_HUGE_PAGES {
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        Ok(Self { bytes: Bytes::from_owner(map), file: Some(Arc::new(file)) })
    }

    pub fn decoded(bytes: Vec<u8>) -> Self {
        Self { bytes: bytes.into(), file: None }
    }

    /// A member that an archive stores unpacked.
    pub fn part(&self, start: u64, len: u64) -> Result<Self> {
        let end = start.checked_add(len).filter(|&end| end <= self.bytes.len() as u64);
        let end = end.ok_or_else(|| Error::data("the archive is cut short; download it again"))?;
        Ok(Self { bytes: self.bytes.slice(start as usize..end as usize), file: self.file.clone() })
    }

    /// Tells the system that these bytes won't be read again soon, so that one pass over a large file doesn't
    /// count as the process's memory.
    pub fn release(&self, range: Range<usize>) {
        let _bytes = &self.bytes[range];
        #[cfg(target_os = "linux")]
        if self.file.is_some() && !_bytes.is_empty() {
            #[expect(unsafe_code)]
            // SAFETY: The pages lie in a shared, read-only map of a file, and come back unchanged when they
            // are next read.
            unsafe {
                let before = _bytes.as_ptr().addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
                let start = _bytes.as_ptr().wrapping_sub(before).cast_mut();
                libc::madvise(start.cast(), before + _bytes.len(), libc::MADV_DONTNEED);
            }
        }
    }

    pub fn scan(&self) -> Scan {
        Scan { blob: self.clone(), at: 0, released: 0 }
    }
}

/// Reads a blob once, and releases what it has passed.
pub struct Scan {
    blob: Blob,
    at: usize,
    released: usize,
}

impl Scan {
    pub fn rest(&self) -> &[u8] {
        &self.blob.bytes[self.at..]
    }
}

impl Drop for Scan {
    fn drop(&mut self) {
        if self.at >= PIECE {
            self.blob.release(self.released..self.at);
        }
    }
}

impl BufRead for Scan {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.rest())
    }

    fn consume(&mut self, len: usize) {
        self.at += len;
        if self.at - self.released >= 8 * PIECE {
            self.blob.release(std::mem::replace(&mut self.released, self.at)..self.at);
        }
    }
}

impl Read for Scan {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.rest().read(buffer).inspect(|&len| self.consume(len))
    }
}
