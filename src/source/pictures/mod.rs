//! PNG and JPEG pictures, from a folder or a Parquet file, to pixels.
//!
//! They are gone through twice, each time on all cores. Their headers give the size of the whole, so that too
//! much is refused at once, and then each picture is decoded straight into its place.

#[cfg(feature = "images")]
mod codec;
mod decoder;
mod reshape;
#[cfg(feature = "images")]
mod upright;

use std::path::PathBuf;

use bytes::Bytes;
pub use decoder::Decoder;

use super::Kind;
use crate::error::{Error, Result};
use crate::image::Stored;

/// Larger grey pictures are more likely photographs than digits.
const LARGEST_LIKELY_DIGIT: usize = 128;

/// Pictures that aren't decoded yet.
pub trait Album {
    fn len(&self) -> usize;
    fn pictures(&self) -> Box<dyn Iterator<Item = Result<Picture>> + '_>;
}

pub struct Picture {
    pub path: PathBuf,
    /// Its row and its bytes, if the file is a table of pictures.
    pub cell: Option<(usize, Bytes)>,
}

/// What a picture's header says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Measures {
    /// Once it is upright.
    size: [u32; 2],
    /// The most memory that decoding needs for each pixel.
    bytes_per_pixel: u8,
}

impl Measures {
    fn size(self) -> [usize; 2] {
        self.size.map(|side| side as usize)
    }
}

impl Picture {
    fn blame(&self, error: Error) -> Error {
        match self.cell {
            Some((row, _)) => error.with_path(&self.path.join(format!("row {row}"))),
            None => error.with_path(&self.path),
        }
    }
}

/// What the pictures look like, going by the first that is sound.
pub fn likely_kind(album: &dyn Album) -> Result<Kind> {
    let mut kinds = album.pictures().take(8).map(|picture| {
        let picture = picture?;
        let kind = || {
            if codec::measure(&picture)?.size().iter().any(|&side| side > LARGEST_LIKELY_DIGIT) {
                return Ok(Kind::Backgrounds);
            }
            let (bytes, form) = codec::decode(&picture, Kind::Backgrounds)?;
            Ok(if (Stored { bytes: &bytes, form }).is_grey() { Kind::Digits } else { Kind::Backgrounds })
        };
        kind().map_err(|error| picture.blame(error))
    });
    let first = kinds.next().unwrap_or(Ok(Kind::Backgrounds));
    first.or_else(|error| kinds.find(Result::is_ok).unwrap_or(Err(error)))
}

#[cfg(not(feature = "images"))]
mod codec {
    use super::{Kind, Measures, Picture, Result};
    use crate::image::Form;
    use crate::source::needs_feature;

    pub fn measure(_: &Picture) -> Result<Measures> {
        Err(needs_feature("PNG and JPEG", "images"))
    }

    pub fn decode(_: &Picture, _: Kind) -> Result<(Vec<u8>, Form)> {
        Err(needs_feature("PNG and JPEG", "images"))
    }
}
