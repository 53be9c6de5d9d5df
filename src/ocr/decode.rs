//! Opens a picture, once its header has shown that it is not too large.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbaImage,
};

use crate::extract::MAX_PIXELS;

const DAMAGED: &str = "a picture that cannot be opened";
/// The smallest QR code has so many modules on a side.
const SMALLEST_CODE: u32 = 21;
/// No letter is lower.
const LOWEST_LETTER: u32 = 6;

fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_PIXELS as u64 * 4);
    limits
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.limits(limits());
    let decoder = reader.into_decoder().context(DAMAGED)?;
    let (width, height) = decoder.dimensions();
    let is_small = u64::from(width) * u64::from(height) <= MAX_PIXELS as u64
        && decoder.total_bytes() <= MAX_PIXELS as u64 * 4;
    ensure!(is_small, "a picture that would unpack too large: {width} by {height} pixels");
    Ok(decoder)
}

pub fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    Ok(decoder(bytes)?.dimensions())
}

/// A tracking pixel, a rule or a bullet, which has room for neither a word nor a code.
pub fn is_speck((width, height): (u32, u32)) -> bool {
    width.min(height) < LOWEST_LETTER || width.max(height) < SMALLEST_CODE
}

/// It has room for a code, but for no sentence.
pub fn is_icon(picture: &RgbaImage) -> bool {
    picture.width().max(picture.height()) <= 64
}

/// Upright, by its EXIF.
pub fn open(bytes: &[u8]) -> Result<RgbaImage> {
    let mut decoder = decoder(bytes)?;
    let orientation = decoder.orientation();
    let mut picture = DynamicImage::from_decoder(decoder).context(DAMAGED)?;
    orientation.into_iter().for_each(|orientation| picture.apply_orientation(orientation));
    Ok(picture.into_rgba8())
}

/// Whether it is an animation, or a TIFF of several pages.
pub fn has_more_frames(bytes: &[u8]) -> bool {
    let file = Cursor::new(bytes);
    match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => PngDecoder::new(file).and_then(|it| it.is_apng()).unwrap_or(true),
        Ok(ImageFormat::WebP) => WebPDecoder::new(file).map_or(true, |it| it.has_animation()),
        Ok(ImageFormat::Gif) => GifDecoder::new(file)
            .and_then(|mut gif| {
                gif.set_limits(limits()).map(|()| gif.into_frames().nth(1).is_some())
            })
            .unwrap_or(true),
        Ok(ImageFormat::Tiff) => next_page(bytes) != Some(0),
        _ => false,
    }
}

/// Where the second directory of a TIFF is.
fn next_page(tiff: &[u8]) -> Option<usize> {
    let number = |at: usize, length: usize| {
        let (bytes, add) = (tiff.get(at..at + length)?.iter(), |sum: usize, byte: &u8| {
            sum << 8 | usize::from(*byte)
        });
        Some(if tiff.starts_with(b"MM") { bytes.fold(0, add) } else { bytes.rev().fold(0, add) })
    };
    let first = number(4, 4)?;
    number(first + 2 + 12 * number(first, 2)?, 4)
}
