//! A glTF scene as distinct meshes and their instances.

use super::add_draw;
use super::scene::{Draw, Scene};
use crate::error::Parsed;
use crate::polygons::{Polygons, check_size};
use foldhash::HashMap;
use glam::DMat4;
use occlude_pack::Instance;
use occlude_pack::assembly::{Assembly, Shape};

impl Scene<'_> {
    /// The scene without its cut-outs.
    pub fn assembly(&self) -> Parsed<Assembly<'static>> {
        let mut read: Vec<(usize, Polygons)> = Vec::new();
        let instances = self.for_each_shape(|shape, draw| {
            if shape == read.len() {
                read.push((draw.mesh, Polygons::default()));
            }
            add_draw(self, draw, &mut read[shape].1)
        })?;
        let finish = |(index, polygons): (usize, Polygons)| {
            let (mesh, _) = polygons.triangulate().map_err(|why| format!("mesh {index}: {why}"))?;
            Ok(Shape::from(mesh))
        };
        let shapes = read.into_iter().map(finish).collect::<Parsed<_>>()?;
        Ok(Assembly { shapes, masks: Vec::new(), instances })
    }

    /// Visits the draws of each distinct mesh once, in its own space and with its number.
    /// Gives the instances that place them.
    pub fn for_each_shape(
        &self,
        mut visit: impl FnMut(usize, &Draw) -> Parsed<()>,
    ) -> Parsed<Vec<Instance<f64>>> {
        let sizes = self.mesh_sizes()?;
        let mut instances = Vec::new();
        instances
            .try_reserve_exact(self.instance_count()?)
            .map_err(|_| "there is not enough memory for all its instances")?;
        let (mut known, mut stored) = (HashMap::default(), [0; 2]);
        let (mut current, mut new_shape) = (None, None);
        self.for_each_draw(|draw| {
            // Joints place a skinned mesh, so it is posed in world space and shared with no other.
            let is_skinned = self.document.nodes[draw.node].skin.is_some();
            let place = Some((draw.node, draw.instance));
            if std::mem::replace(&mut current, place) != place {
                let weights: Vec<_> = draw.weights.iter().map(|weight| weight.to_bits()).collect();
                let next = known.len();
                let key = (draw.mesh, weights, place.filter(|_| is_skinned));
                let shape = *known.entry(key).or_insert(next);
                new_shape = (shape == next).then_some(shape);
                if new_shape.is_some() {
                    stored = [0, 1].map(|i| stored[i] + sizes[draw.mesh][i]);
                    check_size(stored[0], stored[1])?;
                }
                let world = if is_skinned { DMat4::IDENTITY } else { draw.world };
                if !world.is_finite() {
                    return Err(format!("the transform of node {} is not finite", draw.node));
                }
                let rows = [0, 1, 2].map(|row| world.row(row).to_array());
                instances.push(Instance::new(shape as u32, rows));
            }
            match new_shape {
                Some(shape) if is_skinned => visit(shape, draw),
                Some(shape) => visit(shape, &draw.in_own_space()),
                None => Ok(()),
            }
        })?;
        Ok(instances)
    }
}
