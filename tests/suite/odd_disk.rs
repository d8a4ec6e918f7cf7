//! The command on a disk with no locks and no sync for folders, which renames nothing that is open.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use crate::common::command::*;
use crate::common::files::*;
use crate::common::server::Server;
use crate::fetch::serve_mnist;

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("odd_disk.so");
    let arguments = ["--edition=2024", "--crate-type=cdylib", "tests/preload/odd_disk.rs", "-o"];
    assert!(Command::new("rustc").args(arguments).arg(&library).status().unwrap().success());
    library
});

/// Runs them all at once.
fn on_odd_disk<const N: usize>(root: &tempfile::TempDir, arguments: [&str; N]) -> [Output; N] {
    let running = arguments.map(|arguments| {
        let mut command = command(root, arguments);
        command.env("LD_PRELOAD", &*LIBRARY).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    });
    running.map(|child| child.wait_with_output().unwrap())
}

const EXPORT: &str = "export --demo --split test --count 300 --sigma 0.1";

#[test]
fn exports_at_once_publish_each_set_once_and_whole() {
    let root = folder(&[]);
    // It would keep them all out if they had locks.
    let lock = fs::File::open(put(&root, "odd/.mnist-overlay-lock", "")).unwrap();
    lock.lock().unwrap();
    let written = on_odd_disk(&root, [&*format!("{EXPORT} --sets 40 --out odd"); 4]).map(|output| {
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().split(' ').nth(1).unwrap().parse::<u32>().unwrap()
    });
    assert_eq!(written.iter().sum::<u32>(), 40);
    succeeds(&mut command(&root, &format!("{EXPORT} --sets 40 --out usual")));
    assert!(snapshot(root.path().join("odd")) == snapshot(root.path().join("usual")));
}

#[test]
fn exports_at_once_never_mix_their_settings() {
    for _ in 0..10 {
        let root = folder(&[]);
        let exports = [0, 1].map(|seed| format!("{EXPORT} --seed {seed} --epoch {seed} --out odd"));
        let succeeded = on_odd_disk(&root, [&exports[0], &exports[1]]).map(|output| output.status.success());
        assert!(succeeded[0] != succeeded[1]);
        assert_eq!(["odd/000", "odd/001"].map(|set| root.path().join(set).exists()), succeeded);
    }
}

#[test]
#[ignore = "needs MNIST_OVERLAY_DATA"]
fn fetches_at_once_leave_whole_files() {
    let (root, server) = (folder(&[]), Server::start(serve_mnist));
    let fetch = |out| format!("fetch mnist --mirror {} --out {out}", server.url);
    for output in on_odd_disk(&root, [&*fetch("odd"); 3]) {
        assert!(output.status.success(), "{output:?}");
    }
    succeeds(&mut command(&root, &fetch("usual")));
    assert!(snapshot(root.path().join("odd")) == snapshot(root.path().join("usual")));
}
