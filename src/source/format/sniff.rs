//! Says what a file really is, once it has failed to be what was expected.

use crate::error::Error;

const SAVE_ARRAYS: &str = "save the images and labels as .npy files";

/// Formats that aren't read, by how their files begin.
const UNREAD: [(&[u8], &str); 6] = [
    (b"PAR1", "Parquet"),
    (b"ARROW1", "Arrow"),
    (b"MATLAB ", "MATLAB"),
    (b"\x89HDF", "HDF5"),
    (b"\x89PNG", "a single picture"),
    (b"\xff\xd8\xff", "a single picture"),
];

pub fn is_tar(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

pub fn is_pickle(bytes: &[u8]) -> bool {
    matches!(bytes, [0x80, 2..=5, ..])
}

/// Protocols 0 and 1 have no mark of their own, but begin by opening a container or naming a class.
fn is_old_pickle(bytes: &[u8]) -> bool {
    let starts: [&[u8]; 7] = [b"(dp", b"(lp", b"((", b"(c", b"}q", b"]q", b"cnumpy"];
    starts.iter().any(|start| bytes.starts_with(start)) && bytes.ends_with(b".")
}

/// An error that names a well-known impostor, or else gives `otherwise`. Only what a failed download
/// leaves gets the advice to download it again.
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
    } else if is_pickle(bytes) || is_old_pickle(bytes) {
        format!(
            "this is a pickle, and only CIFAR's batches at protocols 2 to 4 are read, as backgrounds; {SAVE_ARRAYS}"
        )
    } else if let Some((_, format)) = UNREAD.iter().find(|(start, _)| bytes.starts_with(start)) {
        format!("this is {format}, which isn't read yet; {SAVE_ARRAYS}")
    } else if is_text && !head.contains(char::REPLACEMENT_CHARACTER) {
        let line: String = text.lines().next().unwrap_or_default().chars().take(60).collect();
        // A server's complaint, such as "404: Not Found", is one short line.
        if head.len() == bytes.len() && text.trim_end().lines().count() <= 1 {
            format!("this is text that begins {line:?}, not the data; download it again")
        } else {
            format!("this is text that begins {line:?}, and CSV and other text aren't read; {SAVE_ARRAYS}")
        }
    } else if bytes.starts_with(b"\x93NUMPY") {
        "this is a .npy array under another format's name; give it the ending .npy, and name the file".into()
    } else if bytes.starts_with(b"PK\x03\x04") || is_tar(bytes) {
        "this is an archive, where a single array or batch was expected; unpack it, and name its files".into()
    } else {
        otherwise.to_string()
    })
}
