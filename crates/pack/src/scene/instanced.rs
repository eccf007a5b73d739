//! The methods of [`Scene`] for instances and cut-outs.

use super::{Scene, SceneOptions, Storage};
use crate::instances::{self, Instanced};
use crate::origin::Origins;
use crate::{Cutouts, Error, Geometry, IDENTITY, Instance, TopLevel, Transform, Triangles};
use glam::DVec3;
use std::ops::Range;

impl Scene {
    /// Packs each mesh once, and a top-level BVH over the instances.
    ///
    /// Queries answer as if each vertex had been moved by [`world_vertex`](crate::world_vertex).
    /// Transforms are kept bit for bit, unless a mesh was recentred: then this is
    /// [`Scene::instanced_f64`]. The storage must be exact, and the primitive ID tables are always packed.
    pub fn instanced(
        meshes: &[Geometry],
        instances: &[Instance],
        options: SceneOptions,
    ) -> Result<Self, Error> {
        let is_recentred = meshes.iter().any(|mesh| mesh.triangles.origin() != [0.0; 3]);
        Self::with_instances(meshes, instances, options, |instanced| match is_recentred {
            true => instanced.origins(instances, None),
            false => Origins::default(),
        })
    }

    /// [`Scene::instanced`] for transforms in `f64`, such as places on a map.
    ///
    /// They are rounded once about a [local origin](Scene::origin), which is chosen unless one is given.
    /// Transforms act on a mesh's own coordinates, also where it was recentred.
    pub fn instanced_f64(
        meshes: &[Geometry],
        instances: &[Instance<f64>],
        origin: Option<[f64; 3]>,
        options: SceneOptions,
    ) -> Result<Self, Error> {
        if let Some(origin) = origin.filter(|&it| !DVec3::from(it).is_finite()) {
            return Err(Error::OriginNotFinite { origin });
        }
        let origin = origin.map(DVec3::from);
        Self::with_instances(meshes, instances, options, |it| it.origins(instances, origin))
    }

    /// One mesh with cut-outs, about its own origin. It is an instanced scene with one instance.
    pub fn with_cutouts(
        triangles: &Triangles,
        cutouts: Cutouts,
        options: SceneOptions,
    ) -> Result<Self, Error> {
        let mesh = Geometry { triangles, cutouts: Some(cutouts) };
        let instance = Instance::new(0, IDENTITY);
        Self::with_instances(&[mesh], &[instance], options, |_| triangles.origins.clone())
    }

    fn with_instances<T: instances::Float>(
        meshes: &[Geometry],
        instances: &[Instance<T>],
        options: SceneOptions,
        origins: impl FnOnce(&Instanced) -> Origins,
    ) -> Result<Self, Error> {
        if options.storage != Storage::Exact {
            return Err(Error::CompactInstances);
        }
        let (mut instanced, mut units) = Instanced::new(meshes, instances)?;
        let origins = origins(&instanced);
        let bounds = instanced.place(&mut units, |at| instances[at].transform, origins.main)?;
        Ok(Self {
            occlusion_units: units.len(),
            has_oriented_nodes: false,
            units,
            triangles: instances.iter().map(|it| meshes[it.mesh as usize].triangles.len()).sum(),
            origins,
            bounds,
            grid: None,
            options: SceneOptions { triangle_map: true, ..options },
            instanced: Some(instanced),
        })
    }

    /// Whether it has a top level, and so needs kernels that define `OCCLUDE_INSTANCES`.
    pub fn is_instanced(&self) -> bool {
        self.instanced.is_some()
    }

    /// The instances as stored: from each mesh's [`Triangles::vertices`] to the space of the scene's rays.
    pub fn instances(&self) -> &[Instance] {
        self.instanced.as_ref().map_or(&[], Instanced::instances)
    }

    /// What the GPU's builder needs in order to move the instances, if there are any.
    pub fn top_level(&self) -> Option<TopLevel> {
        self.instanced.as_ref().map(Instanced::top_level)
    }

    /// Gives each instance a new transform and rebuilds the top level. An error changes nothing.
    ///
    /// Returns the range of [`Scene::bytes`] to upload again. Their length, the meshes and the origin stay.
    pub fn set_transforms(&mut self, transforms: &[Transform]) -> Result<Range<usize>, Error> {
        self.replace_transforms(transforms)
    }

    /// [`Scene::set_transforms`] for transforms in `f64`.
    pub fn set_transforms_f64(
        &mut self,
        transforms: &[Transform<f64>],
    ) -> Result<Range<usize>, Error> {
        self.replace_transforms(transforms)
    }

    fn replace_transforms<T: instances::Float>(
        &mut self,
        transforms: &[Transform<T>],
    ) -> Result<Range<usize>, Error> {
        let instances = self.instances().len();
        if transforms.len() != instances {
            return Err(Error::TransformCount { transforms: transforms.len(), instances });
        }
        let Some(instanced) = &mut self.instanced else { return Ok(0..0) };
        self.bounds = instanced.place(&mut self.units, |at| transforms[at], self.origins.main)?;
        Ok(0..instanced.movable_bytes())
    }
}
