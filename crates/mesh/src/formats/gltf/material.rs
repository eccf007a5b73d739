//! What a glTF material says about alpha.

use super::container::restore_integers;
use super::document::item;
use crate::error::Parsed;
use crate::text::{one_line, quote};
use glam::{DAffine2, DVec2};
use gltf::json::texture::{CLAMP_TO_EDGE, MIRRORED_REPEAT};
use occlude_pack::Wrap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) const TRANSFORM: &str = "KHR_texture_transform";

/// The alpha of a material that is not opaque.
pub(super) struct Alpha {
    /// The least product of the texture's alpha and the vertices' that blocks.
    pub cutoff: f32,
    pub texture: Option<TextureUse>,
}

pub(super) struct TextureUse {
    pub index: usize,
    pub uv_set: u32,
    pub transform: DAffine2,
}

/// The base colour, or the diffuse colour of the specular-glossiness model.
#[derive(Default, Deserialize)]
struct Colour {
    #[serde(rename = "baseColorFactor", alias = "diffuseFactor")]
    factor: Option<[f64; 4]>,
    #[serde(rename = "baseColorTexture", alias = "diffuseTexture")]
    texture: Option<TextureInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureInfo {
    index: usize,
    #[serde(default)]
    tex_coord: u32,
    #[serde(default)]
    extensions: Value,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct TextureTransform {
    offset: [f64; 2],
    rotation: f64,
    scale: Option<[f64; 2]>,
    tex_coord: Option<u32>,
}

impl Alpha {
    /// `None` for a material that blocks whatever its alpha is.
    pub fn of(material: &Value) -> Parsed<Option<Self>> {
        let cutoff = match material["alphaMode"].as_str() {
            Some("MASK") => parse::<Option<f64>>(&material["alphaCutoff"])?.unwrap_or(0.5),
            Some("BLEND") => 0.5,
            _ => 0.0,
        };
        if cutoff <= 0.0 {
            return Ok(None);
        }
        // Where both are given, the extension is the material and the other its fallback.
        let glossy = material["extensions"].get("KHR_materials_pbrSpecularGlossiness");
        let colour: Option<Colour> = parse(glossy.unwrap_or(&material["pbrMetallicRoughness"]))?;
        let Colour { factor, texture } = colour.unwrap_or_default();
        let cutoff = (cutoff / factor.map_or(1.0, |factor| factor[3].max(0.0)).abs()) as f32;
        // No texel can make up for a factor under the cutoff.
        let texture = texture.filter(|_| cutoff <= 1.0).map(TextureInfo::resolve).transpose()?;
        Ok(Some(Self { cutoff, texture }))
    }
}

impl TextureInfo {
    fn resolve(self) -> Parsed<TextureUse> {
        let given: Option<TextureTransform> = parse(&self.extensions[TRANSFORM])?;
        let TextureTransform { offset, rotation, scale, tex_coord } = given.unwrap_or_default();
        let scale = scale.map_or(DVec2::ONE, DVec2::from);
        // The rotation is anticlockwise in an image, where v runs down.
        let transform = DAffine2::from_scale_angle_translation(scale, -rotation, offset.into());
        Ok(TextureUse { index: self.index, uv_set: tex_coord.unwrap_or(self.tex_coord), transform })
    }
}

/// Reads a material's reference to a texture.
pub(super) fn texture_use(reference: &Value) -> Parsed<TextureUse> {
    parse::<TextureInfo>(reference)?.resolve()
}

/// A texture's image. The plain one comes first, and then those of extensions.
pub(super) fn image_of(texture: &Value) -> Parsed<usize> {
    let extensions = &texture["extensions"];
    let others = extensions.as_object().into_iter().flat_map(|all| all.values());
    let mut holders = [texture, &extensions["EXT_texture_webp"]].into_iter().chain(others);
    parse(holders.find_map(|holder| holder.get("source")).ok_or("it has no image")?)
}

pub(super) fn wrap_of(texture: &Value, samplers: &Value) -> Parsed<[Wrap; 2]> {
    let Some(sampler) = parse(&texture["sampler"])? else { return Ok([Wrap::Repeat; 2]) };
    let sampler = entry(samplers, sampler, "sampler")?;
    Ok(["wrapS", "wrapT"].map(|side| match sampler[side].as_f64().map(|mode| mode as u32) {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }))
}

/// Follows a reference into a list that was left as JSON.
pub(super) fn entry<'a>(list: &'a Value, index: usize, what: &str) -> Parsed<&'a Value> {
    item(list.as_array().map_or(&[], Vec::as_slice), index, what)
}

/// How a message names an entry: by its file or its name, or else by its number.
pub(super) fn label(entry: &Value, index: usize) -> String {
    let file = entry["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
    let name = file.or(entry["name"].as_str()).filter(|name| !name.is_empty());
    name.map_or_else(|| index.to_string(), quote)
}

pub(super) fn parse<T: DeserializeOwned>(value: &Value) -> Parsed<T> {
    let mut value = value.clone();
    restore_integers(&mut value);
    T::deserialize(value).map_err(one_line)
}
