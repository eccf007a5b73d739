//! Takes vertices to world space: morph targets, then a skin or the node's transform.

use super::document::item;
use super::scene::{Draw, Scene};
use crate::error::Parsed;
use glam::{DMat3, DMat4, DVec3};
use gltf::json::mesh::{MorphTarget, Semantic};
use gltf::json::{Accessor, Index};

impl Scene<'_> {
    pub(super) fn positions(&self, draw: &Draw) -> Parsed<Vec<[f64; 3]>> {
        let mut positions = self.morphed(draw, Semantic::Positions, |target| target.positions)?;
        self.transform(draw, &mut positions, |matrix, at| (*matrix * at.extend(1.0)).truncate())?;
        Ok(positions)
    }

    /// Of any length, and zero if there are none.
    pub(super) fn normals(&self, draw: &Draw) -> Parsed<Vec<[f64; 3]>> {
        let mut normals = self.morphed(draw, Semantic::Normals, |target| target.normals)?;
        self.transform(draw, &mut normals, |matrix, normal| {
            // Cofactors: the inverse transpose times the determinant, which may be zero.
            let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis).truncate());
            let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
            cofactors * normal * x.dot(cofactors.x_axis).signum()
        })?;
        Ok(normals)
    }

    /// The matrix of each joint of a skin.
    pub(super) fn joints(&self, skin: usize) -> Parsed<Vec<DMat4>> {
        let skin = item(&self.document.skins, skin, "skin")?;
        let binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.accessors.read(accessor.value())?,
            None => vec![DMat4::IDENTITY.to_cols_array(); skin.joints.len()],
        };
        let joints = skin.joints.iter().zip(&binds).map(|(joint, bind)| {
            let world = item(&self.placed.world, joint.value(), "node")?;
            Ok(world.ok_or("a skin's joint is not in the scene")? * DMat4::from_cols_array(bind))
        });
        joints.collect()
    }

    /// An attribute with the morph targets' default weights applied.
    fn morphed(
        &self,
        draw: &Draw,
        name: Semantic,
        of_target: impl Fn(&MorphTarget) -> Option<Index<Accessor>>,
    ) -> Parsed<Vec<[f64; 3]>> {
        let read = |accessor| self.accessors.read_or(accessor, draw.vertices, [0.0; 3]);
        let mut values = read(draw.attribute(name))?;
        let targets = draw.primitives[0].targets.iter().flatten();
        for (target, &weight) in targets.zip(draw.weights).filter(|target| *target.1 != 0.0) {
            let moves = read(of_target(target).map(|accessor| accessor.value()))?;
            for (x, step) in values.as_flattened_mut().iter_mut().zip(moves.as_flattened()) {
                *x += f64::from(weight) * step;
            }
        }
        Ok(values)
    }

    /// Applies each vertex's matrix to its value.
    fn transform(
        &self,
        draw: &Draw,
        values: &mut [[f64; 3]],
        apply: impl Fn(&DMat4, DVec3) -> DVec3,
    ) -> Parsed<()> {
        let Some(joints) = draw.joints else {
            values.iter_mut().for_each(|value| *value = apply(&draw.world, (*value).into()).into());
            return Ok(());
        };
        let read = |name| self.accessors.read_or(draw.attribute(name), draw.vertices, [0.0; 4]);
        let sets = (0..).take_while(|&set| draw.attribute(Semantic::Joints(set)).is_some());
        let sets =
            sets.map(|set| Ok((read(Semantic::Joints(set))?, read(Semantic::Weights(set))?)));
        let sets: Vec<_> = sets.collect::<Parsed<_>>()?;
        for (vertex, value) in values.iter_mut().enumerate() {
            let (mut sum, mut total) = (DMat4::ZERO, 0.0);
            let pulls = sets.iter().flat_map(|set| set.0[vertex].into_iter().zip(set.1[vertex]));
            for (joint, weight) in pulls.filter(|pull| pull.1 != 0.0) {
                sum += *item(joints, joint as usize, "joint")? * weight;
                total += weight;
            }
            if total != 0.0 {
                *value = apply(&(sum / total), (*value).into()).into();
            }
        }
        Ok(())
    }
}
