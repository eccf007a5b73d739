//! A mesh together with the file that it came from.

use crate::details::{Details, Uvs};
use crate::error::Parsed;
use crate::formats::mtl::Library;
use crate::formats::{self, gltf};
use crate::glb::{self, Occlusion};
use crate::polygons::Polygons;
use crate::{Error, GreyImage, Mesh, Transparency, write_whole};
use occlude_pack::assembly::{Assembly, Shape};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A mesh with its parts, UVs and normals, which can be written back with a baked result.
///
/// [`Mesh::read`] is faster where the shape is enough.
///
/// ```no_run
/// let model = occlude_mesh::Model::read("model.gltf")?;
/// let half_open = vec![[0.5; 3]; model.mesh().triangles.len()];
/// model.write_glb("baked.glb", &half_open)?;
/// # Ok::<(), occlude_mesh::Error>(())
/// ```
pub struct Model {
    path: PathBuf,
    mesh: Mesh,
    materials: Vec<Material>,
    pub(crate) details: Details,
    source: Source,
}

enum Source {
    Gltf(gltf::Source),
    /// Only OBJ has anything in its library.
    Other(Library),
}

/// A run of triangles that belong together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Part {
    /// Their numbers in the mesh.
    pub triangles: Range<usize>,
    /// The name of the OBJ object or else its group, of the glTF node or else its mesh, or of the
    /// STL solid. It may be empty.
    pub name: String,
    /// The glTF node.
    pub node: Option<usize>,
    /// The glTF mesh.
    pub mesh: Option<usize>,
    /// The primitive in that mesh. Parts with the same mesh and primitive have the same UVs.
    pub primitive: Option<usize>,
    /// An index into [`Model::materials`].
    pub material: Option<usize>,
}

/// A material of a glTF or OBJ file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Material {
    /// Its name, which may be empty.
    pub name: String,
}

impl Model {
    /// Reads a mesh file, in the format that its extension names.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(Error::reading(path))?;
        Self::parse(path, bytes).map_err(Error::invalid(path))
    }

    fn parse(path: &Path, bytes: Vec<u8>) -> Parsed<Self> {
        let (mesh, mut details) = formats::parse(path, &bytes, Polygons::with_details())?;
        let folder = formats::folder(path);
        let (names, source) = if formats::is_gltf(path) {
            let source = gltf::Source::new(bytes, folder)?;
            details.parts.iter_mut().for_each(|part| part.name = source.name_of(part).into());
            let materials = source.list("materials").iter();
            let names = materials.map(|m| m["name"].as_str().unwrap_or_default().into()).collect();
            (names, Source::Gltf(source))
        } else {
            let library = Library::read(folder, &details.obj.libraries);
            (details.obj.materials.clone(), Source::Other(library))
        };
        let materials: Vec<_> = names.into_iter().map(|name| Material { name }).collect();
        for part in &mut details.parts {
            part.material = part.material.filter(|&material| material < materials.len());
        }
        Ok(Self { path: path.into(), mesh, materials, details, source })
    }

    /// Just what [`Mesh::read`] gives.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The same as one shape with its cut-outs, to be packed or baked.
    pub fn assembly(&self, transparency: Transparency) -> Result<Assembly<'_>, Error> {
        let mut assembly = Shape::new(&self.mesh.positions, &self.mesh.triangles).into();
        if let (Source::Gltf(source), Transparency::Cutouts) = (&self.source, transparency) {
            let cut = source.with_scene(|scene| Ok(scene.cut_whole(&mut assembly)));
            self.checked(cut)?.map_err(Error::alpha(&self.path))?;
        }
        Ok(assembly)
    }

    /// The parts, in order. They cover all triangles, and none is empty.
    pub fn parts(&self) -> &[Part] {
        &self.details.parts
    }

    /// What [`Part::material`] refers to.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The model's own file and those that it names: buffers, material libraries and textures.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.path.clone()];
        match &self.source {
            Source::Gltf(source) => files.extend(source.files()),
            Source::Other(library) => files.extend_from_slice(&library.files),
        }
        files
    }

    /// The textures and material libraries that a `.glb` will lack, each with the reason.
    pub fn missing_files(&self) -> Vec<String> {
        let mut missing: Vec<_> = match &self.source {
            Source::Gltf(source) => source.linked_images().filter_map(|(_, i)| i.err()).collect(),
            Source::Other(library) => library.missing_files(),
        };
        missing.sort();
        missing.dedup();
        missing
    }

    /// The UVs at each triangle's corners, if it has any in that set. OBJ has only set 0.
    ///
    /// For every format, (0, 0) is an image's top left corner and v runs down. Quantized UVs are
    /// restored.
    pub fn uvs(&self, set: u32) -> Result<Vec<Option<[[f32; 2]; 3]>>, Error> {
        Ok(self.uv_set(set)?.at_corners)
    }

    fn uv_set(&self, set: u32) -> Result<Uvs<'_>, Error> {
        match &self.source {
            Source::Gltf(source) => self.checked(source.uvs(set, self.parts())),
            Source::Other(_) => Ok(Uvs {
                at_corners: self.per_triangle(|t| self.details.obj.uvs_of(t).filter(|_| set == 0)),
                transform_of_part: vec![None; self.parts().len()],
            }),
        }
    }

    /// The unit normals at each triangle's corners, in world space, if a glTF or OBJ file has them.
    pub fn normals(&self) -> Result<Vec<Option<[[f32; 3]; 3]>>, Error> {
        match &self.source {
            Source::Gltf(source) => self.checked(source.normals()),
            Source::Other(_) => Ok(self.per_triangle(|t| self.details.obj.normals_of(t))),
        }
    }

    /// Writes a self-contained `.glb` whose vertex colours are multiplied by `values`: one from
    /// 0 to 1 for each corner of each triangle.
    ///
    /// A vertex is split where its corners' values differ. A mesh that several nodes share is
    /// copied for each, and GPU instances become nodes. All else in a glTF file is kept.
    pub fn write_glb(&self, path: impl AsRef<Path>, values: &[[f32; 3]]) -> Result<(), Error> {
        let path = path.as_ref();
        self.mesh.check_corner_values(values).map_err(Error::unwritable(path))?;
        let values: Vec<_> = values.iter().map(|t| t.map(|value| value.clamp(0.0, 1.0))).collect();
        self.write(path, &Occlusion::Colours(&values))
    }

    /// Writes a self-contained `.glb` in which `image_of_part` picks each part's `occlusionTexture`
    /// from `images`. A part without one stays as it was.
    ///
    /// Materials and meshes are copied where their users get different images. No image of the
    /// model is changed, so one that also holds metalness and roughness is safe.
    pub fn write_textured_glb(
        &self,
        path: impl AsRef<Path>,
        uv_set: u32,
        images: &[GreyImage],
        image_of_part: &[Option<usize>],
    ) -> Result<(), Error> {
        let path = path.as_ref();
        let exist = image_of_part.iter().flatten().all(|&image| image < images.len());
        if !exist || image_of_part.len() != self.parts().len() {
            return Err(Error::unwritable(path)(
                "each part needs one of the images or none".into(),
            ));
        }
        let Uvs { at_corners, transform_of_part } = &self.uv_set(uv_set)?;
        for (part, _) in self.parts().iter().zip(image_of_part).filter(|part| part.1.is_some()) {
            if at_corners[part.triangles.clone()].iter().all(Option::is_none) {
                let reason = format!("triangles {:?} have no UV set {uv_set}", part.triangles);
                return Err(Error::invalid(&self.path)(reason));
            }
        }
        let textures = glb::Textures { uv_set, images, image_of_part, transform_of_part };
        self.write(path, &Occlusion::Textures(textures))
    }

    fn write(&self, path: &Path, occlusion: &Occlusion) -> Result<(), Error> {
        let glb = match &self.source {
            Source::Gltf(source) => glb::rewrite(source, self.parts(), occlusion),
            Source::Other(library) => glb::convert(self, library, occlusion),
        };
        let glb = glb.map_err(Error::invalid(&self.path))?;
        write_whole(path, |out| glb.write(out))
    }

    fn per_triangle<T>(&self, get: impl Fn(usize) -> T) -> Vec<T> {
        (0..self.mesh.triangles.len()).map(get).collect()
    }

    fn checked<T>(&self, read: Parsed<T>) -> Result<T, Error> {
        read.map_err(Error::invalid(&self.path))
    }
}
