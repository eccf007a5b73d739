//! Packs instanced scenes: the top level, then the transforms, the meshes and their cut-outs.
//!
//! [`support`] bounds a mesh in any direction, [`inverse`] takes rays to its object space,
//! [`top_level`] builds over the instances, and [`cutouts`] packs the alpha masks.

mod cutouts;
mod instance;
pub(crate) mod inverse;
mod support;
mod top_level;

pub use cutouts::{AlphaMask, Cutout, Cutouts, Wrap};
pub(crate) use instance::{Float, affine, localized};
pub use instance::{Geometry, IDENTITY, Instance, Transform, world_vertex};
pub use top_level::TopLevel;

use crate::bvh::{ADDRESS_LIMIT, Unit};
use crate::origin::Origins;
use crate::rounding::wide;
use crate::scene::{Nodes, PackedMesh};
use crate::{Error, SceneOptions, Triangles};
use glam::DVec3;
use occlude_shaders::layout::{GRID, NODE_UNITS};
use rayon::prelude::*;
use top_level::Outline;

/// What a scene keeps in order to rebuild its top level.
#[derive(Clone, Debug)]
pub(crate) struct Instanced {
    meshes: Vec<Mesh>,
    instances: Vec<Instance>,
}

#[derive(Clone, Debug)]
struct Mesh {
    address: u32,
    /// Its header's bound on a traversal's iterations.
    iterations: u32,
    /// The local origin of its vertices.
    origin: DVec3,
    /// Whether it has parts too far from that.
    is_far_apart: bool,
    /// The AABB, about that origin, which the scene's origin should resolve.
    core: [DVec3; 2],
    /// `None` if nothing in it can block a ray.
    shape: Option<Outline>,
    /// As in [`TopLevel::cutouts`].
    cutouts: Option<(u32, usize)>,
}

impl Instanced {
    /// Packs the meshes, and leaves room before them for [`Instanced::place`].
    pub fn new<T: Float>(
        meshes: &[Geometry],
        instances: &[Instance<T>],
    ) -> Result<(Self, Vec<Unit>), Error> {
        if let Some(instance) = instances.iter().position(|it| it.mesh as usize >= meshes.len()) {
            let mesh = instances[instance].mesh;
            return Err(Error::MeshOutOfRange { instance, mesh, meshes: meshes.len() });
        }
        let triangles = meshes.iter().map(|mesh| mesh.triangles.len()).sum();
        let too_large = Error::InstancedSceneTooLarge { triangles, instances: instances.len() };
        let fits = |units: usize| (units < ADDRESS_LIMIT).then_some(()).ok_or(too_large.clone());
        let mut size = top_level::size(instances.len());
        fits(size)?;

        let pack = |mesh: &Geometry| {
            PackedMesh::new(mesh.triangles, SceneOptions::default(), Nodes::Plain, Outline::new)
                .ok()
        };
        let packed: Option<Vec<_>> = meshes.par_iter().map(pack).collect();
        let mut units = vec![[0; 4]; size];
        let mut kept = Vec::new();
        for ((mesh, shape), geometry) in packed.ok_or(too_large.clone())?.into_iter().zip(meshes) {
            let address = size.next_multiple_of(NODE_UNITS as usize);
            size = address + mesh.units.len();
            fits(size)?;
            units.resize(address, [0; 4]);
            units.extend_from_slice(&mesh.units);
            kept.push(Mesh {
                address: address as u32,
                iterations: mesh.units[0][1],
                origin: geometry.triangles.origins.main,
                is_far_apart: geometry.triangles.origins.far_apart().next().is_some(),
                core: core(geometry.triangles, mesh.bounds),
                shape,
                cutouts: None,
            });
        }
        let mut writer = cutouts::Writer::default();
        for (index, (geometry, mesh)) in meshes.iter().zip(&mut kept).enumerate() {
            if let Some(cutouts) = geometry.cutouts {
                cutouts.check(index, geometry.triangles.len())?;
                let address = writer.append(&mut units, cutouts);
                units[(mesh.address + GRID) as usize][3] = address;
                mesh.cutouts = Some((address, geometry.triangles.len()));
                fits(units.len())?;
            }
        }
        let unplaced = |it: &Instance<T>| Instance::new(it.mesh, IDENTITY).with_mask(it.mask);
        Ok((Self { meshes: kept, instances: instances.iter().map(unplaced).collect() }, units))
    }

    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    pub fn top_level(&self) -> TopLevel {
        TopLevel::new(&self.instances, &self.meshes)
    }

    /// How many of the scene's first bytes depend on the transforms.
    pub fn movable_bytes(&self) -> usize {
        top_level::size(self.instances.len()) * size_of::<Unit>()
    }

    /// The origins for these instances.
    pub fn origins<T: Float>(&self, instances: &[Instance<T>], given: Option<DVec3>) -> Origins {
        let corners = |instance: &Instance<T>| {
            let Mesh { origin, core: [min, max], shape, .. } = &self.meshes[instance.mesh as usize];
            let transform = affine(&instance.transform);
            let centre = transform.transform_point3(origin + (min + max) / 2.0);
            let half = transform.matrix3.abs() * ((max - min) / 2.0);
            // `place` reports the others.
            let is_in_range = (centre.abs() + half).cmple(DVec3::splat(Triangles::MAX_COORDINATE));
            (shape.is_some() && is_in_range.all())
                .then(|| [centre - half, centre + half].map(Into::into))
        };
        let corners: Vec<[[f64; 3]; 2]> = instances.par_iter().filter_map(corners).collect();
        let anchor = instances.first().map_or(DVec3::ZERO, |it| affine(&it.transform).translation);
        Origins::with_instances((&[], &[]), &corners, anchor, given)
    }

    /// Writes the top level for these transforms, and returns its AABB. An error changes nothing.
    pub fn place<T: Float>(
        &mut self,
        units: &mut [Unit],
        transform: impl Fn(usize) -> Transform<T> + Sync,
        origin: DVec3,
    ) -> Result<Option<[[f32; 3]; 2]>, Error> {
        self.instances = self.localized(transform, origin)?;
        Ok(top_level::write(units, &self.instances, &self.meshes))
    }

    /// The instances under these transforms, as a scene about `origin` stores them.
    fn localized<T: Float>(
        &self,
        transform: impl Fn(usize) -> Transform<T> + Sync,
        origin: DVec3,
    ) -> Result<Vec<Instance>, Error> {
        let localize = |(index, instance): (usize, &Instance)| {
            let mesh_origin = self.meshes[instance.mesh as usize].origin;
            Instance { transform: localized(&transform(index), mesh_origin, origin), ..*instance }
        };
        let placed: Vec<_> = self.instances.par_iter().enumerate().map(localize).collect();
        let is_bad = |it: &Instance| !top_level::is_in_range(it, &self.meshes[it.mesh as usize]);
        if let Some(instance) = placed.par_iter().position_first(is_bad) {
            return Err(match affine(&transform(instance)).is_finite() {
                true => Error::TransformTooLarge { instance, limit: Triangles::MAX_COORDINATE },
                false => Error::TransformNotFinite { instance },
            });
        }
        Ok(placed)
    }
}

/// A mesh's AABB, less any stray object that its own origin has left behind.
fn core(triangles: &Triangles, bounds: Option<[[f32; 3]; 2]>) -> [DVec3; 2] {
    let [min, max] = bounds.unwrap_or_default().map(wide);
    if triangles.origins.main == DVec3::ZERO {
        return [min, max];
    }
    // The origin is the centre of the main cluster, so the nearer side is the cluster's own.
    let half = min.abs().min(max.abs());
    [-half, half]
}
