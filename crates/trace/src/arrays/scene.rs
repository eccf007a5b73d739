//! A scene that follows strided vertices and transforms, with nothing read back.

use super::array::{Element, Table};
use super::positions::{Positions, Role};
use super::report::{Findings, Report};
use super::track::{Due, Track};
use crate::build::{Builder, Member, Mesh, MeshOptions, Nest, scratch};
use crate::error::require;
use crate::{AsDevice, Buffer, CommandList, Device, Error, Tracer};
use occlude_pack::Scene;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A mesh's new vertices.
#[derive(Clone, Debug)]
pub struct MeshChange {
    /// Its index, or 0 in a scene without instances.
    pub mesh: usize,
    /// In `f32` or `f64`. Their number stays the same.
    pub vertices: Table,
    /// Its integer indices, the first time and never again.
    pub faces: Option<Table>,
}

/// What an update moves.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// The meshes.
    pub meshes: Vec<MeshChange>,
    /// A matrix in `f32` or `f64` for each instance. It acts on the mesh's own coordinates.
    pub transforms: Option<Table>,
    /// Whether to look for [parts far apart](Findings::is_far_apart) among instances, even if all
    /// that the device was given is `f32`.
    pub checks_origin: bool,
}

/// A mesh, or instances of meshes, that the device builds and refits from strided arrays. At each
/// update it chooses the local origin, so map coordinates keep their precision.
#[derive(Debug)]
pub struct ArrayScene {
    tracer: Tracer,
    layout: Layout,
    /// The BVH at the root, over the lone mesh or the instances.
    root: Track,
    options: MeshOptions,
    /// Whether the last update looked for parts far apart.
    checks_origin: bool,
    report: Report,
}

#[derive(Clone, Debug)]
enum Layout {
    Mesh { builder: Arc<Builder<Mesh>>, faces: Buffer },
    Instances { nest: Box<Nest>, meshes: BTreeMap<usize, Nested> },
}

/// A mesh that the device builds among instances.
#[derive(Clone, Debug)]
struct Nested {
    member: Arc<Member>,
    faces: Buffer,
    track: Track,
}

impl ArrayScene {
    /// Adds the first build to `list`. Without `packed`, `changes` hold mesh 0 alone. With it, they
    /// hold the transforms of its instances, and any meshes that replace its own.
    ///
    /// `distinct_faces` is as in [`MeshOptions`].
    ///
    /// # Safety
    /// The list runs before any other work on the result does.
    pub unsafe fn record(
        device: &impl AsDevice,
        packed: Option<&Scene>,
        distinct_faces: bool,
        changes: &Changes,
        list: &mut CommandList,
    ) -> Result<Self, Error> {
        let (device, options) =
            (device.as_device(), MeshOptions { distinct_faces, ..Default::default() });
        let (tracer, layout, root, meshes) =
            match (packed, &changes.meshes[..], &changes.transforms) {
                (None, [change @ MeshChange { mesh: 0, .. }], None) => {
                    let (builder, faces, positions) =
                        new_mesh(device, list, (Role::Lone, change), options)?;
                    let tracer =
                        builder.tracer(device, &scratch(device, builder.scene_units(), 16)?);
                    let root = Track::new(positions, builder.status(), 0);
                    (tracer, Layout::Mesh { builder: builder.into(), faces }, root, 0)
                }
                (Some(packed), _, Some(transforms)) => {
                    let nest = Box::new(Nest::new(device, packed)?);
                    require(transforms.shape[0] == nest.top.count().into(), || {
                        "each instance needs one transform".into()
                    })?;
                    let positions = Positions::record(
                        device,
                        list,
                        (Role::Transforms, transforms),
                        None,
                        false,
                    )?;
                    let (tracer, root) = (
                        nest.top.tracer(device, &nest.scene),
                        Track::new(positions, nest.top.status(), 0),
                    );
                    let meshes = nest.mesh_count();
                    (tracer, Layout::Instances { nest, meshes: BTreeMap::new() }, root, meshes)
                }
                _ => {
                    return Err(Error::InvalidArgument(
                        "a scene needs one mesh, or instances and their transforms".into(),
                    ));
                }
            };
        let report = Report::new(device, 1 + meshes)?;
        let mut scene = Self { tracer, layout, root, options, checks_origin: false, report };
        if packed.is_some() {
            scene.take_meshes(list, &changes.meshes, false)?;
        }
        scene.follow(list, changes.checks_origin).map(|()| scene)
    }

    /// Adds an update to `list`, and gives the scene as it is afterwards. It refits what has moved,
    /// and rebuilds what is known to be spoiled.
    ///
    /// # Safety
    /// Either the list runs before any other work on the result, and there is no more on `self`. Or
    /// it never runs, as after an error, and there is none on the result.
    pub unsafe fn record_update(
        &self,
        changes: &Changes,
        list: &mut CommandList,
    ) -> Result<Self, Error> {
        self.updated(changes, list, false)
    }

    /// Runs an update, and waits for it. An error changes nothing.
    pub fn update(&mut self, changes: &Changes) -> Result<(), Error> {
        let (device, mut list) = (self.tracer.device().clone(), CommandList::new());
        let moved = self.updated(changes, &mut list, true)?;
        device.execute(list)?;
        let Findings { fault, is_spoiled, .. } = moved.findings();
        if fault.is_none() {
            *self = moved;
        } else {
            // The two share their hierarchies, but this one still has its positions.
            self.tracks().for_each(|track| track.due = Due::Build);
        }
        if fault.is_some() || is_spoiled {
            let mut list = CommandList::new();
            self.follow(&mut list, self.checks_origin)?;
            device.execute(list)?;
        }
        fault.map_or(Ok(()), Err)
    }

    /// Answers queries, until the next update. See [`ArrayScene::origin`].
    pub fn tracer(&self) -> &Tracer {
        &self.tracer
    }

    /// What to pass as [`Rays::scene_origin`](super::Rays::scene_origin), until the next update.
    pub fn origin(&self) -> Option<&Buffer> {
        (!self.root.positions.is_in_place()).then_some(&self.root.positions.frame)
    }

    /// Whether the last update looks for [parts far apart](Findings::is_far_apart). If so, wait for it
    /// and read [`ArrayScene::findings`] before a query.
    pub fn checks_origin(&self) -> bool {
        self.checks_origin
    }

    /// What has been reported by now, with no wait. Until the last update has run, that may be of
    /// earlier ones, or mix them.
    pub fn findings(&self) -> Findings {
        let mut findings = self.report.of_frame();
        if self.origin().is_none() {
            (findings.origin, findings.is_far_apart) = Default::default();
        }
        if let Layout::Instances { nest, meshes } = &self.layout {
            let is_packed = |mesh| !meshes.contains_key(mesh);
            findings.is_far_apart |= nest.far_apart_meshes.iter().any(is_packed)
                || meshes.values().any(|it| it.track.is_far_apart(&self.report));
        }
        let meshes = self.nested().map(|(&mesh, it)| {
            it.track
                .is_spoiled(&self.report)
                .map_err(|cause| Error::BadMesh { mesh, cause: cause.into() })
        });
        let mut all = meshes.chain([self.root.is_spoiled(&self.report)]);
        match all.try_fold(false, |any, own| own.map(|own| any || own)) {
            Ok(is_spoiled) => Findings { is_spoiled, ..findings },
            Err(fault) => Findings { fault: Some(fault), ..findings },
        }
    }

    /// The indices of a mesh that the device builds, as three `u32` for each triangle.
    pub fn faces(&self, mesh: usize) -> Option<&Buffer> {
        self.mesh(mesh).map(|(faces, _)| faces)
    }

    /// Downloads such a mesh's vertices as they were last given, and tells whether that was as `f64`.
    pub fn vertices(&self, mesh: usize) -> Result<Option<(Vec<f64>, bool)>, Error> {
        self.mesh(mesh).map(|(_, track)| self.download(track)).transpose()
    }

    /// The same for the transforms, with three rows each.
    pub fn transforms(&self) -> Result<Option<(Vec<f64>, bool)>, Error> {
        self.tracer.is_instanced().then(|| self.download(&self.root)).transpose()
    }

    fn download(&self, Track { positions, .. }: &Track) -> Result<(Vec<f64>, bool), Error> {
        Ok((positions.download(self.tracer.device())?, positions.is_f64))
    }

    fn mesh(&self, mesh: usize) -> Option<(&Buffer, &Track)> {
        match &self.layout {
            Layout::Mesh { faces, .. } => (mesh == 0).then_some((faces, &self.root)),
            Layout::Instances { meshes, .. } => meshes.get(&mesh).map(|it| (&it.faces, &it.track)),
        }
    }

    fn nested(&self) -> impl Iterator<Item = (&usize, &Nested)> {
        let meshes =
            if let Layout::Instances { meshes, .. } = &self.layout { Some(meshes) } else { None };
        meshes.into_iter().flatten()
    }

    fn tracks(&mut self) -> impl Iterator<Item = &mut Track> {
        let meshes = if let Layout::Instances { meshes, .. } = &mut self.layout {
            Some(meshes)
        } else {
            None
        };
        meshes.into_iter().flatten().map(|(_, it)| &mut it.track).chain([&mut self.root])
    }

    fn updated(
        &self,
        changes: &Changes,
        list: &mut CommandList,
        keeps_earlier: bool,
    ) -> Result<Self, Error> {
        // Not `Clone`: the two share their memory, and only one may be used.
        let (tracer, layout, root) = (self.tracer.clone(), self.layout.clone(), self.root.clone());
        let mut scene = Self { tracer, layout, root, report: self.report.clone(), ..*self };
        scene.take_meshes(list, &changes.meshes, keeps_earlier)?;
        if let Some(transforms) = &changes.transforms {
            require(self.tracer.is_instanced(), || "the scene has no instances to move".into())?;
            scene.root.take(
                self.tracer.device(),
                list,
                (Role::Transforms, transforms),
                keeps_earlier,
            )?;
        }
        scene.follow(list, changes.checks_origin).map(|()| scene)
    }

    /// Copies the vertices, and makes room for the meshes that are new.
    fn take_meshes(
        &mut self,
        list: &mut CommandList,
        changes: &[MeshChange],
        keeps_earlier: bool,
    ) -> Result<(), Error> {
        let device = &self.tracer.device().clone();
        for change @ MeshChange { mesh, vertices, faces } in changes {
            require(faces.is_some() == self.mesh(*mesh).is_none(), || {
                format!("mesh {mesh} needs its faces once")
            })?;
            let Layout::Instances { nest, meshes } = &mut self.layout else {
                require(*mesh == 0, || format!("there is no mesh {mesh}"))?;
                self.root.take(device, list, (Role::Lone, vertices), keeps_earlier)?;
                continue;
            };
            if let Some(known) = meshes.get_mut(mesh) {
                known.track.take(device, list, (Role::Nested, vertices), keeps_earlier)?;
                continue;
            }
            let (builder, faces, positions) =
                new_mesh(device, list, (Role::Nested, change), self.options)?;
            let track = Track::new(positions, builder.status(), mesh.saturating_add(1));
            meshes.insert(
                *mesh,
                Nested { member: nest.add(device, *mesh, builder)?.into(), faces, track },
            );
        }
        if let Layout::Instances { nest, .. } = &mut self.layout
            && changes.iter().any(|change| change.faces.is_some())
        {
            nest.record_growth(device, list)?;
            self.tracer = nest.top.tracer(device, &nest.scene);
        }
        Ok(())
    }

    /// Adds the builds and refits that are due, the meshes' before the top level's.
    fn follow(&mut self, list: &mut CommandList, checks_origin: bool) -> Result<(), Error> {
        let mut has_f64 = self.tracks().any(|track| track.positions.is_f64);
        let Self { tracer, layout, root, report, .. } = self;
        let (device, scene) = (tracer.device(), tracer.buffer());
        if let Layout::Instances { nest, meshes } = layout {
            has_f64 |= nest.has_recentred_meshes || !nest.far_apart_meshes.is_empty();
            for Nested { member, faces, track } in meshes.values_mut() {
                let Some(pass) = track.take_pass(report) else { continue };
                let positions = &track.positions;
                // SAFETY: the builder was made of these faces. A track's first pass is a build, and
                // the root's follows.
                unsafe {
                    positions.record_localize(device, list, (&[faces], member.builder.count()));
                    nest.record_mesh(list, member, [&positions.localized, &positions.frame], pass)?;
                    if positions.is_f64 {
                        positions.record_check(
                            device,
                            list,
                            (&[faces], member.builder.count()),
                            scene,
                        );
                        track.record_frame(list, report)?;
                    }
                }
                track.record_report(list, report)?;
                root.due = root.due.max(Due::Refit);
            }
        }
        let Some(pass) = root.take_pass(report) else { return Ok(()) };
        let positions = &root.positions;
        self.checks_origin = has_f64 || checks_origin && !positions.is_in_place();
        let (tables, count) = match &*layout {
            Layout::Mesh { builder, faces } => (vec![faces], builder.count()),
            Layout::Instances { nest, .. } => (nest.tables().into(), nest.top.count()),
        };
        // SAFETY: the tables and the scene are the builder's, and a track's first pass is a build.
        unsafe {
            if tracer.is_instanced() && !self.checks_origin {
                positions.record_limit(device, list, &tables);
            }
            positions.record_localize(device, list, (&tables, count));
            match &*layout {
                Layout::Mesh { builder, .. } => {
                    builder.record(list, &positions.localized, scene, pass)
                }
                Layout::Instances { nest, .. } => {
                    nest.top.record(list, &positions.localized, scene, pass)
                }
            }?;
            if self.checks_origin {
                positions.record_check(device, list, (&tables, count), scene);
            }
        }
        if !positions.is_in_place() {
            root.record_frame(list, report)?;
        }
        root.record_report(list, report)
    }
}

/// A mesh's builder, its packed faces and its vertices.
fn new_mesh(
    device: &Device,
    list: &mut CommandList,
    (role, MeshChange { vertices, faces, .. }): (Role, &MeshChange),
    options: MeshOptions,
) -> Result<(Builder<Mesh>, Buffer, Positions), Error> {
    let are_faces = |it: &&Table| {
        it.shape[1..] == [1, 3] && matches!(it.array.element, Element::Int32 | Element::Int64)
    };
    let faces = faces.as_ref().filter(are_faces);
    let faces = faces.ok_or_else(|| {
        Error::InvalidArgument("a new mesh needs three integers for each face".into())
    })?;
    let faces = faces.record_gather(device, list, None)?;
    let positions = Positions::record(device, list, (role, vertices), None, false)?;
    Ok((Mesh::builder(device, &positions.localized, Some(&faces), options)?, faces, positions))
}
