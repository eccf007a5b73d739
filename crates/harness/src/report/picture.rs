//! Images of answers.

/// An sRGB image, as [`occlude_mesh::write_png`] takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// What it shows, fit to be a file's name without the extension.
    pub name: String,
    /// Its width and height.
    pub size: [u32; 2],
    /// Its rows, from the top.
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub(crate) fn new(name: &str, width: u32, pixels: Vec<[u8; 3]>) -> Self {
        let name = name.replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "_");
        Self { name, size: [width, pixels.len() as u32 / width], pixels }
    }
}
