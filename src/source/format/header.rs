//! The headers of IDX and `.npy` files, which both describe one array.

use byteorder::{BigEndian, ByteOrder, LittleEndian};
use npyz::{NpyHeader, Order};

use super::numbers::{Item, Number};
use super::sniff::explain;
use crate::error::{Error, Result, ensure};

const NPY_MAGIC: &[u8] = b"\x93NUMPY";

/// No header that is read is longer than this.
pub const MAX_HEADER: usize = 4096;

pub struct Header {
    pub is_idx: bool,
    pub item: Item,
    pub shape: Vec<u64>,
    /// Whether the first axis changes fastest.
    pub is_fortran: bool,
    /// Where the elements start.
    pub offset: usize,
}

impl Header {
    /// Whether `bytes` start as a header does.
    pub fn is_at(bytes: &[u8]) -> bool {
        bytes.starts_with(NPY_MAGIC) || matches!(bytes, [0, 0, 0x08 | 0x09 | 0x0b..=0x0e, 1..=4, ..])
    }

    /// A header for elements that come without one, as from a pickle or a table.
    pub fn plain(item: Item, shape: Vec<u64>) -> Self {
        Self { is_idx: false, item, shape, is_fortran: false, offset: 0 }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if !Self::is_at(bytes) {
            let start = bytes[..bytes.len().min(4)].escape_ascii();
            return Err(explain(
                bytes,
                format_args!(
                    "expected an IDX or .npy file, but this begins with \"{start}\"; name one of those"
                ),
            ));
        }
        if bytes.starts_with(NPY_MAGIC) { npy(bytes) } else { idx(bytes) }
    }

    /// The length of the whole file, or `u64::MAX` if that overflows.
    pub fn file_len(&self) -> u64 {
        let data = self.shape.iter().fold(self.item.size as u64, |total, &size| total.saturating_mul(size));
        data.saturating_add(self.offset as u64)
    }
}

fn cut_short() -> Error {
    Error::data("the file is cut short within its header; download or write it again")
}

/// Two zero bytes, the element type, the rank, then each size. All is big-endian.
fn idx(bytes: &[u8]) -> Result<Header> {
    let (number, size) = match bytes[2] {
        0x08 => (Number::Unsigned, 1),
        0x09 => (Number::Signed, 1),
        0x0b => (Number::Signed, 2),
        0x0c => (Number::Signed, 4),
        0x0d => (Number::Float, 4),
        _ => (Number::Float, 8),
    };
    let offset = 4 + 4 * usize::from(bytes[3]);
    let sizes = bytes.get(4..offset).ok_or_else(cut_short)?;
    let shape = sizes.chunks_exact(4).map(|size| BigEndian::read_u32(size).into()).collect();
    Ok(Header { is_idx: true, offset, ..Header::plain(Item { number, size, big_endian: size > 1 }, shape) })
}

fn npy(bytes: &[u8]) -> Result<Header> {
    let length_bytes = if bytes.get(6) == Some(&1) { 2 } else { 4 };
    let length = LittleEndian::read_uint(bytes.get(8..8 + length_bytes).ok_or_else(cut_short)?, length_bytes);
    // `npyz` trusts a header: it allocates the stated length, backtracks over nested brackets, and
    // multiplies the sizes unchecked. Nineteen digits can't overflow.
    let too_much = "the .npy header is too long, nested or large for a plain array; save one with numpy.save";
    ensure!(length < MAX_HEADER as u64 - 12, Data, "{too_much}");
    let offset = 8 + length_bytes + length as usize;
    let text = bytes.get(8 + length_bytes..offset).ok_or_else(cut_short)?;
    let count = |set: &[u8]| text.iter().filter(|byte| set.contains(byte)).count();
    ensure!(count(b"([{") <= 2 && count(b"0123456789") <= 19 && count(b"xX") == 0, Data, "{too_much}");

    let header = NpyHeader::from_reader(bytes).map_err(|error| {
        Error::data("the .npy header is damaged; write the file again with numpy.save").caused_by(error)
    })?;
    let (item, shape) =
        (Item::from_code(header.dtype().descr().trim_matches('\''))?, header.shape().to_vec());
    Ok(Header { is_fortran: header.order() == Order::Fortran, offset, ..Header::plain(item, shape) })
}
