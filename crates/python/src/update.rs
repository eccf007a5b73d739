//! Making a scene from arguments, and moving it.

use crate::boundary::abandonable;
use crate::bvh::Bvh;
use crate::devices;
use crate::error::{Result, invalid, require};
use crate::geometry::{Geometry, Part, Positions};
use crate::host;
use crate::library::{Direct, Library, Numbers, Object};
use crate::moving::Moving;
use crate::scene::{ALL, Scene};
use crate::view::View;
use occlude_mesh::{Scenery, Transparency};
use occlude_pack::Instance;
use occlude_pack::assembly::Assembly;
use occlude_trace::arrays::{AFFINE_TOLERANCE, Array};
use pyo3::prelude::*;
use std::path::PathBuf;

/// How many positions each part has. No update changes that.
pub struct Counts {
    /// For each mesh.
    pub vertices: Vec<usize>,
    /// `None` in a scene that is not instanced.
    pub instances: Option<usize>,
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
        let [vertices, faces] = mesh_views(&library, "", [vertices, faces])?;
        // The local origin of `f64` vertices is chosen on the host.
        if vertices.is_f32() {
            let counts = Counts { vertices: vec![vertices.shape[0]], instances: None };
            let counted = |view: &View| rows(&direct, view).map(|array| (array, view.shape[0]));
            let build =
                || Moving::mesh(gpu, [counted(&vertices)?, counted(&faces)?], &direct.stream);
            if let Some(built) = py.detach(build)? {
                return Ok(Scene::new(gpu, Bvh::moving(built, distinct_faces), counts));
            }
        }
    }
    let (vertices, indices) = read_mesh("", [vertices, faces])?;
    packed(py, gpu, Geometry::mesh(&vertices, indices), distinct_faces)
}

pub fn instanced<'py>(
    [meshes, mesh_ids, transforms]: [&Object<'py>; 3],
    masks: Option<&Object<'py>>,
    device: Option<&Object<'py>>,
) -> Result<Scene> {
    let (py, mut assembly) = (meshes.py(), Assembly::default());
    let mut holder = Library::of(py, &[transforms, mesh_ids])?.cuda_ordinal()?;
    let mut has_f32_vertices = true;
    for (index, mesh) in meshes.try_iter()?.enumerate() {
        let pair = mesh?.extract::<[Object; 2]>();
        let [vertices, faces] =
            pair.map_err(|_| invalid(format!("meshes[{index}] must be a pair (vertices, faces)")))?;
        holder = holder.or(Library::of(py, &[&vertices])?.cuda_ordinal()?);
        let (vertices, indices) = read_mesh(&format!("meshes[{index}]: "), [&vertices, &faces])?;
        let mesh = Assembly::from(vertices.with_indices(indices));
        mesh.check().map_err(|why| invalid(format!("meshes[{index}]: {why}")))?;
        assembly.shapes.extend(mesh.shapes);
        has_f32_vertices &= vertices.is_f32;
    }
    let numpy = Library::numpy(py)?;
    let transforms = read_positions(&position_view(&numpy, Part::Transforms, transforms, None)?)?;
    let count = transforms.transforms().len();
    let for_each = |name, value| {
        let view = numpy.view(name, value, Numbers::Integer)?;
        if view.shape.is_empty() {
            return Ok(host::integers(name, &view)?.repeat(count));
        }
        view.require_shape(name, &[Some(count)], &format!("({count},), like transforms"))?;
        host::integers(name, &view)
    };
    let masks = masks.map_or_else(|| Ok(vec![ALL; count]), |masks| for_each("masks", masks))?;
    let all = for_each("mesh_ids", mesh_ids)?.into_iter().zip(transforms.transforms()).zip(masks);
    assembly.instances =
        all.map(|((mesh, &transform), mask)| Instance { mesh, transform, mask }).collect();
    let geometry = Geometry {
        assembly,
        is_instanced: true,
        has_f32_vertices,
        has_f32_transforms: transforms.is_f32,
    };
    packed(py, devices::choose(py, device, holder)?, geometry, false)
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
    gpu: &'static occlude_gpu::Gpu,
    geometry: Geometry,
    distinct_faces: bool,
) -> Result<Scene> {
    let Assembly { shapes, instances, .. } = &geometry.assembly;
    let counts = Counts {
        vertices: shapes.iter().map(|shape| shape.positions.len()).collect(),
        instances: geometry.is_instanced.then_some(instances.len()),
    };
    Ok(Scene::new(gpu, py.detach(|| Bvh::packed(gpu, geometry, distinct_faces))?, counts))
}

pub fn update<'py>(py: Python<'py>, scene: &Scene, parts: &[(Part, &Object<'py>)]) -> Result<()> {
    require(!parts.is_empty(), || "update needs vertices or transforms".into())?;
    let view = |library: &Library<'py>, part, value| {
        position_view(library, part, value, Some(scene.counts.of(part)?))
    };
    if let [(part, value)] = *parts
        && let library = Library::of(py, &[value])?
        && let Some(direct) = library.direct(scene.gpu)?
        && let view = view(&library, part, value)?
        && view.is_f32()
        && py.detach(|| {
            let (from, is_square) = (rows(&direct, &view)?, view.shape.ends_with(&[4, 4]));
            scene.write().enqueue_update(part, &from, is_square, &direct.stream)
        })?
    {
        return Ok(());
    }
    let numpy = Library::numpy(py)?;
    let views = parts.iter().map(|&(part, value)| Ok((part, view(&numpy, part, value)?)));
    let views = views.collect::<Result<Vec<_>>>()?;
    py.detach(|| {
        let parts = views.iter().map(|(part, view)| Ok((*part, read_positions(view)?)));
        scene.write().update(scene.gpu, &parts.collect::<Result<Vec<_>>>()?)
    })
}

impl Counts {
    fn of(&self, part: Part) -> Result<usize> {
        match part {
            Part::Vertices(mesh) => self.vertices.get(mesh).copied().ok_or_else(|| {
                invalid(format!("there is no mesh {mesh}: the scene has {}", self.vertices.len()))
            }),
            Part::Transforms => self.instances.ok_or_else(|| {
                invalid("the scene has no instances to transform; make it with Scene.instanced")
            }),
        }
    }
}

/// `context` goes before an argument's name in errors.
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
    let indices = host::integers(&format!("{context}faces"), &faces)?;
    Ok((read_positions(&vertices)?, indices.as_chunks().0.to_vec()))
}

fn position_view<'py>(
    library: &Library<'py>,
    part: Part,
    value: &Object<'py>,
    count: Option<usize>,
) -> Result<View> {
    let n = count.map_or("N".into(), |count| count.to_string());
    if let Part::Vertices(_) = part {
        let view = library.view("vertices", value, Numbers::Real)?;
        return view
            .require_shape("vertices", &[count, Some(3)], &format!("({n}, 3)"))
            .map(|()| view);
    }
    let view = library.view("transforms", value, Numbers::Real)?;
    let rows = Some(if view.shape.get(1) == Some(&4) { 4 } else { 3 });
    let wanted = format!("({n}, 3, 4) or ({n}, 4, 4)");
    view.require_shape("transforms", &[count, rows, Some(4)], &wanted).map(|()| view)
}

/// Vertices or transforms on the host. A square matrix loses its last row.
fn read_positions(view: &View) -> Result<Positions> {
    let mut values = host::reals(view)?;
    if view.shape.ends_with(&[4, 4]) {
        let matrices = values.as_chunks::<16>().0;
        let is_near =
            |(found, wanted): (&f64, f64)| (found - wanted).abs() < AFFINE_TOLERANCE.into();
        let is_affine = |matrix: &[f64; 16]| matrix[12..].iter().zip([0., 0., 0., 1.]).all(is_near);
        if let Some(at) = matrices.iter().position(|matrix| !is_affine(matrix)) {
            return Err(invalid(format!(
                "the last row of transforms[{at}] is {:?}, not [0, 0, 0, 1]; the translation \
                 belongs in the last column",
                &matrices[at][12..]
            )));
        }
        values = matrices.iter().flat_map(|matrix| &matrix[..12]).copied().collect();
    }
    Ok(Positions { values, is_f32: view.is_f32() })
}

/// Vertices, faces or transforms, along the axes that a gather takes.
fn rows(direct: &Direct, view: &View) -> Result<Array> {
    let middle = if view.shape.len() == 3 { view.strides[1] } else { 0 };
    direct.array(view, [view.strides[0], middle, view.strides[view.shape.len() - 1]], 0)
}
