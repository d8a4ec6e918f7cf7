//! Refuses a pickle that could exhaust the stack or the memory of the library that reads it.
//!
//! That library recurses into containers and copies an object at each reference to it, so a
//! kilobyte can ask for terabytes. A CIFAR pickle has a dozen containers and repeats only names.
//!
//! The library also drops an array's element type, so that is picked up here on the way.

use std::collections::HashMap;

use byteorder::{ByteOrder, LittleEndian};

use crate::error::{Error, Result};

/// The key of a batch's array of pixels.
pub const PIXELS: &str = "data";

const MAX_CONTAINERS: usize = 64;
const MAX_NAME: usize = 255;

/// Returns NumPy's code for the type of the pixels, such as `i1`, if that isn't uint8.
pub fn check(bytes: &[u8]) -> Result<Option<String>> {
    let (mut in_pixels, mut wrong_type) = (false, None);
    // An array's type is the first string of a letter and digits after its key.
    let note_type = |text: &[u8]| match text {
        _ if text == PIXELS.as_bytes() => in_pixels = true,
        [letter, size @ ..] if in_pixels && letter.is_ascii_alphabetic() && is_size(size) => {
            in_pixels = false;
            if text != b"u1" {
                wrong_type = Some(text.escape_ascii().to_string());
            }
        }
        _ => {}
    };
    match is_plain(bytes, note_type) {
        Some(true) => Ok(wrong_type),
        Some(false) => Err(Error::data(
            "this pickle holds more than CIFAR's plain lists and arrays, or is damaged; if Python loads it, save \
             .npy files",
        )),
        None => Err(Error::data("the pickle is cut short or damaged; download it again")),
    }
}

fn is_size(text: &[u8]) -> bool {
    matches!(text.len(), 1 | 2) && text.iter().all(u8::is_ascii_digit)
}

fn number(bytes: &mut &[u8], width: usize) -> Option<usize> {
    usize::try_from(LittleEndian::read_uint(bytes.split_off(..width)?, width)).ok()
}

/// Steps over the opcodes, which Python's `pickletools` lists, and shows each string to `visit`.
/// `None` if the bytes run out.
fn is_plain(mut bytes: &[u8], mut visit: impl FnMut(&[u8])) -> Option<bool> {
    let bytes = &mut bytes;
    let (mut containers, mut top_is_name, mut memo_is_name) = (0, false, HashMap::new());
    while containers <= MAX_CONTAINERS {
        let opcode = *bytes.split_off_first()?;
        // The width of the opcode's argument, or of that argument's length.
        let argument = match opcode {
            0x80 | b'K' | b'q' | b'h' | b'U' | b'C' | 0x8a | 0x8c => number(bytes, 1)?,
            b'M' => number(bytes, 2)?,
            b'J' | b'r' | b'j' | b'T' | b'B' | b'X' => number(bytes, 4)?,
            b'G' | 0x95 | 0x8d | 0x8e | 0x96 => number(bytes, 8)?,
            _ => 0,
        };
        top_is_name = match opcode {
            b'.' => return Some(true),
            // The protocol and frames; scalars, marks and filling a container.
            0x80 | 0x95 => top_is_name,
            b'K' | b'M' | b'J' | b'G' | b'N' | 0x88 | 0x89 | b'(' | b'a' | b'e' | b's' | b'u' => false,
            // Strings and long integers.
            b'U' | b'C' | b'T' | b'B' | b'X' | 0x8a | 0x8c..=0x8e | 0x96 => {
                let text = bytes.split_off(..argument)?;
                visit(text);
                text.len() <= MAX_NAME
            }
            // A class or a function, by two lines or by two strings.
            b'c' => {
                let lines = bytes.split_inclusive(|&byte| byte == b'\n').take(2).map(<[u8]>::len).sum();
                bytes.split_off(..lines)?.len() <= MAX_NAME
            }
            0x93 => false,
            // Storing in the memo, and fetching from it.
            b'q' | b'r' | 0x94 => {
                memo_is_name.insert(if opcode == 0x94 { memo_is_name.len() } else { argument }, top_is_name);
                top_is_name
            }
            b'h' | b'j' if memo_is_name.get(&argument) == Some(&true) => true,
            b']' | b'}' | b')' | b't' | 0x85..=0x87 | b'R' | b'b' => {
                containers += 1;
                false
            }
            _ => return Some(false),
        };
    }
    Some(false)
}
