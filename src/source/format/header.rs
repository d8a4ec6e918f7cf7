//! The headers of IDX and `.npy` files, which both describe one array.

use byteorder::{BigEndian, ByteOrder, LittleEndian};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::sniff::explain;
use crate::error::{Error, Result, ensure};

const NPY_MAGIC: &[u8] = b"\x93NUMPY";

/// No header that is read is longer than this.
pub const MAX_HEADER: usize = 4096;

/// An element type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Item {
    pub size: usize,
    pub signed: bool,
    pub big_endian: bool,
    pub is_float: bool,
}

pub struct Header {
    pub format: &'static str,
    pub item: Item,
    pub shape: Vec<u64>,
    /// Where the elements start.
    pub offset: usize,
}

impl Header {
    /// Whether `bytes` start as a header does.
    pub fn is_at(bytes: &[u8]) -> bool {
        bytes.starts_with(NPY_MAGIC) || matches!(bytes, [0, 0, 0x08 | 0x09 | 0x0b..=0x0e, 1..=4, ..])
    }

    /// The header of an array of integers.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let header = Self::parse_with_floats(bytes)?;
        if header.item.is_float {
            let order = if header.item.big_endian { '>' } else { '<' };
            return Err(not_integers(&format!("'{order}f{}'", header.item.size)));
        }
        Ok(header)
    }

    /// Takes a `.npy` array of floats too.
    pub fn parse_with_floats(bytes: &[u8]) -> Result<Self> {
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

fn not_integers(found: &str) -> Error {
    Error::data(format!(
        "the elements are {found}; save images as uint8 from 0 to 255, and labels as integers"
    ))
}

/// Two zero bytes, the element type, the rank, then each size. All is big-endian.
fn idx(bytes: &[u8]) -> Result<Header> {
    let (size, signed) = match bytes[2] {
        0x08 => (1, false),
        0x09 => (1, true),
        0x0b => (2, true),
        0x0c => (4, true),
        _ => return Err(not_integers("floats")),
    };
    let offset = 4 + 4 * usize::from(bytes[3]);
    let sizes = bytes.get(4..offset).ok_or_else(cut_short)?;
    let shape = sizes.chunks_exact(4).map(|size| BigEndian::read_u32(size).into()).collect();
    Ok(Header {
        format: "IDX",
        item: Item { size, signed, big_endian: true, is_float: false },
        shape,
        offset,
    })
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

    let header = NpyHeader::from_reader(bytes)
        .map_err(|_| Error::data("the .npy header is damaged; write the file again with numpy.save"))?;
    let item = match header.dtype() {
        DType::Plain(kind)
            if matches!(kind.type_char(), TypeChar::Int | TypeChar::Uint | TypeChar::Float) =>
        {
            Item {
                size: kind.size_field() as usize,
                signed: kind.type_char() == TypeChar::Int,
                big_endian: kind.endianness() == Endianness::Big,
                is_float: kind.type_char() == TypeChar::Float,
            }
        }
        other => return Err(not_integers(&other.descr())),
    };
    ensure!(
        header.order() == Order::C || header.shape().len() < 2,
        Data,
        "the array is in Fortran order; save numpy.ascontiguousarray of it"
    );
    Ok(Header { format: "NumPy", item, shape: header.shape().to_vec(), offset })
}
