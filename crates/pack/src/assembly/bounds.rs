//! The AABBs of an assembly and of its instances.

use super::{Flattened, Shape, in_place, placed_vertex};
use crate::aabb::{around, union};
use crate::{Instance, Transform};
use glam::DVec3;
use rayon::prelude::*;

const WORTH_A_THREAD: usize = 1 << 14;

/// The least and the greatest corner.
type Aabb = [[f64; 3]; 2];

impl Shape<'_> {
    /// The AABB of its triangles under a transform, or `None` if there are none.
    fn bounds(&self, transform: &Transform<f64>) -> Option<Aabb> {
        let vertex = |&index: &u32| [placed_vertex(transform, self.positions[index as usize]); 2];
        self.indices
            .as_flattened()
            .par_iter()
            .with_min_len(WORTH_A_THREAD)
            .map(vertex)
            .reduce_with(union)
    }
}

impl Flattened<'_> {
    /// An AABB for each instance that has triangles, with its index. Rotation makes them loose.
    pub fn instance_bounds(&self) -> impl Iterator<Item = (u32, Aabb)> {
        let (shapes, instances) = (&self.assembly.shapes, &self.assembly.instances);
        let own: Vec<_> = shapes.iter().map(|shape| shape.bounds(&in_place(0).transform)).collect();
        (0..).zip(instances).filter_map(move |(index, instance)| {
            Some((index, transformed_aabb(&instance.transform, own[instance.mesh as usize]?)))
        })
    }

    /// At least the greatest extent of a triangle along an axis.
    pub fn largest_triangle(&self) -> f64 {
        let sizes = |Shape { positions, indices, .. }: &Shape| {
            let sizes = indices.par_iter().with_min_len(WORTH_A_THREAD).map(|triangle| {
                let [min, max] = around(triangle.map(|index| positions[index as usize].into()));
                max - min
            });
            sizes.reduce(|| DVec3::ZERO, DVec3::max)
        };
        let sizes: Vec<_> = self.assembly.shapes.iter().map(sizes).collect();
        let placed =
            self.assembly.instances.iter().flat_map(|Instance { mesh, transform, .. }| {
                transform.map(|row| DVec3::from_slice(&row).abs().dot(sizes[*mesh as usize]))
            });
        placed.fold(0.0, f64::max)
    }

    /// The exact AABB of all triangles, or `None` if there are none.
    pub fn bounds(&self) -> Option<Aabb> {
        let grow = |known: Option<Aabb>, (index, loose): (u32, Aabb)| {
            // Only instances on the outskirts are worth transforming.
            if known.is_some_and(|known| union(known, loose) == known) {
                return known;
            }
            let Instance { mesh, transform, .. } = &self.assembly.instances[index as usize];
            known
                .into_iter()
                .chain(self.assembly.shapes[*mesh as usize].bounds(transform))
                .reduce(union)
        };
        let mut loose: Vec<_> = self.instance_bounds().collect();
        // In a file's order, each row of a plantation would be the outermost so far.
        loose.sort_unstable_by_key(|(index, _)| index.reverse_bits());
        loose.into_par_iter().fold(|| None, grow).flatten().reduce_with(union)
    }
}

/// The AABB of a transformed AABB.
pub fn transformed_aabb(transform: &Transform<f64>, [min, max]: Aabb) -> Aabb {
    let extreme = |sign: f64| {
        [0, 1, 2].map(|axis| {
            let corner =
                [0, 1, 2].map(|k| if sign * transform[axis][k] < 0.0 { min } else { max }[k]);
            placed_vertex(transform, corner)[axis]
        })
    };
    [extreme(-1.0), extreme(1.0)]
}
