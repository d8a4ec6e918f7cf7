//! For `LD_PRELOAD`: makes every disk act like the strictest ones. `tests/suite/odd_disk.rs` builds it.

use std::ffi::{CStr, c_char, c_int};
use std::fs;
use std::path::Path;

const EACCES: c_int = 13;
const EINVAL: c_int = 22;
const ENOSYS: c_int = 38;
const AT_FDCWD: c_int = -100;

unsafe extern "C" {
    safe fn __errno_location() -> *mut c_int;
    safe fn fdatasync(file: c_int) -> c_int;
    fn renameat(from_folder: c_int, from: *const c_char, to_folder: c_int, to: *const c_char) -> c_int;
}

fn fail(code: c_int) -> c_int {
    // SAFETY: It is this thread's own errno.
    unsafe { *__errno_location() = code };
    -1
}

/// Lustre, unless it is mounted with locks.
#[unsafe(no_mangle)]
extern "C" fn flock(_: c_int, _: c_int) -> c_int {
    fail(ENOSYS)
}

/// Many network and FUSE file systems.
#[unsafe(no_mangle)]
extern "C" fn fsync(file: c_int) -> c_int {
    if Path::new(&format!("/proc/self/fd/{file}")).is_dir() { fail(EINVAL) } else { fdatasync(file) }
}

/// Windows, which renames no folder with open files.
#[unsafe(no_mangle)]
unsafe extern "C" fn rename(from: *const c_char, to: *const c_char) -> c_int {
    // SAFETY: The caller passes C strings.
    let moved = fs::canonicalize(unsafe { CStr::from_ptr(from) }.to_str().unwrap());
    let mut open = fs::read_dir("/proc/self/fd").unwrap().filter_map(|it| it.ok()?.path().read_link().ok());
    if moved.is_ok_and(|moved| open.any(|path| path.starts_with(&moved))) {
        return fail(EACCES);
    }
    // SAFETY: As above.
    unsafe { renameat(AT_FDCWD, from, AT_FDCWD, to) }
}
