//! Packs one mesh, which is a scene of its own or a part of an instanced one.
//!
//! Triangles pair into [`quads`], and slivers among those form [`bundles`](super::bundles).
//! [`presplit`] gives each other quad one or more AABBs, and [`bvh`] builds over both.
//! Meanwhile [`twins`] finds the faces that are written twice. [`encode`] writes the bytes.

use super::bundles::Bundles;
use super::edges::Edges;
use super::{SceneOptions, Storage, encode, presplit, quads, twins};
use crate::bvh::{self, Arena, Child, Format, Subtree, Unit};
use crate::grid::Grid;
use crate::{Error, Quantization, Triangles};
use occlude_shaders::layout;

pub(crate) struct PackedMesh {
    pub units: Vec<Unit>,
    /// How many of the units occlusion reads.
    pub occlusion_units: usize,
    pub has_oriented_nodes: bool,
    pub bounds: Option<[[f32; 3]; 2]>,
    pub grid: Option<(Grid, Quantization)>,
}

/// The vertices of the quad that a leaf's primitive stands for.
pub(crate) type VerticesOf<'a> = &'a (dyn Fn(u32) -> [[f32; 3]; 4] + Sync);

/// Which nodes a mesh may have. The traversal of instances and of compact storage knows only plain ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nodes {
    Plain,
    MayBeOriented,
}

impl PackedMesh {
    /// Also returns what `inspect` makes of the BVH's root.
    pub fn new<T>(
        triangles: &Triangles,
        options: SceneOptions,
        nodes: Nodes,
        inspect: impl FnOnce(&[Child], VerticesOf) -> T,
    ) -> Result<(Self, T), Error> {
        let too_large = Error::SceneTooLarge { triangles: triangles.len() };
        if triangles.len() > layout::PRIMITIVE_ID_MASK as usize {
            return Err(too_large);
        }
        let grid = (options.storage == Storage::Compact).then(|| Grid::fit(triangles, [16; 3]));
        let snapped = grid.map(|grid| triangles.moved(|vertex| grid.snap(vertex)));
        let stored = snapped.as_ref().unwrap_or(triangles);
        let format = if grid.is_some() { Format::Compact } else { Format::Exact };

        let (edges, arena) = (Edges::new(stored), Arena::new());
        let build = || {
            let quads = quads::pair(stored, &edges);
            let min_gain = presplit::min_gain(&quads);
            let Bundles { subtrees, is_bundled, quads: bundled, .. } = match (nodes, format) {
                (Nodes::MayBeOriented, Format::Exact) => Bundles::find(&quads, min_gain, &arena),
                _ => Bundles::default(),
            };
            let (mut references, cells) = presplit::references(&quads, min_gain, &is_bundled);
            let leaves = references.len() + bundled;
            references.extend(Subtree::references(&subtrees));
            let root = bvh::build(&references, &subtrees, format, &arena);
            (quads, cells, leaves, root, !subtrees.is_empty())
        };
        let twins = || if options.triangle_map { twins::find(stored, &edges) } else { Vec::new() };
        let ((quads, cells, references, root, has_oriented_nodes), twins) =
            rayon::join(build, twins);
        drop(edges);
        let grid = grid.map(|grid| (grid, grid.measure(triangles)));
        let source = encode::Source {
            quads: &quads,
            cells: &cells,
            twins: &twins,
            grid,
            format,
            references,
        };
        let (units, occlusion_units) =
            encode::mesh(root, source, options.triangle_map).ok_or(too_large)?;
        let found = inspect(root, &|primitive| source.quad(primitive).0.vertices);
        Ok((
            Self { units, occlusion_units, has_oriented_nodes, bounds: stored.bounds(), grid },
            found,
        ))
    }
}
