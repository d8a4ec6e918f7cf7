//! Says what a file really is, once it has failed to be what was expected.

use crate::error::Error;

pub fn is_tar(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

pub fn is_pickle(bytes: &[u8]) -> bool {
    matches!(bytes, [0x80, 2..=5, ..])
}

/// An error that names a well-known impostor, or else gives `otherwise`.
pub fn explain(bytes: &[u8], otherwise: impl std::fmt::Display) -> Error {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
    let text = head.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
    let is_text = head.chars().all(|c| !c.is_control() || c.is_ascii_whitespace());
    Error::data(if bytes.is_empty() {
        "the file is empty; download it again".into()
    } else if is_text && text.starts_with("version https://git-lfs") {
        "this is a Git LFS pointer, not the data; run `git lfs pull`".into()
    } else if is_text && text.starts_with('<') {
        "this is an HTML or XML page, not the data; download it again, from a link to the file itself".into()
    } else if is_text && !head.contains(char::REPLACEMENT_CHARACTER) {
        let line: String = text.lines().next().unwrap_or_default().chars().take(60).collect();
        format!("this is text that begins {line:?}, not the data; download it again")
    } else if bytes.starts_with(b"PAR1") {
        "this is Parquet, which isn't read yet; save the images and labels as .npy files".into()
    } else if bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8\xff") {
        "this is a single picture, which isn't read yet; save the images as one .npy file".into()
    } else if bytes.starts_with(b"PK\x03\x04") || is_tar(bytes) {
        "this is an archive, where a single array or batch was expected; unpack it, and name its files".into()
    } else {
        otherwise.to_string()
    })
}
