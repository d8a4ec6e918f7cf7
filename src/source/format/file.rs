//! Maps a file.

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use memmap2::Mmap;

use super::watch::MappedFile;
use crate::error::{Error, Result, ensure};

/// The most bytes that one packed file may decode to. Mapped files have no limit.
const MAX_DECODED: u64 = 4 << 30;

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
}

pub fn check_decoded_size(size: u64) -> Result<()> {
    ensure!(
        size <= MAX_DECODED,
        Data,
        "this would unpack to {size} bytes or more, past the limit of {} GiB; if that size is right, unpack it \
         yourself so that it can be mapped",
        MAX_DECODED >> 30
    );
    Ok(())
}
