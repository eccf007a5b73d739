//! PNG images.

use crate::{Error, write_whole};
use png::ColorType;
use std::io::{self, Write};
use std::path::Path;

/// Writes rows of sRGB pixels, from the top, as a PNG file, whole or not at all.
pub fn write_png(path: impl AsRef<Path>, size: [u32; 2], pixels: &[[u8; 3]]) -> Result<(), Error> {
    write_whole(path, |out| encode(out, size, ColorType::Rgb, pixels.as_flattened()))
}

/// An image of one channel, such as baked ambient occlusion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GreyImage {
    /// The width and the height.
    pub size: [u32; 2],
    /// Linear values, in rows from the top.
    pub pixels: Vec<u8>,
}

impl GreyImage {
    /// Writes a greyscale PNG file, whole or not at all.
    pub fn write_png(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_whole(path, |out| self.encode(out))
    }

    pub(crate) fn encode(&self, out: &mut dyn Write) -> io::Result<()> {
        encode(out, self.size, ColorType::Grayscale, &self.pixels)
    }
}

fn encode(out: &mut dyn Write, size: [u32; 2], colour: ColorType, bytes: &[u8]) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, size[0], size[1]);
    encoder.set_color(colour);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    Ok(writer.finish()?)
}
