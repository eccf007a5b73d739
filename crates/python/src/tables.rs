//! Vertices, faces and transforms on the device, as an `ArrayScene` takes them.

use crate::error::TraceResult;
use crate::geometry::Geometry;
use crate::host::bytes_of;
use crate::library::Direct;
use crate::view::View;
use bytemuck::Pod;
use occlude_trace::Device;
use occlude_trace::arrays::{Array, Element, Table};

/// A view where it lies, or without `direct` a copy of one on the host.
pub fn of_view(device: &Device, direct: Option<&Direct>, view: &View) -> TraceResult<Table> {
    let buffer = direct.map_or_else(|| device.upload(bytes_of(view)), |it| it.buffer(view))?;
    let (last, is_matrix) = (view.shape.len() - 1, view.shape.len() == 3);
    let (rows, row_stride) = if is_matrix { (view.shape[1], view.strides[1]) } else { (1, 0) };
    let array = view.array(buffer, [view.strides[0], row_stride, view.strides[last]], 0);
    Ok(Table { array, shape: [view.shape[0], rows, view.shape[last]].map(|size| size as u64) })
}

pub fn faces(device: &Device, faces: &[[u32; 3]]) -> TraceResult<Table> {
    upload(device, faces, Element::Int32, [1, 3])
}

/// In the type that they were given in.
pub fn transforms(device: &Device, geometry: &Geometry) -> TraceResult<Table> {
    let wide = geometry.assembly.instances.iter().map(|instance| instance.transform);
    if geometry.is_instanced && !geometry.has_f32_transforms {
        return upload(device, &Vec::from_iter(wide), Element::F64, [3, 4]);
    }
    let narrow = wide.map(|rows| rows.map(|row| row.map(|x| x as f32)));
    upload(device, &Vec::from_iter(narrow), Element::F32, [3, 4])
}

fn upload<T: Pod>(
    device: &Device,
    items: &[T],
    element: Element,
    [rows, columns]: [u64; 2],
) -> TraceResult<Table> {
    let (buffer, strides) =
        (device.upload(items)?, [rows * columns, columns, 1].map(|it| it as i64));
    let array = Array { buffer, element, first: 0, strides, component_stride: 0 };
    Ok(Table { array, shape: [items.len() as u64, rows, columns] })
}
