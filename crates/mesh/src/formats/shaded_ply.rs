//! Writes a mesh as PLY, with a number and a colour at each vertex.

use crate::Mesh;
use std::io::{self, Write};

pub(crate) fn write_shaded_ply(
    out: &mut dyn Write,
    mesh: &Mesh,
    values: &[f64],
    colour: impl Fn(f64) -> [u8; 3],
) -> io::Result<()> {
    let (vertices, faces) = (mesh.positions.len(), mesh.triangles.len());
    if values.len() != vertices {
        return Err(io::Error::other(format!("{} values for {vertices} vertices", values.len())));
    }
    let fits_float = mesh.positions.as_flattened().iter().all(|&x| f64::from(x as f32) == x);
    let coordinate = if fits_float { "float" } else { "double" };
    write!(
        out,
        "ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\n\
         property {coordinate} x\nproperty {coordinate} y\nproperty {coordinate} z\n\
         property uchar red\nproperty uchar green\nproperty uchar blue\nproperty float quality\n\
         element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
    )?;
    for (position, &value) in mesh.positions.iter().zip(values) {
        if fits_float {
            out.write_all(position.map(|x| (x as f32).to_le_bytes()).as_flattened())?;
        } else {
            out.write_all(position.map(f64::to_le_bytes).as_flattened())?;
        }
        out.write_all(&colour(value))?;
        out.write_all(&(value as f32).to_le_bytes())?;
    }
    for triangle in &mesh.triangles {
        out.write_all(&[3])?;
        out.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
    }
    Ok(())
}
