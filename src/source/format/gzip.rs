//! Gzip, told by content: a browser may unpack a file and keep its `.gz` name.

use std::io::{self, Read};

use flate2::bufread::GzDecoder;

use super::file::{Blob, Scan};
use super::header::{Header, MAX_HEADER};
use super::room::Room;
use super::sniff::{explain, is_pickle, is_tar};
use crate::error::{Error, Result, ensure};

/// The limit for a file that doesn't state its size, such as a CIFAR batch.
const MAX_UNSTATED: u64 = 256 << 20;
/// The same for a pickle: MNIST as doubles has 440 MB, and more at an old protocol.
const MAX_PICKLE: u64 = 1 << 30;

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

pub fn damaged(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    let error = io::Error::other(error);
    Error::data(format!("the packed data is cut short or damaged ({error}); download it again"))
        .caused_by(error)
}

/// Each member in turn. Unlike the library's own reader of several, it takes zeros after the last, with which
/// macOS pads an archive that it writes to a pipe.
struct Members(Option<GzDecoder<Scan>>);

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let len = member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            let rest = self.0.take().map(GzDecoder::into_inner);
            self.0 = rest.filter(|rest| rest.rest().iter().any(|&byte| byte != 0)).map(GzDecoder::new);
        }
        Ok(0)
    }
}

/// The content, whether it is packed or not.
pub fn content(blob: &Blob) -> Box<dyn Read> {
    if is_gzip(&blob.bytes) {
        Box::new(Members(Some(GzDecoder::new(blob.scan()))))
    } else {
        Box::new(blob.scan())
    }
}

/// The first `len` bytes of the content, or all if there are fewer.
pub fn head(blob: &Blob, len: usize) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    content(blob).take(len as u64).read_to_end(&mut head).map_err(damaged)?;
    Ok(head)
}

/// Whether at most `slack` bytes are left. Reading to the end is also what checks the CRC.
pub fn ends_within(reader: impl Read, slack: u64) -> Result<bool> {
    Ok(io::copy(&mut reader.take(slack + 1), &mut io::sink()).map_err(damaged)? <= slack)
}

/// The header and first elements of an array, packed or not. `None` if `blob` doesn't start as one.
pub fn array_start(blob: &Blob) -> Option<Vec<u8>> {
    let start = head(blob, MAX_HEADER).ok()?;
    let len = Header::parse(&start).ok()?.file_len();
    (start.len() as u64 == len.min(MAX_HEADER as u64)).then_some(start)
}

/// Unpacks `blob` if it is packed.
pub fn gunzip(blob: Blob, room: &Room) -> Result<Blob> {
    if !is_gzip(&blob.bytes) {
        return Ok(blob);
    }
    let start = head(&blob, MAX_HEADER)?;
    let limit = match &start {
        start if is_tar(start) => return Err(explain(start, "this is an archive")),
        start if Header::is_at(start) => Header::parse(start)?.file_len(),
        start if is_pickle(start) => MAX_PICKLE,
        _ => MAX_UNSTATED,
    };
    room.check(limit)?;
    // Deflate packs by a factor of 1,032 at most, so a small file needn't ask for much.
    let (mut content, mut output) = (content(&blob), room.output(limit.min(1032 * blob.bytes.len() as u64))?);
    output.read_from(&mut content, limit)?;
    ensure!(
        ends_within(content, 0)?,
        Data,
        "this unpacks to more than the {limit} bytes that its header or the limit allows; unpack it yourself"
    );
    output.finish()
}
