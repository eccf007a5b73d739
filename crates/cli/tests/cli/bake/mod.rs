mod faults;
mod outputs;
mod points;
mod sides;
mod texture;
mod vertices;

use crate::shapes::{Shape, block};
use crate::{Folder, assert_within, messages, png};
use glam::{DAffine3, DQuat, DVec3};

fn bake(shape: &Shape, files: &[(&str, &str)], options: &str) -> Vec<f64> {
    let folder = Folder::with(&[&[("mesh.obj", &*shape.obj())], files].concat());
    folder.run(&format!("bake mesh.obj -o open.csv {options}"));
    folder.table("open.csv").concat()
}

fn bake_at(shape: &Shape, points: &str, options: &str) -> Vec<f64> {
    bake(shape, &[("points.csv", points)], &format!("--points points.csv {options}"))
}

/// Solids with blunt and sharp corners, slivers, and a tiny face among large ones.
fn convex_solids() -> Vec<Shape> {
    let mut chamfered = Shape::cube();
    let cut = 1.0 - 1e-5;
    chamfered
        .vertices
        .splice(7.., [[cut, 1.0, 1.0], [1.0, cut, 1.0], [1.0, 1.0, cut]].map(DVec3::from));
    let faces = [(1, vec![4, 5, 8, 7, 6]), (3, vec![2, 6, 7, 9, 3]), (5, vec![1, 3, 9, 8, 5])];
    faces.into_iter().for_each(|(at, face)| chamfered.faces[at] = face);
    chamfered.faces.push(vec![7, 8, 9]);
    // A blunt cone whose tip is cut off by less than `f32` resolves.
    let mut stub = Shape::disc(7, 1.0, 0.0).and(Shape::disc(7, 2e-7, -0.1).inside_out());
    stub.faces.extend((0..7).map(|i| vec![i, i + 7, (i + 1) % 7 + 7, (i + 1) % 7]));
    vec![
        stub,
        Shape::cube(),
        chamfered,
        Shape::disc(3, 1.0, 0.0).cone([5.0, -1.0, 3.0]),
        Shape::disc(5, 0.01, 0.0).cone([0.1, -1.0, 0.0]),
        Shape::disc(200, 1.0, 0.0).cone([0.3, -0.1, 0.0]),
    ]
}

/// Scales from 1e-12 to 1e12, turned or not, at the origin and as far out as map coordinates.
fn placements() -> impl Iterator<Item = DAffine3> {
    let turned = DQuat::from_scaled_axis(DVec3::new(0.4, -1.1, 0.7));
    [(1.0, DQuat::IDENTITY, 0.0), (1e-12, turned, 3.0), (1e12, turned, 0.0), (0.37, turned, 1e7)]
        .into_iter()
        .map(|(scale, turn, offset)| {
            let offset = DVec3::new(0.3, 1.0, -0.1) * offset * scale;
            DAffine3::from_scale_rotation_translation(DVec3::splat(scale), turn, offset)
        })
}
