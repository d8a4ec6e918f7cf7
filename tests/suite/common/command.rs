//! Runs the real command.

use std::path::Path;
use std::process::{Command, Output};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_mnist-overlay");

/// In `folder`, with its cache there too, and with none of this machine's proxy settings.
pub fn isolated(program: &str, folder: impl AsRef<Path>) -> Command {
    let (mut command, folder) = (Command::new(program), folder.as_ref());
    command
        .current_dir(folder)
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .env("LOCALAPPDATA", folder.join("cache"));
    for name in ["all_proxy", "http_proxy", "https_proxy", "no_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command
}

pub fn command(folder: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = isolated(PROGRAM, folder);
    command.args(arguments.split_whitespace());
    command
}

/// Returns standard output. Standard error is a pipe, so it must have no progress bar either.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success() && stderr.is_empty(), "{status}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8_lossy(&stdout).into_owned()
}

#[track_caller]
pub fn fails(command: &mut Command, code: i32, phrase: &str) {
    let Output { status, stderr, .. } = command.env("RUST_BACKTRACE", "1").output().unwrap();
    let message = String::from_utf8_lossy(&stderr);
    assert!(message.contains(phrase) && !message.contains("backtrace"), "{phrase:?} isn't in: {message}");
    assert_eq!(status.code(), Some(code), "{message}");
}
