//! A flattened assembly as a scene.

use super::flatten::Unplaced;
use super::{Assembly, Flattened, Opacity, Shape, is_mirrored, placed_vertex, wound};
use crate::instances::{affine, localized};
use crate::origin::Origins;
use crate::{
    AlphaMask, Cutout, Cutouts, Error, Geometry, Indices, Instance, Positions, Scene, SceneOptions,
    Storage, Triangles, world_vertex,
};
use glam::{DMat3, DVec3};
use std::sync::OnceLock;

/// Fewer triangles are packed in the time that it takes to open a device.
const WORTH_DEFERRING: usize = 500_000;
/// Each costs every ray a comparison, and may cost a packed scene.
const MOST_FAR_PARTS: usize = 256;

/// A [`Flattened`] assembly, rounded to `f32` about one origin and packed.
///
/// The BVH of a large plain mesh is [deferred](Packed::deferred), since a GPU may build it sooner.
#[derive(Clone, Debug)]
pub struct Packed {
    contents: Contents,
    origins: Origins,
    /// Each shape's, as [`Triangles::vertices`] has them.
    vertices: Vec<Vec<[f32; 3]>>,
}

#[derive(Clone, Debug)]
enum Contents {
    Scene(Scene),
    Deferred(Triangles<'static>, SceneOptions, OnceLock<Result<Scene, Error>>),
}

impl Flattened<'_> {
    /// Packs a plain scene, unless instances were kept or a triangle needs the alpha test. Such a
    /// scene has exact storage, whatever `options` ask for. Triangles that are clear all over are left
    /// out, so to `contains` they are holes.
    ///
    /// `None` picks the local origin. Give one from [`Packed::origin_for`] for rays that need it.
    pub fn pack(&self, options: SceneOptions, origin: Option<[f64; 3]>) -> Result<Packed, Error> {
        let (shapes, instances) = (&self.assembly.shapes, &self.assembly.instances);
        let origins = (instances.len() > 1).then(|| self.origins(origin));
        let origin = origins.as_ref().map(|origins| origins.main.into()).or(origin);
        let prepare = |(index, shape)| self.assembly.prepare(shape, origin.filter(|_| index == 0));
        let mut prepared: Vec<_> =
            shapes.iter().enumerate().map(prepare).collect::<Result<_, _>>()?;
        let merged = &mut prepared[0].0;
        for Unplaced { first_vertex, vertices, transform } in &self.unplaced {
            let transform = localized(transform, DVec3::ZERO, merged.origin().into());
            let placed = merged.vertices_mut()[*first_vertex..].iter_mut().zip(vertices);
            placed.for_each(|(placed, &vertex)| *placed = world_vertex(&transform, vertex));
        }

        let masks = self.assembly.alpha_masks();
        let meshes = geometries(&prepared, &masks);
        let exact = SceneOptions { storage: Storage::Exact, ..options };
        let contents = match meshes[..] {
            [Geometry { triangles, cutouts: None }]
                if options == exact && triangles.len() >= WORTH_DEFERRING =>
            {
                Contents::Deferred(triangles.to_static(), options, OnceLock::new())
            }
            [Geometry { triangles, cutouts: None }] => {
                Contents::Scene(Scene::pack(triangles, options)?)
            }
            [Geometry { triangles, cutouts: Some(it) }] => {
                Contents::Scene(Scene::with_cutouts(triangles, it, exact)?)
            }
            _ => Contents::Scene(Scene::instanced_f64(&meshes, instances, origin, exact)?),
        };
        Ok(Packed {
            contents,
            origins: origins.unwrap_or_else(|| meshes[0].triangles.origins.clone()),
            vertices: meshes.iter().map(|mesh| mesh.triangles.vertices().into()).collect(),
        })
    }

    /// The origins of the merged mesh and the kept instances. As one instance among many, the merged
    /// mesh would hide its clusters.
    fn origins(&self, given: Option<[f64; 3]>) -> Origins {
        let Shape { positions, indices, .. } = self.merged();
        let kept = self.instance_bounds().filter(|(instance, _)| *instance != 0);
        let aabbs: Vec<_> = kept.map(|(_, aabb)| aabb).collect();
        let anchor = affine(&self.assembly.instances[1].transform).translation;
        Origins::with_instances((positions, indices), &aabbs, anchor, given.map(DVec3::from))
    }
}

impl Assembly<'_> {
    /// Packs an instanced scene that merges nothing, so that the instances keep their numbers and
    /// can move. `None` picks the local origin. Give one from [`Scene::origin_for`] for rays that need it.
    pub fn pack_instanced(&self, origin: Option<[f64; 3]>) -> Result<Scene, Error> {
        self.check()?;
        let prepared = self.shapes.iter().map(|shape| self.prepare(shape, None));
        let (mut prepared, masks) = (prepared.collect::<Result<Vec<_>, _>>()?, self.alpha_masks());
        let pack = |prepared: &[Prepared], origin| {
            let meshes = geometries(prepared, &masks);
            Scene::instanced_f64(&meshes, &self.instances, origin, SceneOptions::default())
        };
        let (parts, mut scene) = (self.parts(&prepared), pack(&prepared, origin)?);
        let far_parts = parts.iter().filter(|part| part.own.is_some()).take(MOST_FAR_PARTS);
        scene.origins.extend(far_parts.map(|part| part.placed));

        // Rays start near the scene's origin, so each mesh is rounded about its part nearest to that.
        let away = |part: &Part| part.placed.distance(scene.origins.main);
        let nearest = (parts.chunk_by(|a, b| a.mesh == b.mesh))
            .filter_map(|of_mesh| of_mesh.iter().min_by(|a, b| away(a).total_cmp(&away(b))));
        let recentred = Vec::from_iter(nearest.filter_map(|part| Some((part.mesh, part.own?))));
        if recentred.is_empty() {
            return Ok(scene);
        }
        for (mesh, own) in recentred {
            prepared[mesh] = self.prepare(&self.shapes[mesh], Some(own.into()))?;
        }
        let mut precise = pack(&prepared, Some(scene.origin()))?;
        precise.origins = scene.origins;
        Ok(precise)
    }

    /// Those of each instance that is not hidden, in the order of the meshes.
    fn parts(&self, prepared: &[Prepared]) -> Vec<Part> {
        let shown = self.instances.iter().filter(|it| affine(&it.transform).matrix3 != DMat3::ZERO);
        let parts = shown.flat_map(|&Instance { mesh, ref transform, .. }| {
            let origins = &prepared[mesh as usize].0.origins;
            let main = origins.far_apart().next().map(|_| None);
            main.into_iter().chain(origins.far_apart().map(Some)).map(move |own| Part {
                mesh: mesh as usize,
                own,
                placed: placed_vertex(transform, own.unwrap_or(origins.main).into()).into(),
            })
        });
        let mut parts = Vec::from_iter(parts);
        parts.sort_by_key(|part| part.mesh);
        parts
    }

    /// Rounds a shape, and leaves the alpha test only the triangles that it must decide.
    fn prepare<'s>(
        &self,
        shape: &'s Shape,
        origin: Option<[f64; 3]>,
    ) -> Result<Prepared<'s>, Error> {
        let indices = Indices::U32(shape.indices.as_flattened());
        let mut triangles = match origin {
            Some(origin) => Triangles::with_origin(&shape.positions, indices, origin),
            None => Triangles::new(Positions::F64(&shape.positions), indices),
        }?;
        let mut cutouts = shape.cutouts.clone();
        for (index, cutout) in cutouts.iter_mut().enumerate() {
            match self.opacity(cutout) {
                Opacity::Masked => continue,
                Opacity::Clear => triangles.collapse(index),
                Opacity::Opaque => {}
            }
            *cutout = Cutout::OPAQUE;
        }
        Ok((triangles, cutouts.iter().any(|cutout| cutout.mask.is_some()).then_some(cutouts)))
    }
}

/// A cluster of an instance whose mesh has clusters too far apart for one origin.
struct Part {
    mesh: usize,
    /// Its origin in the mesh's space, or `None` if that is the mesh's main one.
    own: Option<DVec3>,
    /// Its origin in the scene's space.
    placed: DVec3,
}

/// A rounded shape, and its cut-outs if any needs the alpha test.
type Prepared<'a> = (Triangles<'a>, Option<Vec<Cutout>>);

fn geometries<'a>(prepared: &'a [Prepared], masks: &'a [AlphaMask]) -> Vec<Geometry<'a>> {
    let geometry = |(triangles, cutouts): &'a Prepared| Geometry {
        triangles,
        cutouts: cutouts.as_ref().map(|triangles| Cutouts { masks, triangles }),
    };
    prepared.iter().map(geometry).collect()
}

impl Packed {
    /// The scene to upload. The first call builds a BVH that was deferred, and only that can fail.
    pub fn scene(&self) -> Result<&Scene, Error> {
        match &self.contents {
            Contents::Scene(scene) => Ok(scene),
            Contents::Deferred(triangles, options, scene) => {
                // Not `get_or_init`: while it packs, this thread may steal a job that also calls it.
                let known = scene.get().ok_or_else(|| Scene::pack(triangles, *options));
                known.unwrap_or_else(|new| scene.get_or_init(|| new)).as_ref().map_err(Clone::clone)
            }
        }
    }

    /// The mesh, if its BVH is still to be built.
    pub fn deferred(&self) -> Option<&Triangles<'static>> {
        match &self.contents {
            Contents::Deferred(triangles, _, scene) if scene.get().is_none() => Some(triangles),
            _ => None,
        }
    }

    /// As [`Scene::options`].
    pub fn options(&self) -> SceneOptions {
        match &self.contents {
            Contents::Scene(scene) => scene.options(),
            Contents::Deferred(_, options, _) => *options,
        }
    }

    /// As [`Scene::origin`].
    pub fn origin(&self) -> [f64; 3] {
        match &self.contents {
            Contents::Scene(scene) => scene.origin(),
            Contents::Deferred(triangles, ..) => triangles.origin(),
        }
    }

    /// As [`Scene::bounds`].
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        match &self.contents {
            Contents::Scene(scene) => scene.bounds(),
            Contents::Deferred(triangles, ..) => triangles.bounds(),
        }
    }

    /// As [`Scene::instances`].
    pub fn instances(&self) -> &[Instance] {
        match &self.contents {
            Contents::Scene(scene) => scene.instances(),
            Contents::Deferred(..) => &[],
        }
    }

    /// The origin that a ray from `point` needs. Use it in place of [`Scene::origin_for`].
    pub fn origin_for(&self, point: [f64; 3]) -> [f64; 3] {
        self.origins.for_point(point.into()).into()
    }

    /// A triangle of an instance of `source`, which this was packed from, in the space of the scene's rays.
    ///
    /// In compact storage its vertices are not yet snapped to the grid: [`Scene::stored`] does that.
    pub fn triangle(&self, source: &Flattened, instance: u32, triangle: u32) -> [[f32; 3]; 3] {
        let placed = &source.assembly.instances[instance as usize];
        let indices = source.assembly.shapes[placed.mesh as usize].indices[triangle as usize];
        let corners = indices.map(|index| self.vertices[placed.mesh as usize][index as usize]);
        if instance == 0 {
            return corners;
        }
        let stored = &self.instances()[instance as usize].transform;
        wound(corners.map(|vertex| world_vertex(stored, vertex)), is_mirrored(&placed.transform))
    }
}
