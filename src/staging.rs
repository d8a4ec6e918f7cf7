//! Puts files into a folder whole or not at all.
//!
//! Each process writes them in a hidden folder of its own, syncs them, and then renames them. Nothing
//! is rewritten in place, since another process may have it mapped.
//!
//! A lock keeps two processes from doing the same work. The system drops it when its holder dies, so
//! whoever gets it next may clear what was left. Some file systems have no locks: processes then work
//! side by side, and the first to finish a file publishes it.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{At, Result};

const LOCK: &str = ".mnist-overlay-lock";
/// How the name of a work folder begins, with the lock and without.
const LOCKED_WORK: &str = ".mnist-overlay-partial";
const UNLOCKED_WORK: &str = ".mnist-overlay-unlocked";
/// Without a lock, only its age tells that work was abandoned.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);

pub(crate) struct Staging {
    folder: PathBuf,
    work: PathBuf,
    /// `None` on a file system without locks.
    lock: Option<File>,
}

impl Staging {
    /// `None` if another process has the folder.
    pub fn try_lock(folder: &Path) -> Result<Option<Self>> {
        let lock = lock_file(folder)?;
        match lock.try_lock() {
            Ok(()) => Self::new(folder, Some(lock)).map(Some),
            Err(TryLockError::WouldBlock) => Ok(None),
            // File systems refuse with several codes, and none of them makes it unsafe to go on.
            Err(TryLockError::Error(_)) => Self::new(folder, None).map(Some),
        }
    }

    /// Waits for any other process that has the folder.
    #[cfg(feature = "download")]
    pub fn lock(folder: &Path, before_waiting: impl FnOnce()) -> Result<Self> {
        if let Some(staging) = Self::try_lock(folder)? {
            return Ok(staging);
        }
        before_waiting();
        let lock = lock_file(folder)?;
        Self::new(folder, lock.lock().is_ok().then_some(lock))
    }

    fn new(folder: &Path, lock: Option<File>) -> Result<Self> {
        let work = folder.join(unique_name(if lock.is_some() { LOCKED_WORK } else { UNLOCKED_WORK }));
        let staging = Self { folder: folder.to_owned(), work, lock };
        fs::create_dir(&staging.work).at(folder)?;
        staging.clear_abandoned_work().at(folder)?;
        Ok(staging)
    }

    fn clear_abandoned_work(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name();
            let is_a = |kind: &str| name.as_encoded_bytes().starts_with(kind.as_bytes());
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            let abandoned = (is_a(LOCKED_WORK) && self.is_locked())
                || (is_a(UNLOCKED_WORK) && age() > Some(ABANDONED_AFTER));
            if abandoned && entry.path() != self.work {
                // Moved first: a lock may not reach other machines, and an owner that is alive after
                // all must not publish a folder that is half deleted. A failure only costs space.
                let moved = self.work.join(name);
                let _ = fs::rename(entry.path(), &moved).and_then(|()| fs::remove_dir_all(moved));
            }
        }
        Ok(())
    }

    /// Whether other processes are kept out.
    pub fn is_locked(&self) -> bool {
        self.lock.is_some()
    }

    /// Where `name` is put together.
    pub fn path(&self, name: &str) -> PathBuf {
        self.work.join(name)
    }

    /// Writes and publishes one file. Returns false if the folder has that name already.
    pub fn add(&self, name: &str, bytes: &[u8]) -> Result<bool> {
        write_synced(&self.path(name), bytes).at(&self.folder.join(name))?;
        self.publish(name)
    }

    /// Writes one file, over any that has its name.
    pub fn replace(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        replace_through(&self.path(name), &path, bytes).at(&path)
    }

    /// Moves a file or a folder into place. Its files must be synced, and closed, as Windows renames
    /// no folder with open files. Returns false, and discards it, if the folder has that name already.
    pub fn publish(&self, name: &str) -> Result<bool> {
        let (staged, published) = (self.path(name), self.folder.join(name));
        let is_folder = staged.is_dir();
        if is_folder {
            sync_folder(&staged).at(&published)?;
        }
        // A rename would replace a file that another process has just published. A link never does.
        let linked = !is_folder && !self.is_locked() && fs::hard_link(&staged, &published).is_ok();
        let renamed = !linked
            && !published.exists()
            && match fs::rename(&staged, &published) {
                Ok(()) => true,
                Err(_) if published.exists() => false,
                Err(error) => return Err(error).at(&published),
            };
        if !renamed {
            if is_folder { fs::remove_dir_all(&staged) } else { fs::remove_file(&staged) }.at(&staged)?;
        }
        sync_folder(parent(&published)).at(&published)?;
        Ok(linked || renamed)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // If this fails, a later run clears it.
        let _ = fs::remove_dir_all(&self.work);
        // Closing isn't enough: a child that another thread is just starting shares the lock.
        let _ = self.lock.as_ref().map(File::unlock);
    }
}

/// Writes a single file that the user named, and leaves nothing else in its folder.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays, and the file that it leads to is replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    match path.symlink_metadata() {
        // A pipe or a device can only be written into.
        Ok(found) if !found.is_file() => return fs::write(path, bytes),
        // A rename would ignore that the file is protected.
        Ok(_) => drop(File::options().append(true).open(&path)?),
        Err(_) => (),
    }
    let staged = parent(&path).join(unique_name(".mnist-overlay-file"));
    replace_through(&staged, &path, bytes).inspect_err(|_| _ = fs::remove_file(&staged))
}

fn replace_through(staged: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_synced(staged, bytes)?;
    if let Ok(earlier) = path.metadata() {
        // Not every file system keeps permissions.
        let _ = fs::set_permissions(staged, earlier.permissions());
    }
    fs::rename(staged, path)?;
    sync_folder(parent(path))
}

fn write_synced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    sync(&file)
}

/// Waits until a file is on the disk, unless its file system has no way to ask for that.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        outcome => outcome,
    }
}

/// Only Unix can open a folder to sync it.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { sync(&File::open(folder)?) } else { Ok(()) }
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Random, since processes on two machines may have the same number.
fn unique_name(start: &str) -> String {
    format!("{start}-{:016x}", RandomState::new().hash_one(std::process::id()))
}

/// It stays for good: deleting it would let two processes lock two different files.
fn lock_file(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder).at(folder)?;
    File::options().append(true).read(true).create(true).open(folder.join(LOCK)).at(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_locks_the_first_to_publish_wins_and_nobody_loses_work() {
        let root = tempfile::tempdir().unwrap();
        let begin = |staging: Staging, text: &str| {
            fs::create_dir(staging.path("set")).unwrap();
            fs::write(staging.path("set/data"), text).unwrap();
            staging
        };
        let first = begin(Staging::new(root.path(), None).unwrap(), "first");
        let locked = begin(Staging::try_lock(root.path()).unwrap().unwrap(), "locked");
        let last = begin(Staging::new(root.path(), None).unwrap(), "last");
        assert!(locked.path("set/data").exists());
        let all = [first, locked, last];
        assert_eq!(all.each_ref().map(|staging| staging.publish("set").unwrap()), [true, false, false]);
        assert_eq!([0, 1, 2].map(|at| all[at].add("file", &[at as u8]).unwrap()), [true, false, false]);
        drop(all);
        let read = |name| fs::read(root.path().join(name)).unwrap();
        assert_eq!((read("set/data"), read("file")), (b"first".to_vec(), vec![0]));
        assert_eq!(fs::read_dir(&root).unwrap().count(), 3, "only the lock file stays beside them");
    }

    #[cfg(unix)]
    #[test]
    fn unlocked_work_is_cleared_when_it_is_a_week_old() {
        let root = tempfile::tempdir().unwrap();
        let works = [6, 8].map(|days| {
            let work = root.path().join(unique_name(UNLOCKED_WORK));
            fs::create_dir(&work).unwrap();
            let then = std::time::SystemTime::now() - Duration::from_secs(days * 24 * 3600);
            File::open(&work).unwrap().set_modified(then).unwrap();
            work
        });
        Staging::new(root.path(), None).unwrap();
        assert_eq!(works.map(|work| work.exists()), [true, false]);
    }
}
