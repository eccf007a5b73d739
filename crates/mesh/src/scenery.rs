//! A mesh file as rays meet it: with its instances and its cut-outs.

use crate::error::parse_file;
use crate::formats::mtl::Library;
use crate::formats::{self, gltf};
use crate::polygons::Polygons;
use crate::{Error, Mesh};
use occlude_pack::assembly::{Assembly, Shape};
use std::path::{Path, PathBuf};

/// Whether to honour the alpha of glTF materials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transparency {
    /// `MASK` blocks from its cutoff, and `BLEND` from one half.
    #[default]
    Cutouts,
    /// Every triangle blocks everywhere, and no texture is opened.
    Opaque,
}

/// A mesh file that is ready to be packed. Instances do not multiply in memory.
///
/// ```no_run
/// let forest = occlude_mesh::Scenery::read("forest.glb", Default::default())?;
/// let packed = forest.assembly.flatten()?.pack(Default::default(), None)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scenery {
    /// Its triangles have the numbers and the coordinates that [`Mesh::read`] gives them.
    pub assembly: Assembly<'static>,
    /// The file itself, and the buffers, material libraries and images that it names.
    pub files: Vec<PathBuf>,
}

impl Scenery {
    /// Reads a mesh file, in the format that its extension names.
    pub fn read(path: impl AsRef<Path>, transparency: Transparency) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut files = vec![path.into()];
        if !formats::is_gltf(path) {
            let (mesh, details) =
                parse_file(path, |bytes| formats::parse(path, bytes, Polygons::default()))?;
            files.extend(Library::read(formats::folder(path), &details.obj.libraries).files);
            return Ok(Self { assembly: Shape::from(mesh).into(), files });
        }
        let bytes = std::fs::read(path).map_err(Error::reading(path))?;
        let read = gltf::with_scene(&bytes, formats::folder(path), |scene| {
            let mut assembly = scene.assembly()?;
            files.extend(scene.files());
            let cut = match transparency {
                Transparency::Cutouts => scene.cut_shapes(&mut assembly),
                Transparency::Opaque => Ok(()),
            };
            Ok(cut.map(|()| assembly))
        });
        let cut = formats::with_plain_cause(&bytes, read).map_err(Error::invalid(path))?;
        Ok(Self { assembly: cut.map_err(Error::alpha(path))?, files })
    }
}

impl From<Mesh> for Shape<'_> {
    fn from(Mesh { positions, triangles }: Mesh) -> Self {
        Self { positions: positions.into(), indices: triangles.into(), cutouts: Vec::new() }
    }
}
