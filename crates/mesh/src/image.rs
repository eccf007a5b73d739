//! PNG images.

use crate::{Error, write_whole};
use std::path::Path;

/// Writes rows of sRGB pixels, from the top, as a PNG file, whole or not at all.
pub fn write_png(
    path: impl AsRef<Path>,
    [width, height]: [u32; 2],
    pixels: &[[u8; 3]],
) -> Result<(), Error> {
    write_whole(path, |out| {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.as_flattened())?;
        Ok(writer.finish()?)
    })
}
