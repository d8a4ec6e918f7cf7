//! Gzip, told by content: a browser may unpack a file and keep its `.gz` name.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;

use super::file::{Blob, check_decoded_size};
use super::header::{Header, MAX_HEADER};
use super::sniff::{explain, is_tar};
use crate::error::{Error, Result, ensure};

/// The limit for a file that doesn't state its size. The largest CIFAR batch has 155 MB.
const MAX_UNSTATED: u64 = 256 << 20;

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

pub fn damaged(error: impl std::fmt::Display) -> Error {
    Error::data(format!("the packed data is cut short or damaged ({error}); download it again"))
}

/// Appends at most `limit` bytes. Memory is only touched as data arrives, so a false size costs nothing.
pub fn read_at_most(reader: impl Read, limit: u64, bytes: &mut Vec<u8>) -> Result<()> {
    let no_room = || {
        Error::data(format!("there is no memory for {limit} bytes; unpack the file so that it can be mapped"))
    };
    bytes.try_reserve_exact(usize::try_from(limit).map_err(|_| no_room())?).map_err(|_| no_room())?;
    reader.take(limit).read_to_end(bytes).map_err(damaged)?;
    Ok(())
}

/// Whether at most `slack` bytes are left. Reading to the end is also what checks the CRC.
pub fn ends_within(reader: impl Read, slack: u64) -> Result<bool> {
    Ok(io::copy(&mut reader.take(slack + 1), &mut io::sink()).map_err(damaged)? <= slack)
}

/// The header and first elements of an array, packed or not. `None` if `bytes` don't start as one.
pub fn array_start(bytes: &[u8]) -> Option<Vec<u8>> {
    let reader: Box<dyn Read> =
        if is_gzip(bytes) { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) };
    let mut start = Vec::new();
    read_at_most(reader, MAX_HEADER as u64, &mut start).ok()?;
    let len = Header::parse(&start).ok()?.file_len();
    (start.len() as u64 == len.min(MAX_HEADER as u64)).then_some(start)
}

/// Unpacks `blob` if it is packed.
pub fn gunzip(blob: Blob) -> Result<Blob> {
    if !is_gzip(&blob.bytes) {
        return Ok(blob);
    }
    let mut decoder = MultiGzDecoder::new(&blob.bytes[..]);
    let mut bytes = Vec::new();
    read_at_most(&mut decoder, MAX_HEADER as u64, &mut bytes)?;
    if is_tar(&bytes) {
        return Err(explain(&bytes, "this is an archive"));
    }
    let limit = if Header::is_at(&bytes) { Header::parse(&bytes)?.file_len() } else { MAX_UNSTATED };
    check_decoded_size(limit)?;
    read_at_most(&mut decoder, limit.saturating_sub(bytes.len() as u64), &mut bytes)?;
    ensure!(
        ends_within(decoder, 0)?,
        Data,
        "this unpacks to more than the {limit} bytes that its header or the limit allows; unpack it yourself"
    );
    bytes.shrink_to_fit();
    Ok(Blob::decoded(bytes))
}
