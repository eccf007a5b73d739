//! The alpha channel of an image file.

use crate::error::Parsed;
use crate::linked::Image;
use crate::text::one_line;
use occlude_pack::assembly::Mask;
use png::{BitDepth, ColorType, Transformations};
use std::io::Cursor;

/// The most texels in a mask: 16,384 a side, where GPUs stop too.
const MAX_TEXELS: u64 = 1 << 28;

/// Of an image without alpha, only the header is read.
pub(crate) fn decode(bytes: Vec<u8>) -> Parsed<Mask> {
    let Image { bytes, mime_type } = Image::new(bytes)?;
    match mime_type {
        "image/jpeg" => Ok(Mask::plain()),
        "image/png" => of_png(&bytes),
        "image/webp" => of_webp(&bytes),
        other => Err(format!("it is {other}; save it as PNG")),
    }
}

fn of_png(bytes: &[u8]) -> Parsed<Mask> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    // This turns a palette's or a colour key's tRNS into a channel.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let mut reader = decoder.read_info().map_err(one_line)?;
    let (colour, depth) = reader.output_color_type();
    if !matches!(colour, ColorType::Rgba | ColorType::GrayscaleAlpha) {
        return Ok(Mask::plain());
    }
    let is_wide = depth == BitDepth::Sixteen;
    let (size, stride) = (reader.info().size().into(), colour.samples() << u8::from(is_wide));
    let mut pixels = pixels(size, stride)?;
    reader.next_frame(&mut pixels).map_err(one_line)?;
    let alpha = |pixel: &[u8]| match *pixel {
        [.., high, low] if is_wide => ((u32::from_be_bytes([0, 0, high, low]) + 128) / 257) as u8,
        _ => pixel[stride - 1],
    };
    Ok(Mask::new(size, pixels.chunks(stride).map(alpha).collect()))
}

fn of_webp(bytes: &[u8]) -> Parsed<Mask> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(one_line)?;
    if !decoder.has_alpha() {
        return Ok(Mask::plain());
    }
    let size = decoder.dimensions().into();
    let mut pixels = pixels(size, 4)?;
    decoder.read_image(&mut pixels).map_err(one_line)?;
    Ok(Mask::new(size, pixels.chunks(4).map(|rgba| rgba[3]).collect()))
}

/// Room for an image, whose header may claim any size.
fn pixels([width, height]: [u32; 2], stride: usize) -> Parsed<Vec<u8>> {
    match u64::from(width) * u64::from(height) {
        texels @ 1..=MAX_TEXELS => Ok(vec![0; texels as usize * stride]),
        _ => {
            Err(format!("it has {width} by {height} texels, and the limit is {MAX_TEXELS} in all"))
        }
    }
}
