//! Measures a BVH's quality.

use super::decode::{Aabb, Bvh, Child, Kind, Units, decode};
use super::{ValidationError, coverage};
use crate::aabb::{half_area, union};
use crate::polygon::vector_area;
use crate::rounding::wide;
use glam::DVec3;

/// The size and quality of a packed BVH.
///
/// A cost is the expected number of nodes and quads that a ray tests, if it crosses the scene's
/// AABB along a uniformly random line. Of an instanced scene this measures the top level, where
/// an instance counts as a quad that blocks nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BvhStats {
    /// The number of nodes.
    pub nodes: usize,
    /// How many of those are oriented, which only bundles of long thin triangles get.
    pub oriented_nodes: usize,
    /// The number of quads in leaves. One that was pre-split counts once for each reference.
    pub quads: usize,
    /// The most nodes on a path from the root.
    pub depth: u32,
    /// The SAH cost, in which no hit ends the traversal.
    pub sah_cost: f64,
    /// The cost when the first hit ends it, taking hits as independent. It depends on the child order.
    pub any_hit_cost: f64,
}

impl BvhStats {
    /// Measures a scene's bytes. It makes those checks of [`validate`](super::validate()) that need no mesh.
    pub fn measure(bytes: &[u8]) -> Result<Self, ValidationError> {
        let bvh = decode(Units::new(bytes)?)?;
        let bounds = bvh.root.iter().map(|it| it.bounds).fold([DVec3::MAX, DVec3::MIN], union);
        let Costs { sah, any_hit, .. } = Costs::of_node(&bvh.root, bounds);
        let Bvh { nodes, oriented_nodes, quads, depth, .. } = bvh;
        Ok(Self { nodes, oriented_nodes, quads, depth, sah_cost: sah, any_hit_cost: any_hit })
    }
}

/// For a ray that hits a child's AABB.
struct Costs {
    sah: f64,
    any_hit: f64,
    /// The probability that nothing in the child blocks it.
    unblocked: f64,
}

impl Costs {
    fn of(Child { bounds, kind }: &Child) -> Self {
        match kind {
            Kind::Node(children) => Self::of_node(children, *bounds),
            Kind::Instance(_) => Self { sah: 1.0, any_hit: 1.0, unblocked: 1.0 },
            Kind::Quad(quad) => {
                let within = if quad.is_oriented { quad.cell } else { *bounds };
                let inside = quad.triangles.map(|it| coverage::cut(it.map(wide).into(), within).0);
                let area = inside.iter().map(|polygon| vector_area(polygon).length()).sum();
                Self { sah: 1.0, any_hit: 1.0, unblocked: 1.0 - hit_probability(area, *bounds) }
            }
        }
    }

    fn of_node(children: &[Child], bounds: Aabb) -> Self {
        let mut all = Self { sah: 1.0, any_hit: 1.0, unblocked: 1.0 };
        for child in children {
            let (hit, own) = (hit_probability(half_area(child.bounds), bounds), Self::of(child));
            all.sah += hit * own.sah;
            all.any_hit += all.unblocked * hit * own.any_hit;
            all.unblocked *= 1.0 - hit * (1.0 - own.unblocked);
        }
        all
    }
}

fn hit_probability(area: f64, bounds: Aabb) -> f64 {
    (area / half_area(bounds)).min(1.0)
}
