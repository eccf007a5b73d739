//! The cut-outs of a glTF scene's triangles, from their materials, UVs and vertex colours.

use super::material::{Alpha, TextureUse, entry, image_of, label, parse, wrap_of};
use super::scene::{Draw, Scene};
use crate::error::Parsed;
use crate::{alpha, linked};
use foldhash::HashMap;
use gltf::json::mesh::{Primitive, Semantic};
use occlude_pack::Cutout;
use occlude_pack::assembly::{Assembly, Mask, Opacity};
use std::collections::hash_map::Entry;

impl Scene<'_> {
    /// Adds the cut-outs to what [`Scene::assembly`] gave.
    pub fn cut_shapes(&self, assembly: &mut Assembly) -> Parsed<()> {
        self.cut(assembly, |visit| self.for_each_shape(visit).map(drop))
    }

    /// The same for an assembly whose one shape is the whole scene.
    pub fn cut_whole(&self, assembly: &mut Assembly) -> Parsed<()> {
        self.cut(assembly, |visit| self.for_each_draw(|draw| visit(0, draw)))
    }

    fn cut(
        &self,
        assembly: &mut Assembly,
        walk: impl FnOnce(&mut dyn FnMut(usize, &Draw) -> Parsed<()>) -> Parsed<()>,
    ) -> Parsed<()> {
        let mut materials = self.document.materials.as_array().into_iter().flatten();
        if materials.all(|material| matches!(Alpha::of(material), Ok(None))) {
            return Ok(());
        }
        let Assembly { shapes, masks, .. } = assembly;
        let mut reader =
            Reader { scene: self, masks, known: <_>::default(), images: <_>::default() };
        let mut passed = vec![0; shapes.len()];
        walk(&mut |index, draw| {
            let shape = &mut shapes[index];
            for primitive in draw.primitives {
                let triangles = self.triangles(draw, primitive)?;
                let first = passed[index];
                passed[index] += triangles.len();
                for (at, cutout) in (first..).zip(reader.cutouts(draw, primitive, &triangles)?) {
                    shape.cutouts.resize(shape.indices.len(), Cutout::OPAQUE);
                    shape.cutouts[at] = cutout;
                }
            }
            Ok(())
        })
    }
}

struct Reader<'a> {
    scene: &'a Scene<'a>,
    masks: &'a mut Vec<Mask>,
    /// Each material's mask, and each image's alpha.
    known: HashMap<usize, u32>,
    images: HashMap<usize, Mask>,
}

impl Reader<'_> {
    /// One for each of a primitive's triangles, or none if all are opaque.
    fn cutouts(
        &mut self,
        draw: &Draw,
        primitive: &Primitive,
        triangles: &[[u32; 3]],
    ) -> Parsed<Vec<Cutout>> {
        let Some(index) = primitive.material.filter(|_| !triangles.is_empty()) else {
            return Ok(Vec::new());
        };
        let (index, material) = (index.value(), &self.scene.document.materials[index.value()]);
        let mut read = || {
            let Some(alpha) = Alpha::of(material)? else { return Ok(Vec::new()) };
            let mask = self.mask_of(index, &alpha)?;
            let texels = &self.masks[mask as usize];
            let alphas = self.vertex_alphas(draw)?;
            if alphas.iter().all(|&alpha| texels.opacity([alpha; 3]) == Opacity::Opaque) {
                return Ok(Vec::new());
            }
            let uvs = match alpha.texture.filter(|_| !texels.is_uniform()) {
                Some(texture) => self.uvs(draw, &texture)?,
                None => vec![[0.0; 2]; draw.vertices],
            };
            let cutout = |&triangle| {
                let corners = draw.wind(triangle).map(|vertex: u32| vertex as usize);
                let (uvs, alphas) = (corners.map(|at| uvs[at]), corners.map(|at| alphas[at]));
                Cutout { mask: Some(mask), uvs, alphas }
            };
            Ok(triangles.iter().map(cutout).collect())
        };
        read().map_err(|why: String| format!("material {}: {why}", label(material, index)))
    }

    fn mask_of(&mut self, material: usize, alpha: &Alpha) -> Parsed<u32> {
        if !self.known.contains_key(&material) {
            let texture = alpha.texture.as_ref().map(|texture| self.texture(texture.index));
            let mut mask = texture.transpose()?.unwrap_or_else(Mask::plain);
            mask.cutoff = alpha.cutoff;
            self.known.insert(material, self.masks.len() as u32);
            self.masks.push(mask);
        }
        Ok(self.known[&material])
    }

    fn texture(&mut self, index: usize) -> Parsed<Mask> {
        let Scene { document, accessors, .. } = self.scene;
        let texture = entry(&document.textures, index, "texture")?;
        let failed = |name: String| move |why| format!("cannot read texture {name}: {why}");
        let source = image_of(texture).map_err(failed(label(texture, index)))?;
        let image = entry(&document.images, source, "image")?;
        let bytes = || match image["uri"].as_str() {
            Some(uri) => linked::load_uri(accessors.folder, uri),
            None => {
                accessors.view(parse::<Option<_>>(&image["bufferView"])?.ok_or("it has no data")?)
            }
        };
        let mut mask = match self.images.entry(source) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let mask = bytes().and_then(alpha::decode).map_err(failed(label(image, index)))?;
                new.insert(mask).clone()
            }
        };
        mask.wrap = wrap_of(texture, &document.samplers)?;
        Ok(mask)
    }

    fn vertex_alphas(&self, draw: &Draw) -> Parsed<Vec<u8>> {
        let colours = draw.attribute(Semantic::Colors(0));
        let colours = colours.map(|it| self.scene.accessors.read_flat(it, draw.vertices, true));
        Ok(match colours.transpose()? {
            Some((4, all)) => all.chunks(4).map(|rgba| (255.0 * rgba[3]).round() as u8).collect(),
            _ => vec![u8::MAX; draw.vertices],
        })
    }

    fn uvs(&self, draw: &Draw, texture: &TextureUse) -> Parsed<Vec<[f32; 2]>> {
        let TextureUse { index, uv_set, transform } = *texture;
        let accessor = draw.attribute(Semantic::TexCoords(uv_set)).ok_or_else(|| {
            format!("texture {index} needs TEXCOORD_{uv_set}, which mesh {} lacks", draw.mesh)
        })?;
        let uvs = self.scene.accessors.read_or(Some(accessor), draw.vertices, [0.0; 2])?;
        let place = |uv: [f64; 2]| transform.transform_point2(uv.into()).as_vec2();
        // Exporters leave NaN at the corners of faces without area.
        let finite = |uv: glam::Vec2| if uv.is_finite() { uv.into() } else { [0.0; 2] };
        Ok(uvs.into_iter().map(place).map(finite).collect())
    }
}
