//! Merges instances into one mesh wherever that costs little memory, since a flat BVH traces faster.

use super::{Assembly, Shape, in_place, is_mirrored, placed_vertex, wound};
use crate::instances::affine;
use crate::{Cutout, Error, Hit, Indices, Instance, Positions, Transform, Triangles};
use glam::DMat3;
use occlude_shaders::layout::{ALL_INSTANCES, PRIMITIVE_ID_MASK};

/// Flattening may add this many triangles, or as many as the meshes hold if that is more. They
/// pack to about 40 MB, well within the 128 MiB that every Vulkan device can bind.
const SPARE_TRIANGLES: u64 = 1 << 19;
/// An instance takes about the memory of this many triangles.
const INSTANCE_COST: u64 = 2;

/// An [`Assembly`] whose first instance holds, in place, all that was merged.
#[derive(Clone, Debug)]
pub struct Flattened<'a> {
    pub(super) assembly: Assembly<'a>,
    /// The number of each instance's first triangle.
    first_numbers: Vec<u64>,
    /// Where the numbers jump within the merged mesh: a triangle of it, and its number.
    jumps: Vec<(u32, u64)>,
    pub(super) unplaced: Vec<Unplaced>,
}

/// A merged instance beside kept ones. It is packed by their `f32` formula, or a seam with one would open.
#[derive(Clone, Debug)]
pub(super) struct Unplaced {
    /// Where its vertices start in the merged mesh.
    pub first_vertex: usize,
    pub vertices: Vec<[f32; 3]>,
    pub transform: Transform<f64>,
}

impl<'a> Assembly<'a> {
    /// Merges all instances, unless that would add over half a million triangles and more than
    /// double their number. Then it merges only the meshes that are used once or are tiny.
    pub fn flatten(self) -> Result<Flattened<'a>, Error> {
        self.check()?;
        let mut uses = vec![0u64; self.shapes.len()];
        self.instances.iter().for_each(|instance| uses[instance.mesh as usize] += 1);
        // Loose vertices take memory too.
        let size = |shape: &Shape| shape.indices.len().max(shape.positions.len() / 3) as u64;
        let saving = |(shape, &uses): (&Shape, &u64)| {
            (size(shape) * uses).saturating_sub(size(shape) + INSTANCE_COST * uses)
        };
        let savings: Vec<_> = self.shapes.iter().zip(&uses).map(saving).collect();
        let spare = SPARE_TRIANGLES.max(self.shapes.iter().map(size).sum());
        let is_cheap = savings.iter().sum::<u64>() <= spare;
        self.merge(|instance| is_cheap || savings[instance.mesh as usize] == 0)
    }

    /// Merges all instances, whatever it costs.
    pub fn flatten_all(self) -> Result<Flattened<'a>, Error> {
        self.check()?;
        self.merge(|_| true)
    }

    fn merge(mut self, wanted: impl Fn(&Instance<f64>) -> bool) -> Result<Flattened<'a>, Error> {
        let (mut merged, mut kept) = (Vec::new(), vec![in_place(0)]);
        let (mut first_numbers, mut jumps) = (vec![0], Vec::new());
        let (mut number, mut triangles, mut vertices, mut skipped) = (0, 0, 0, 0);
        // Shapes that stay instanced are renumbered from 1, in the order of their first use.
        let (mut kept_shapes, mut new_index) = (Vec::new(), vec![None; self.shapes.len()]);
        for instance in std::mem::take(&mut self.instances) {
            let shape = &self.shapes[instance.mesh as usize];
            // The merged mesh meets every ray, so it cannot hold an instance with a mask.
            if wanted(&instance) && instance.mask == ALL_INSTANCES {
                if number - triangles as u64 != skipped {
                    skipped = number - triangles as u64;
                    jumps.push((triangles as u32, number));
                }
                triangles += shape.indices.len();
                vertices += shape.positions.len();
                merged.push(instance);
            } else {
                let mesh = *new_index[instance.mesh as usize].get_or_insert_with(|| {
                    kept_shapes.push(instance.mesh as usize);
                    kept_shapes.len() as u32
                });
                kept.push(Instance { mesh, ..instance });
                first_numbers.push(number);
            }
            number += shape.indices.len() as u64;
        }
        if triangles > PRIMITIVE_ID_MASK as usize || u32::try_from(vertices).is_err() {
            return Err(Error::SceneTooLarge { triangles });
        }
        let unplaced = if kept.len() > 1 { self.unplaced(&merged)? } else { Vec::new() };
        let mut shapes = vec![match merged[..] {
            [only] if only == in_place(only.mesh) && new_index[only.mesh as usize].is_none() => {
                std::mem::take(&mut self.shapes[only.mesh as usize])
            }
            _ => self.merged(&merged, vertices, triangles),
        }];
        shapes.extend(kept_shapes.into_iter().map(|old| std::mem::take(&mut self.shapes[old])));
        Ok(Flattened {
            assembly: Self { shapes, instances: kept, ..self },
            first_numbers,
            jumps,
            unplaced,
        })
    }

    /// Leaves out translations, which round alike either way, and far meshes, which `f32` would spoil.
    fn unplaced(&self, merged: &[Instance<f64>]) -> Result<Vec<Unplaced>, Error> {
        let (mut unplaced, mut first_vertex) = (Vec::new(), 0);
        for &Instance { mesh, transform, .. } in merged {
            let Shape { positions, indices, .. } = &self.shapes[mesh as usize];
            if affine(&transform).matrix3 != DMat3::IDENTITY {
                let rounded = Triangles::new(
                    Positions::F64(positions),
                    Indices::U32(indices.as_flattened()),
                )?;
                if rounded.origins.is_in_place() {
                    unplaced.push(Unplaced {
                        first_vertex,
                        vertices: rounded.vertices().into(),
                        transform,
                    });
                }
            }
            first_vertex += positions.len();
        }
        Ok(unplaced)
    }

    fn merged(&self, instances: &[Instance<f64>], vertices: usize, triangles: usize) -> Shape<'a> {
        let (mut positions, mut indices) =
            (Vec::with_capacity(vertices), Vec::with_capacity(triangles));
        let mut cutouts = Vec::new();
        for Instance { mesh, transform, .. } in instances {
            let (shape, is_mirrored) = (&self.shapes[*mesh as usize], is_mirrored(transform));
            if !shape.cutouts.is_empty() {
                cutouts.resize(indices.len(), Cutout::OPAQUE);
                cutouts.extend(shape.cutouts.iter().map(|&Cutout { mask, uvs, alphas }| Cutout {
                    mask,
                    uvs: wound(uvs, is_mirrored),
                    alphas: wound(alphas, is_mirrored),
                }));
            }
            let first = positions.len() as u32;
            indices
                .extend(shape.indices.iter().map(|it| wound(it.map(|i| first + i), is_mirrored)));
            positions.extend(shape.positions.iter().map(|&it| placed_vertex(transform, it)));
        }
        if !cutouts.is_empty() {
            cutouts.resize(triangles, Cutout::OPAQUE);
        }
        Shape { positions: positions.into(), indices: indices.into(), cutouts }
    }
}

impl<'a> Flattened<'a> {
    /// The merged mesh, which is instance 0 and may be empty. Its triangles keep their order.
    pub fn merged(&self) -> &Shape<'a> {
        &self.assembly.shapes[0]
    }

    /// The merged mesh, and then the instances that were kept. A scene numbers them alike.
    pub fn assembly(&self) -> &Assembly<'a> {
        &self.assembly
    }

    /// Turns a hit on an instance of the scene into the terms of the assembly before flattening:
    /// the triangle's number, and the weights of its second and third vertex.
    pub fn locate(&self, instance: u32, hit: &Hit) -> (u64, [f32; 2]) {
        let Hit { triangle, barycentrics: [u, v], .. } = *hit;
        if instance == 0 {
            let passed = &self.jumps[..self.jumps.partition_point(|jump| jump.0 <= triangle)];
            let (start, number) = passed.last().copied().unwrap_or_default();
            return (number + u64::from(triangle - start), [u, v]);
        }
        let is_mirrored = is_mirrored(&self.assembly.instances[instance as usize].transform);
        let number = self.first_numbers[instance as usize] + u64::from(triangle);
        (number, if is_mirrored { [v, u] } else { [u, v] })
    }
}

impl<'a> From<Flattened<'a>> for Assembly<'a> {
    fn from(flattened: Flattened<'a>) -> Self {
        flattened.assembly
    }
}
