//! Named members of tar and `.npz` archives. Nothing is unpacked to disk, and a member that is
//! stored as it is stays mapped.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use bytes::Bytes;
use flate2::CrcReader;
use tar::{Archive, Entries, Entry};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::array::Array;
use super::file::Blob;
use super::gzip::{content, damaged, ends_within, is_gzip};
use super::room::Room;
use super::sniff::{explain, is_tar};
use crate::error::{Error, Result, ensure};

/// Far more than the zeros that pad a tar archive to whole blocks.
const MAX_TAR_PADDING: u64 = 16 << 20;

/// Far more than a path and its attributes need.
const MAX_LONG_NAME: u64 = 1 << 20;

fn decode(mut member: impl Read, size: u64, room: &Room) -> Result<Blob> {
    let mut output = room.output(size)?;
    if output.read_from(&mut member, size)? < size || !ends_within(member, 0)? {
        return Err(damaged("a member doesn't have its stated size"));
    }
    output.finish()
}

/// Those of the `wanted` file names that the archive has, in any of its folders.
pub fn tar_members(archive: &Blob, wanted: &[String], room: &Room) -> Result<BTreeMap<String, Blob>> {
    let bytes = &archive.bytes[..];
    if is_tar(bytes) {
        return collect(
            Archive::new(Cursor::new(bytes)).entries_with_seek().map_err(damaged)?,
            wanted,
            Some(archive),
            room,
        );
    }
    if !is_gzip(bytes) {
        return Err(explain(bytes, "this isn't a tar archive; download it again"));
    }
    let mut tar = Archive::new(content(archive));
    let members = collect(tar.entries().map_err(damaged)?, wanted, None, room)?;
    let ends = ends_within(tar.into_inner(), MAX_TAR_PADDING)?;
    ensure!(ends, Data, "this goes on unpacking far past the archive's end; download it again");
    Ok(members)
}

fn collect<R: Read>(
    entries: Entries<R>,
    wanted: &[String],
    unpacked: Option<&Blob>,
    room: &Room,
) -> Result<BTreeMap<String, Blob>> {
    let (mut members, mut long_path) = (BTreeMap::new(), None);
    // Raw entries, as the library would otherwise read a long name of any size into memory.
    for entry in entries.raw(true) {
        let mut entry = entry.map_err(damaged)?;
        let (start, size) = (entry.raw_file_position(), entry.size());
        if unpacked.is_none() {
            room.check(start.saturating_add(size))?;
        }
        let kind = entry.header().entry_type();
        if (kind.is_gnu_longname() || kind.is_pax_local_extensions()) && size <= MAX_LONG_NAME {
            long_path = path_of_next(&mut entry).map_err(damaged)?.or(long_path);
            continue;
        }
        let path = long_path.take().unwrap_or_else(|| entry.path_bytes().into_owned());
        let file_name = path.rsplit(|&byte| byte == b'/').next();
        let Some(name) = wanted.iter().find(|name| Some(name.as_bytes()) == file_name) else { continue };
        if kind.is_file() {
            ensure!(
                !members.contains_key(name),
                Data,
                "the archive has {name} twice; unpack the one you want"
            );
            let blob =
                unpacked.map_or_else(|| decode(entry, size, room), |archive| archive.part(start, size))?;
            members.insert(name.clone(), blob);
        }
    }
    Ok(members)
}

/// A path of over 100 bytes comes in an entry of its own, before the file's.
fn path_of_next<R: Read>(entry: &mut Entry<R>) -> io::Result<Option<Vec<u8>>> {
    if let Some(fields) = entry.pax_extensions()? {
        return Ok(fields
            .flatten()
            .find(|field| field.key_bytes() == b"path")
            .map(|it| it.value_bytes().into()));
    }
    let mut path = Vec::new();
    entry.read_to_end(&mut path)?;
    path.retain(|&byte| byte != 0);
    Ok(Some(path))
}

pub struct Npz {
    blob: Blob,
    zip: ZipArchive<Cursor<Bytes>>,
    /// The names of its arrays.
    pub keys: Vec<String>,
}

impl Npz {
    pub fn parse(blob: Blob) -> Result<Self> {
        let other = || explain(&blob.bytes, "this isn't a .npz file; download it again");
        let zip = ZipArchive::new(Cursor::new(blob.bytes.clone()))
            .map_err(|error| if blob.bytes.starts_with(b"PK") { damaged(error) } else { other() })?;
        let keys = zip.file_names().flatten().filter_map(|name| Some(name.strip_suffix(".npy")?.to_owned()));
        let keys: Vec<_> = keys.collect();
        if keys.is_empty() { Err(other()) } else { Ok(Self { blob, zip, keys }) }
    }

    pub fn array(&mut self, key: &str, room: &Room) -> Result<Array> {
        let member = self.zip.by_name(&format!("{key}.npy")).map_err(|error| match error {
            ZipError::Io(_) | ZipError::InvalidArchive(_) => damaged(error),
            _ => Error::data(format!(
                "{key} is packed in a way that isn't read ({error}); save it with numpy.savez"
            ))
            .caused_by(error),
        })?;
        let size = member.size();
        Array::parse(match member.data_start() {
            Some(start) if member.compression() == CompressionMethod::Stored => {
                checked(self.blob.part(start, size)?, member.crc32())?
            }
            _ => decode(member, size, room)?,
        })
    }
}

/// The library checks only the members that it reads, and a mapped one bypasses it.
fn checked(member: Blob, checksum: u32) -> Result<Blob> {
    let mut reader = CrcReader::new(member.scan());
    io::copy(&mut reader, &mut io::sink())?;
    if reader.crc().sum() == checksum {
        Ok(member)
    } else {
        Err(damaged("an array doesn't match its checksum"))
    }
}
