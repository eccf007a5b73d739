//! Making a scene from arguments. The device builds what lies on it, and the CPU packs the rest.

use crate::boundary::abandonable;
use crate::bvh::Bvh;
use crate::error::{Result, TraceResult, invalid};
use crate::geometry::{Geometry, Part, Positions};
use crate::library::{Direct, Library, Numbers, Object};
use crate::moving::{Moving, if_it_fits};
use crate::scene::{ALL, Scene};
use crate::update::{Counts, position_view, read_positions};
use crate::view::View;
use crate::{devices, host, tables};
use occlude_gpu::Gpu;
use occlude_mesh::{Scenery, Transparency};
use occlude_pack::Instance;
use occlude_pack::assembly::{Assembly, Shape};
use occlude_trace::arrays::{Changes, MeshChange};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// A mesh whose vertices lie on the scene's device.
struct DeviceMesh {
    index: usize,
    vertices: View,
    faces: View,
    /// The faces, if they lie on the host.
    checked: Option<Vec<[u32; 3]>>,
}

pub fn mesh<'py>(
    [vertices, faces]: [&Object<'py>; 2],
    device: Option<&Object<'py>>,
    distinct_faces: bool,
) -> Result<Scene> {
    let py = vertices.py();
    let library = Library::of(py, &[vertices])?;
    let gpu = devices::choose(py, device, library.cuda_ordinal()?)?;
    if let Some(direct) = library.direct(gpu)? {
        let mesh = DeviceMesh::new(0, "", mesh_views(&library, "", [vertices, faces])?)?;
        let rest = Geometry::mesh(&Positions { values: Vec::new(), is_f32: true }, Vec::new());
        if let Some(scene) =
            py.detach(|| built(gpu, &direct, rest, &[mesh], None, distinct_faces))?
        {
            return Ok(scene);
        }
    }
    let (vertices, indices) = read_mesh("", [vertices, faces])?;
    packed(py, gpu, Geometry::mesh(&vertices, indices), distinct_faces)
}

pub fn instanced<'py>(
    [meshes, mesh_ids, transforms]: [&Object<'py>; 3],
    masks: Option<&Object<'py>>,
    device: Option<&Object<'py>>,
    distinct_faces: bool,
) -> Result<Scene> {
    let py = meshes.py();
    let pair = |(index, mesh): (usize, PyResult<Object<'py>>)| {
        let pair = mesh?.extract::<[Object; 2]>();
        pair.map_err(|_| invalid(format!("meshes[{index}] must be a pair (vertices, faces)")))
    };
    let meshes = meshes.try_iter()?.enumerate().map(pair).collect::<Result<Vec<_>>>()?;
    let arrays = [transforms].into_iter().chain(meshes.iter().map(|[vertices, _]| vertices));
    let library = Library::of(py, &Vec::from_iter(arrays.chain([mesh_ids])))?;
    let gpu = devices::choose(py, device, library.cuda_ordinal()?)?;
    if let Some(direct) = library.direct(gpu)? {
        let mut on_device = Vec::new();
        for (index, [vertices, faces]) in meshes.iter().enumerate() {
            let views = mesh_views(&library, &context(index), [vertices, faces])?;
            if !views[0].on_host {
                on_device.push(DeviceMesh::new(index, &context(index), views)?);
            }
        }
        let transforms = position_view(&library, Part::Transforms, transforms, None)?;
        if transforms.on_host {
            // These can be refused at once.
            read_positions(&transforms)?;
        }
        let rest = unplaced(&meshes, &on_device, (mesh_ids, masks), transforms.shape[0])?;
        let build = || built(gpu, &direct, rest, &on_device, Some(&transforms), distinct_faces);
        if let Some(scene) = py.detach(build)? {
            return Ok(scene);
        }
    }
    let transforms = position_view(&Library::numpy(py)?, Part::Transforms, transforms, None)?;
    let geometry = unplaced(&meshes, &[], (mesh_ids, masks), transforms.shape[0])?;
    packed(py, gpu, geometry.with(Part::Transforms, &read_positions(&transforms)?), distinct_faces)
}

/// Instances that are scaled to a point, of meshes that are empty if they are `on_device`.
fn unplaced<'py>(
    meshes: &[[Object<'py>; 2]],
    on_device: &[DeviceMesh],
    (mesh_ids, masks): (&Object<'py>, Option<&Object<'py>>),
    count: usize,
) -> Result<Geometry> {
    let (mut assembly, mut has_f32_vertices) = (Assembly::default(), true);
    // First, since it raises for transforms that are broadcast beyond any memory.
    assembly.instances = host::reserved(count)?;
    for (index, [vertices, faces]) in meshes.iter().enumerate() {
        if on_device.binary_search_by_key(&index, |mesh| mesh.index).is_ok() {
            assembly.shapes.push(Shape::default());
            continue;
        }
        let (vertices, indices) = read_mesh(&context(index), [vertices, faces])?;
        let mesh = Assembly::from(vertices.with_indices(indices));
        mesh.check().map_err(|why| invalid(format!("{}{why}", context(index))))?;
        assembly.shapes.extend(mesh.shapes);
        has_f32_vertices &= vertices.is_f32;
    }
    let numpy = Library::numpy(mesh_ids.py())?;
    let for_each = |name, value| {
        let view = numpy.view(name, value, Numbers::Integer)?;
        if view.shape.is_empty() {
            return Ok(host::integers(name, &view)?.repeat(count));
        }
        view.require_shape(name, &[Some(count)], &format!("({count},), like transforms"))?;
        host::integers(name, &view)
    };
    let masks = masks.map_or_else(|| Ok(vec![ALL; count]), |masks| for_each("masks", masks))?;
    let instance = |(mesh, mask)| Instance { mesh, transform: [[0.0; 4]; 3], mask };
    assembly.instances.extend(for_each("mesh_ids", mesh_ids)?.into_iter().zip(masks).map(instance));
    Ok(Geometry { assembly, is_instanced: true, has_f32_vertices, has_f32_transforms: true })
}

pub fn load(
    py: Python<'_>,
    path: PathBuf,
    device: Option<&Object<'_>>,
    is_instanced: bool,
    transparency: Transparency,
) -> Result<Scene> {
    let read = move || {
        let mut assembly = Scenery::read(path, transparency)?.assembly;
        if !is_instanced {
            assembly = assembly.flatten_all()?.into();
        }
        Ok(Geometry { assembly, is_instanced, has_f32_vertices: false, has_f32_transforms: false })
    };
    let geometry = py.detach(|| abandonable(read))?;
    packed(py, devices::choose(py, device, None)?, geometry, false)
}

fn packed(
    py: Python<'_>,
    gpu: &'static Gpu,
    geometry: Geometry,
    distinct_faces: bool,
) -> Result<Scene> {
    let counts = Counts::new(&geometry);
    Ok(Scene::new(gpu, py.detach(|| Bvh::packed(gpu, geometry, distinct_faces))?, counts))
}

/// Waits only to learn whether faces on the device are sound. `None` if the scene is too large for
/// the device's builder.
fn built(
    gpu: &'static Gpu,
    direct: &Direct,
    rest: Geometry,
    meshes: &[DeviceMesh],
    transforms: Option<&View>,
    distinct_faces: bool,
) -> Result<Option<Scene>> {
    let (mut counts, rest) = (Counts::new(&rest), Arc::new(rest));
    meshes.iter().for_each(|mesh| counts.vertices[mesh.index] = mesh.vertices.shape[0]);
    let packed = rest.is_instanced.then(|| rest.pack(Some([0.0; 3]))).transpose()?;
    let table = |view| tables::of_view(gpu, Some(direct), view);
    let build = || {
        let changes = meshes.iter().map(|DeviceMesh { index, vertices, faces, checked }| {
            let faces =
                checked.as_ref().map_or_else(|| table(faces), |it| tables::faces(gpu, it))?;
            Ok(MeshChange { mesh: *index, vertices: table(vertices)?, faces: Some(faces) })
        });
        let changes = Changes {
            meshes: changes.collect::<TraceResult<_>>()?,
            transforms: transforms.map(table).transpose()?,
            checks_origin: false,
        };
        let moving = Moving::new(
            gpu,
            (rest, packed.as_ref()),
            distinct_faces,
            &changes,
            Some(&direct.stream),
        )?;
        if meshes.iter().any(|mesh| mesh.checked.is_none()) {
            moving.order().check()?;
        }
        Ok(Scene::new(gpu, Bvh::moving(moving, distinct_faces), counts))
    };
    if_it_fits(build())
}

impl DeviceMesh {
    fn new(index: usize, context: &str, [vertices, faces]: [View; 2]) -> Result<Self> {
        let checked = faces.on_host.then(|| read_faces(context, &faces)).transpose()?;
        let (indices, count) =
            (checked.as_deref().unwrap_or(&[]).as_flattened(), vertices.shape[0]);
        if let Some(at) = indices.iter().position(|&index| index as usize >= count) {
            let why = occlude_pack::Error::IndexOutOfRange {
                triangle: at / 3,
                index: indices[at],
                vertices: count,
            };
            return Err(invalid(format!("{context}{why}")));
        }
        Ok(Self { index, vertices, faces, checked })
    }
}

/// What goes before an argument's name in errors.
fn context(mesh: usize) -> String {
    format!("meshes[{mesh}]: ")
}

fn mesh_views<'py>(
    library: &Library<'py>,
    context: &str,
    mesh: [&Object<'py>; 2],
) -> Result<[View; 2]> {
    let view = |name, value, numbers| -> Result<View> {
        let name = format!("{context}{name}");
        let view = library.view(&name, value, numbers)?;
        view.require_shape(&name, &[None, Some(3)], "(N, 3)").map(|()| view)
    };
    Ok([view("vertices", mesh[0], Numbers::Real)?, view("faces", mesh[1], Numbers::Integer)?])
}

fn read_mesh(context: &str, mesh: [&Object<'_>; 2]) -> Result<(Positions, Vec<[u32; 3]>)> {
    let [vertices, faces] = mesh_views(&Library::numpy(mesh[0].py())?, context, mesh)?;
    Ok((read_positions(&vertices)?, read_faces(context, &faces)?))
}

fn read_faces(context: &str, faces: &View) -> Result<Vec<[u32; 3]>> {
    Ok(host::integers(&format!("{context}faces"), faces)?.as_chunks().0.to_vec())
}
