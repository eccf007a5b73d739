//! Writes a model as a self-contained `.glb`, with baked occlusion in it.

mod colours;
mod convert;
mod file;
mod materials;
mod nodes;
mod prune;
mod rewrite;
mod textures;

use crate::GreyImage;
use serde_json::Value;

pub(crate) use convert::convert;
pub(crate) use rewrite::rewrite;

/// A baked result.
pub(crate) enum Occlusion<'a> {
    /// From 0 to 1, for each corner of each triangle.
    Colours(&'a [[f32; 3]]),
    Textures(Textures<'a>),
}

pub(crate) struct Textures<'a> {
    pub uv_set: u32,
    pub images: &'a [GreyImage],
    pub image_of_part: &'a [Option<usize>],
    /// As in [`crate::details::Uvs`].
    pub transform_of_part: &'a [Option<&'a Value>],
}
