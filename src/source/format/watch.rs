//! Notices when a mapped file stops holding what it held when it was opened.
//!
//! A check reads only the file's size and times. But clusters `touch` files to keep them, so new times
//! prove nothing: the content is then compared with a hash, which a thread takes soon after opening.

use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;
use std::{io, process, thread};

use xxhash_rust::xxh3::{Xxh3Default, Xxh3DefaultBuilder};

use crate::error::{At, Error, Result};

const READ_AT_ONCE: usize = 256 << 10;

/// What the file system says about a file.
#[derive(Clone, Copy, Hash)]
struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
    /// When anything about it last changed. Unlike `modified`, `cp -p` can't put this back.
    changed: (i64, i64),
    links: u64,
    identity: (u64, u64),
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, links, identity) = {
            use std::os::unix::fs::MetadataExt;
            ((file.ctime(), file.ctime_nsec()), file.nlink(), (file.dev(), file.ino()))
        };
        #[cfg(not(unix))]
        let (changed, links, identity) = Default::default();
        Self { len: file.len(), modified: file.modified().ok(), changed, links, identity }
    }

    /// In one word, which threads can share without a lock that a fork could leave shut.
    fn digest(self) -> u64 {
        Xxh3DefaultBuilder.hash_one(self)
    }
}

pub struct MappedFile {
    /// Follows the file through renames, and keeps it after a delete.
    pub handle: File,
    path: PathBuf,
    opened: Stamp,
    /// The digest of the last stamp under which the content was the original one.
    trusted: AtomicU64,
    original_hash: OnceLock<u64>,
    /// The process whose thread is taking that hash. A fork leaves the thread behind.
    hashing_in: AtomicU32,
}

impl MappedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let handle = File::open(path)?;
        let opened = Stamp::of(&handle.metadata()?);
        let (path, trusted) = (std::path::absolute(path)?, opened.digest().into());
        Ok(Self { handle, path, opened, trusted, original_hash: OnceLock::new(), hashing_in: 0.into() })
    }

    /// Fails unless the file still has its original content. The first call starts the hashing.
    pub fn check(self: &Arc<Self>) -> Result<()> {
        if self.original_hash.get().is_none() {
            self.hash_in_background();
        }
        self.check_once()
    }

    /// The same for a file that is needed no longer, and so not worth a hash.
    pub fn check_once(&self) -> Result<()> {
        self.compare().at(&self.path)
    }

    fn stamp(&self) -> io::Result<Stamp> {
        Ok(Stamp::of(&self.handle.metadata()?))
    }

    fn compare(&self) -> Result<()> {
        let now = self.stamp()?;
        if now.digest() == self.trusted.load(Relaxed) {
            return Ok(());
        }
        let cause = match self.original_hash.get() {
            _ if now.len != self.opened.len => "its size has changed",
            Some(&original) if self.hash(|| true)? != Some(original) => "its content has changed",
            None if !self.has_only_moved(now) => "it was written to or touched just after it was opened",
            _ => {
                self.trusted.store(now.digest(), Relaxed);
                return Ok(());
            }
        };
        Err(Error::data(format!(
            "this file is in use, and {cause}, so nothing more is made from it. Open it again; to update a \
             file safely, write a new one and rename it over the old"
        )))
    }

    /// Whether a rename, a delete or a new link explains the stamp.
    fn has_only_moved(&self, now: Stamp) -> bool {
        let is_in_place =
            fs::metadata(&self.path).is_ok_and(|file| Stamp::of(&file).identity == now.identity);
        now.modified == self.opened.modified && (now.links != self.opened.links || !is_in_place)
    }

    fn hash_in_background(self: &Arc<Self>) {
        let process = process::id();
        if self.hashing_in.swap(process, Relaxed) != process {
            let file = self.clone();
            // Without the thread or its hash, a touch stops the run as a write does, which is safe.
            let _ = thread::Builder::new().name("overlay-hash".into()).spawn(move || {
                if let Ok(Some(hash)) = file.hash(|| Arc::strong_count(&file) > 1)
                    && file.compare().is_ok()
                {
                    let _ = file.original_hash.set(hash);
                    // A write through another program's map, such as `np.memmap`, moves the file's times
                    // only if its page has been saved since the last one.
                    let _ = file.handle.sync_data();
                }
            });
        }
    }

    /// `None` if the file ends early, or the hash is no longer `wanted`. It reads the file and not the
    /// map, since reading a map past the file's end kills the process.
    fn hash(&self, wanted: impl Fn() -> bool) -> io::Result<Option<u64>> {
        let (mut hasher, mut buffer, mut done) = (Xxh3Default::new(), vec![0; READ_AT_ONCE], 0);
        while done < self.opened.len {
            #[cfg(unix)]
            let len = std::os::unix::fs::FileExt::read_at(&self.handle, &mut buffer, done)?;
            #[cfg(windows)]
            let len = std::os::windows::fs::FileExt::seek_read(&self.handle, &mut buffer, done)?;
            if len == 0 || !wanted() {
                return Ok(None);
            }
            hasher.update(&buffer[..len]);
            done += len as u64;
        }
        Ok(Some(hasher.digest()))
    }
}
