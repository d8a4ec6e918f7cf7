//! One PNG or JPEG, told by its content, to upright grey or RGB bytes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor, Seek};

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::{ZByteReaderTrait, ZCursor};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::upright::Orientation;
use super::{Measures, Picture};
use crate::error::{Error, Result, ensure};
use crate::image::{Form, Storage};
use crate::source::Kind;
use crate::source::format::{explain, metadata};

/// More than any camera takes. Such a picture needs from 1 to 3 GB to decode.
const MAX_PIXELS: u64 = 1 << 28;

pub fn measure(picture: &Picture) -> Result<Measures> {
    if let Some((_, bytes)) = &picture.cell {
        return measure_from(Cursor::new(bytes));
    }
    // Opening a pipe would wait for a writer.
    ensure!(metadata(&picture.path)?.is_file(), Data, "this isn't a regular file; move it away");
    measure_from(BufReader::new(File::open(&picture.path)?))
}

fn measure_from(mut reader: impl BufRead + Seek) -> Result<Measures> {
    let (size, orientation, bytes_per_pixel) = if is_png(reader.fill_buf()?)? {
        let png = png_header(reader)?;
        (
            [png.info().height, png.info().width],
            png_orientation(png.info()),
            png.output_color_type().0.samples() as u8,
        )
    } else {
        let (jpeg, info) = jpeg_header(reader)?;
        // A progressive one keeps 16-bit coefficients for the whole picture, mostly with halved colour.
        let bytes_per_pixel = if info.sof.is_progressive() { 7 } else { 3 };
        ([info.height, info.width].map(u32::from), jpeg_orientation(&jpeg), bytes_per_pixel)
    };
    let turning = if orientation == Orientation::AS_STORED { 0 } else { 3 };
    Ok(Measures { size: orientation.size(size), bytes_per_pixel: bytes_per_pixel + turning })
}

pub fn decode(picture: &Picture, kind: Kind) -> Result<(Vec<u8>, Form)> {
    let bytes = match &picture.cell {
        Some((_, bytes)) => bytes.clone(),
        None => fs::read(&picture.path)?.into(),
    };
    if is_png(&bytes)? { decode_png(&bytes, kind) } else { decode_jpeg(&bytes) }
}

/// `false` means a JPEG. The content decides, since files often have the wrong ending.
fn is_png(start: &[u8]) -> Result<bool> {
    match start {
        [0x89, b'P', b'N', b'G', ..] => Ok(true),
        [0xff, 0xd8, ..] => Ok(false),
        _ => Err(explain(start, "this is no PNG or JPEG; replace it, or move it away")),
    }
}

fn damaged(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    let reason = error.to_string();
    let message =
        format!("this picture is cut short or damaged ({}); replace it, or move it away", reason.trim());
    Error::data(message).caused_by(error)
}

fn check_size([height, width]: [u32; 2]) -> Result<()> {
    ensure!(
        (1..=MAX_PIXELS).contains(&(u64::from(height) * u64::from(width))),
        Data,
        "this picture is {height}x{width}, and the limit is from 1 to {MAX_PIXELS} pixels, for `mnist-overlay pack` \
         too; shrink it, or move it away"
    );
    Ok(())
}

fn form([height, width]: [u32; 2], is_grey: bool) -> Form {
    let storage = if is_grey { Storage::Grey } else { Storage::Interleaved };
    Form { height: height as usize, width: width as usize, storage }
}

fn png_header<R: BufRead + Seek>(reader: R) -> Result<png::Reader<R>> {
    let mut decoder = png::Decoder::new(reader);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let info = decoder.read_header_info().map_err(damaged)?;
    check_size([info.height, info.width])?;
    decoder.read_info().map_err(damaged)
}

fn png_orientation(info: &png::Info) -> Orientation {
    Orientation::from_exif(info.exif_metadata.as_deref())
}

fn decode_png(bytes: &[u8], kind: Kind) -> Result<(Vec<u8>, Form)> {
    let mut png = png_header(Cursor::new(bytes))?;
    let (channels, orientation) = (png.output_color_type().0.samples(), png_orientation(png.info()));
    let form = form([png.info().height, png.info().width], channels <= 2);
    let mut pixels = vec![0; channels * form.height * form.width];
    png.next_frame(&mut pixels).map_err(damaged)?;
    if channels > form.channels() {
        remove_alpha(&mut pixels, form.channels(), kind);
    }
    Ok(orientation.apply(pixels, form))
}

/// A background just loses it, as in Pillow. A digit may be drawn in nothing but alpha, so it is laid on
/// paper: white under dark ink, and else black.
fn remove_alpha(pixels: &mut Vec<u8>, colours: usize, kind: Kind) {
    let is_light = |pixel: &[u8]| pixel[colours] > 0 && pixel[..colours].iter().any(|&value| value > 127);
    let paper = if pixels.chunks_exact(colours + 1).any(is_light) { 0 } else { 255 };
    let len = pixels.len() / (colours + 1);
    for at in 0..len {
        let from = at * (colours + 1);
        let alpha = if kind == Kind::Digits { u32::from(pixels[from + colours]) } else { 255 };
        for colour in 0..colours {
            let mixed = u32::from(pixels[from + colour]) * alpha + paper * (255 - alpha);
            pixels[at * colours + colour] = ((mixed + 127) / 255) as u8;
        }
    }
    pixels.truncate(len * colours);
}

/// Stray bytes between headers are common, and do no harm.
fn jpeg_header<R: ZByteReaderTrait>(reader: R) -> Result<(JpegDecoder<R>, zune_jpeg::ImageInfo)> {
    let options = DecoderOptions::default().set_strict_mode(false);
    let mut jpeg =
        JpegDecoder::new_with_options(reader, options.set_max_width(usize::MAX).set_max_height(usize::MAX));
    jpeg.decode_headers().map_err(damaged)?;
    let info = jpeg.info().expect("the headers are decoded");
    check_size([info.height, info.width].map(u32::from))?;
    Ok((jpeg, info))
}

fn jpeg_orientation<R: ZByteReaderTrait>(jpeg: &JpegDecoder<R>) -> Orientation {
    Orientation::from_exif(jpeg.exif().map(Vec::as_slice))
}

fn decode_jpeg(bytes: &[u8]) -> Result<(Vec<u8>, Form)> {
    let (mut jpeg, info) = jpeg_header(ZCursor::new(bytes))?;
    let (form, orientation) =
        (form([info.height, info.width].map(u32::from), info.components == 1), jpeg_orientation(&jpeg));
    let colours = if info.components == 1 { ColorSpace::Luma } else { ColorSpace::RGB };
    // Unless it is strict, the library fills in whatever is missing or damaged.
    jpeg.set_options(jpeg.options().set_strict_mode(true).jpeg_set_out_colorspace(colours));
    let mut pixels = vec![0; form.stored_bytes()];
    jpeg.decode_into(&mut pixels).map_err(damaged)?;
    Ok(orientation.apply(pixels, form))
}
