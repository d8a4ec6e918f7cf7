//! Named members of tar and `.npz` archives. Nothing is unpacked to disk, and a member that is
//! stored as it is stays mapped.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use flate2::Crc;
use flate2::bufread::MultiGzDecoder;
use tar::{Archive, Entries};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::file::{Blob, check_decoded_size};
use super::gzip::{damaged, ends_within, is_gzip, read_at_most};
use super::sniff::{explain, is_tar};
use crate::error::{Error, Result, ensure};

/// Far more than the zeros that pad a tar archive to whole blocks.
const MAX_TAR_PADDING: u64 = 16 << 20;

/// How many of a `.npz` file's keys an error lists.
const LISTED_KEYS: usize = 20;

fn decode(mut member: impl Read, size: u64) -> Result<Blob> {
    let mut bytes = Vec::new();
    read_at_most(&mut member, size, &mut bytes)?;
    if (bytes.len() as u64) < size || !ends_within(member, 0)? {
        return Err(damaged("a member doesn't have its stated size"));
    }
    Ok(Blob::decoded(bytes))
}

/// Those of the `wanted` file names that the archive has, in any of its folders.
pub fn tar_members(archive: &Blob, wanted: &[String]) -> Result<BTreeMap<String, Blob>> {
    let bytes = &archive.bytes[..];
    if is_tar(bytes) {
        return collect(
            Archive::new(Cursor::new(bytes)).entries_with_seek().map_err(damaged)?,
            wanted,
            Some(archive),
        );
    }
    if !is_gzip(bytes) {
        return Err(explain(bytes, "this isn't a tar archive; download it again"));
    }
    let mut tar = Archive::new(MultiGzDecoder::new(bytes));
    let members = collect(tar.entries().map_err(damaged)?, wanted, None)?;
    let ends = ends_within(tar.into_inner(), MAX_TAR_PADDING)?;
    ensure!(ends, Data, "this goes on unpacking far past the archive's end; download it again");
    Ok(members)
}

fn collect<R: Read>(
    entries: Entries<R>,
    wanted: &[String],
    unpacked: Option<&Blob>,
) -> Result<BTreeMap<String, Blob>> {
    let mut members = BTreeMap::new();
    // Raw entries, as the library would otherwise read a long name of any size into memory.
    for entry in entries.raw(true) {
        let entry = entry.map_err(damaged)?;
        let (start, size) = (entry.raw_file_position(), entry.size());
        if unpacked.is_none() {
            check_decoded_size(start.saturating_add(size))?;
        }
        let path = entry.path_bytes();
        let file_name = path.rsplit(|&byte| byte == b'/').next();
        let Some(name) = wanted.iter().find(|name| Some(name.as_bytes()) == file_name) else { continue };
        if entry.header().entry_type().is_file() {
            ensure!(
                !members.contains_key(name),
                Data,
                "the archive has {name} twice; unpack the one you want"
            );
            let blob = unpacked.map_or_else(|| decode(entry, size), |archive| archive.part(start, size))?;
            members.insert(name.clone(), blob);
        }
    }
    Ok(members)
}

/// The two arrays of these names.
pub fn npz_members(archive: &Blob, names: [&str; 2]) -> Result<[Blob; 2]> {
    let bytes = &archive.bytes[..];
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
        if bytes.starts_with(b"PK") {
            damaged(error)
        } else {
            explain(bytes, "this isn't a .npz file; download it again")
        }
    })?;
    let mut member = |name: &str| {
        let index = zip.index_for_name(&format!("{name}.npy")).ok_or_else(|| no_such_array(&zip, name))?;
        let member = zip.by_index(index).map_err(|error| match error {
            ZipError::Io(_) | ZipError::InvalidArchive(_) => damaged(error),
            _ => Error::data(format!(
                "{name} is packed in a way that isn't read ({error}); save it with numpy.savez"
            )),
        })?;
        let size = member.size();
        match member.data_start() {
            Some(start) if member.compression() == CompressionMethod::Stored => {
                checked(archive.part(start, size)?, member.crc32())
            }
            _ => check_decoded_size(size).and_then(|()| decode(member, size)),
        }
    };
    Ok([member(names[0])?, member(names[1])?])
}

/// The library checks only the members that it reads, and a mapped one bypasses it.
fn checked(member: Blob, checksum: u32) -> Result<Blob> {
    let mut crc = Crc::new();
    crc.update(&member.bytes);
    if crc.sum() == checksum { Ok(member) } else { Err(damaged("an array doesn't match its checksum")) }
}

fn no_such_array(zip: &ZipArchive<Cursor<&[u8]>>, name: &str) -> Error {
    let names = zip.file_names().flatten().take(LISTED_KEYS);
    let keys: Vec<_> = names.map(|name| name.trim_end_matches(".npy").to_owned()).collect();
    let more = if zip.len() > LISTED_KEYS { " and more" } else { "" };
    Error::data(format!(
        "there is no array {name:?} in it, only {keys:?}{more}; save it under that name, or as .npy files"
    ))
}
