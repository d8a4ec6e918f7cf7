//! Turns a picture as its EXIF tag says.

use byteorder::{BigEndian, ByteOrder, LittleEndian};

use crate::image::Form;

const ORIENTATION_TAG: u16 = 0x112;

/// EXIF's number for it, from 1, which is as stored, to 8.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Orientation(u16);

impl Orientation {
    pub const AS_STORED: Self = Self(1);

    /// A tag that is missing or damaged leaves the picture as it is, as viewers do.
    pub fn from_exif(exif: Option<&[u8]>) -> Self {
        let number = exif.and_then(|exif| match exif.strip_prefix(b"Exif\0\0").unwrap_or(exif) {
            tiff @ [b'I', b'I', ..] => tag::<LittleEndian>(tiff),
            tiff => tag::<BigEndian>(tiff),
        });
        number.filter(|number| (1..=8).contains(number)).map_or(Self::AS_STORED, Self)
    }

    pub fn size<T>(self, [height, width]: [T; 2]) -> [T; 2] {
        if self.0 >= 5 { [width, height] } else { [height, width] }
    }

    pub fn apply(self, bytes: Vec<u8>, form: Form) -> (Vec<u8>, Form) {
        let [height, width] = self.size(form.size());
        let turned = match form.channels() {
            _ if self == Self::AS_STORED => bytes,
            1 => self.turn::<1>(&bytes, form),
            _ => self.turn::<3>(&bytes, form),
        };
        (turned, Form { height, width, ..form })
    }

    fn turn<const CHANNELS: usize>(self, bytes: &[u8], stored: Form) -> Vec<u8> {
        let ([height, width], pixels) = (self.size(stored.size()), bytes.as_chunks::<CHANNELS>().0);
        let (flips_rows, flips_columns) = (matches!(self.0, 3 | 4 | 6 | 7), matches!(self.0, 2 | 3 | 7 | 8));
        let mut turned = Vec::with_capacity(pixels.len());
        for row in 0..height {
            turned.extend((0..width).map(|column| {
                let [y, x] = self.size([row, column]);
                let y = if flips_rows { stored.height - 1 - y } else { y };
                pixels[y * stored.width + if flips_columns { stored.width - 1 - x } else { x }]
            }));
        }
        turned.into_flattened()
    }
}

/// EXIF is a TIFF file. That points to a directory, which is a count and then entries of 12 bytes: the tag, its
/// type, a count and the value.
fn tag<Order: ByteOrder>(tiff: &[u8]) -> Option<u16> {
    let (count, entries) = tiff.get(Order::read_u32(tiff.get(4..8)?) as usize..)?.split_at_checked(2)?;
    let mut entries = entries.chunks_exact(12).take(Order::read_u16(count).into());
    let entry = entries.find(|entry| Order::read_u16(entry) == ORIENTATION_TAG)?;
    let is_long = Order::read_u16(&entry[2..]) == 4;
    Some(if is_long { Order::read_u32(&entry[8..]) as u16 } else { Order::read_u16(&entry[8..]) })
}
