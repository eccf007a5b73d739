//! Images of answers.

use crate::Error;

/// An RGB image.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// What it shows, fit to be a file's name without the extension.
    pub name: String,
    width: u32,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// An image of these pixels, row by row.
    pub fn new(name: &str, width: u32, pixels: Vec<[u8; 3]>) -> Self {
        let name = name.replace(|c: char| !c.is_alphanumeric() && !"-_×".contains(c), "_");
        Self { name, width, pixels }
    }

    /// The image as a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let mut file = vec![];
        let mut encoder =
            png::Encoder::new(&mut file, self.width, self.pixels.len() as u32 / self.width.max(1));
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(file)
    }
}
