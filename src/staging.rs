//! Puts files into a folder whole or not at all, one process at a time.
//!
//! They are written under a hidden name, synced, and then renamed. Nothing is rewritten in place,
//! since another process may have it mapped. The system drops the lock when its holder dies, so
//! whoever gets it next may clear what was left.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{At, Result};

const LOCK: &str = ".mnist-overlay-lock";
const PARTIAL: &str = ".mnist-overlay-partial";

pub(crate) struct Staging {
    folder: PathBuf,
    lock: File,
}

impl Staging {
    /// `None` if another process has the folder.
    pub fn try_lock(folder: &Path) -> Result<Option<Self>> {
        let lock = lock_file(folder)?;
        match lock.try_lock() {
            Ok(()) => Self::new(folder, lock).map(Some),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).at(folder),
        }
    }

    /// Waits for any other process that has the folder.
    #[cfg(feature = "download")]
    pub fn lock(folder: &Path) -> Result<Self> {
        let lock = lock_file(folder)?;
        lock.lock().at(folder)?;
        Self::new(folder, lock)
    }

    fn new(folder: &Path, lock: File) -> Result<Self> {
        let staging = Self { folder: folder.to_owned(), lock };
        let partial = staging.path("");
        if partial.exists() {
            fs::remove_dir_all(&partial).at(&partial)?;
        }
        fs::create_dir(&partial).at(&partial)?;
        Ok(staging)
    }

    /// Where `name` is put together.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(PARTIAL).join(name)
    }

    /// Writes and publishes one file.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let write = |mut file: File| file.write_all(bytes).and_then(|()| file.sync_all());
        File::create(self.path(name)).and_then(write).at(&self.folder.join(name))?;
        self.publish(name)
    }

    /// Moves a file or a folder into place. Its files must be synced already.
    pub fn publish(&self, name: &str) -> Result<()> {
        let (staged, published) = (self.path(name), self.folder.join(name));
        if staged.is_dir() {
            sync_folder(&staged).at(&published)?;
        }
        fs::rename(staged, &published).and_then(|()| sync_folder(&self.folder)).at(&published)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // If this fails, the next run clears it.
        let _ = fs::remove_dir_all(self.path(""));
        // Closing isn't enough: a child that another thread is just starting shares the lock.
        let _ = self.lock.unlock();
    }
}

/// It stays for good: deleting it would let two processes lock two different files.
fn lock_file(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder).at(folder)?;
    File::options().append(true).read(true).create(true).open(folder.join(LOCK)).at(folder)
}

/// Only Unix can open a folder to sync it.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
