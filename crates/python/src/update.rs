//! Moving a scene, and reading vertices and transforms from arguments.

use crate::error::{Result, TraceResult, invalid, require};
use crate::geometry::{Geometry, Part, Positions};
use crate::library::{Library, Numbers, Object};
use crate::moving::if_it_fits;
use crate::scene::Scene;
use crate::view::View;
use crate::{host, tables};
use occlude_trace::arrays::AFFINE_TOLERANCE;
use pyo3::prelude::*;

/// How many positions each part has. No update changes that.
pub struct Counts {
    /// For each mesh.
    pub vertices: Vec<usize>,
    /// `None` in a scene that is not instanced.
    pub instances: Option<usize>,
}

pub fn update<'py>(py: Python<'py>, scene: &Scene, parts: &[(Part, &Object<'py>)]) -> Result<()> {
    require(!parts.is_empty(), || "update needs vertices or transforms".into())?;
    let views = |library: &Library<'py>| {
        let view = |&(part, value)| {
            Ok((part, position_view(library, part, value, Some(scene.counts.of(part)?))?))
        };
        parts.iter().map(view).collect::<Result<Vec<_>>>()
    };
    let (library, numpy) =
        (Library::of(py, &Vec::from_iter(parts.iter().map(|it| it.1)))?, Library::numpy(py)?);
    let direct = library.direct(scene.gpu)?;
    let (given, direct) =
        (views(if direct.is_some() { &library } else { &numpy })?, direct.as_ref());
    let follow = || {
        let tables =
            given.iter().map(|(part, view)| Ok((*part, tables::of_view(scene.gpu, direct, view)?)));
        let tables = tables.collect::<TraceResult<_>>()?;
        scene.write().update(tables, direct.map(|it| &it.stream))
    };
    if if_it_fits(py.detach(follow))? == Some(true) {
        return Ok(());
    }
    let on_host = views(&numpy)?;
    py.detach(|| {
        let parts = on_host.iter().map(|(part, view)| Ok((*part, read_positions(view)?)));
        scene.write().repack(scene.gpu, &parts.collect::<Result<Vec<_>>>()?)
    })
}

impl Counts {
    pub fn new(Geometry { assembly, is_instanced, .. }: &Geometry) -> Self {
        let vertices = assembly.shapes.iter().map(|shape| shape.positions.len()).collect();
        Self { vertices, instances: is_instanced.then_some(assembly.instances.len()) }
    }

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

pub fn position_view<'py>(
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
pub fn read_positions(view: &View) -> Result<Positions> {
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
