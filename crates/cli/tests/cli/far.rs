//! Moving a mesh and its rays together changes no answer, whatever else the file holds.

use crate::shapes::Shape;
use crate::{Folder, in_workspace};
use glam::{DAffine3, DVec3};
use occlude_mesh::Mesh;
use std::io::Write;

const SITE: DVec3 = DVec3::new(500_000.0, 5_000_000.0, 0.0);

/// A wall, and a balcony one deep at a height of three.
fn balcony(at: DVec3) -> Shape {
    let wall = [[0.0, 0.0, 0.0], [10.0, 0.0, 0.0], [10.0, 0.0, 10.0], [0.0, 0.0, 10.0]];
    let floor = [[0.0, 0.0, 3.0], [10.0, 0.0, 3.0], [10.0, -1.0, 3.0], [0.0, -1.0, 3.0]];
    Shape::polygon(wall).and(Shape::polygon(floor)).moved(DAffine3::from_translation(at))
}

fn cube(at: DVec3) -> Shape {
    Shape::cube().moved(DAffine3::from_translation(at))
}

fn ground() -> Shape {
    Shape::polygon([[-1e7, -1e7, -1.0], [1e7, -1e7, -1.0], [1e7, 1e7, -1.0], [-1e7, 1e7, -1.0]])
}

fn table(rays: impl IntoIterator<Item = (DVec3, DVec3)>) -> String {
    let row = |(o, d): (DVec3, DVec3)| format!("{},{},{},{},{},{}\n", o.x, o.y, o.z, d.x, d.y, d.z);
    rays.into_iter().map(row).collect()
}

/// Rays that pass the wall and the balcony's edges within a fifth, at each place in turn.
#[track_caller]
fn assert_balconies_are_resolved(name: &str, file: &[u8], places: &[DVec3]) {
    let cases = [
        ([5.0, 0.2, 1.0], DVec3::NEG_Y, 1.0),
        ([5.0, -1.2, 1.0], DVec3::Z, 0.0),
        ([10.01, -0.5, 1.0], DVec3::Z, 0.0),
        ([5.0, -0.5, 2.9], DVec3::Z, 1.0),
    ];
    let rays = cases.iter().flat_map(|it| places.iter().map(|&at| (at + DVec3::from(it.0), it.1)));
    let folder = Folder::with(&[("rays", &table(rays))]);
    std::fs::write(folder.path(name), file).unwrap();
    folder.run(&format!("trace {name} rays -o out.csv"));
    let expected: Vec<_> = cases.iter().flat_map(|it| vec![it.2; places.len()]).collect();
    assert_eq!(folder.table("out.csv").concat(), expected, "{name} at {places:?}");
}

#[test]
fn a_mesh_that_fits_f32_is_resolved_however_it_lies_far_out() {
    for at in [SITE, DVec3::X * -8e6, DVec3::Y * 5e6, DVec3::Z * 5e6] {
        assert_balconies_are_resolved("a.obj", balcony(at).obj().as_bytes(), &[at]);
    }
}

#[test]
fn no_other_object_takes_the_precision() {
    let speck = Shape::polygon([DVec3::ZERO, DVec3::X, DVec3::Y]);
    let spike = Shape::polygon([DVec3::ZERO, SITE - DVec3::Z, SITE - 2.0 * DVec3::Z]);
    // A cube has more triangles than the balcony.
    for other in [speck, spike, cube(DVec3::ZERO), cube(-SITE), ground(), ground().and(cube(-SITE))]
    {
        assert_balconies_are_resolved("a.obj", balcony(SITE).and(other).obj().as_bytes(), &[SITE]);
    }
}

#[test]
fn models_that_lie_far_apart_are_each_resolved() {
    let places = [DVec3::ZERO, SITE, -SITE, DVec3::splat(3e9)];
    let all = places.map(balcony).into_iter().reduce(Shape::and).unwrap();
    assert_balconies_are_resolved("a.obj", all.obj().as_bytes(), &places);
}

#[test]
fn binary_files_of_f32_are_resolved_far_out() {
    let Shape { vertices, faces } = balcony(SITE);
    let corners = faces.iter().flat_map(|face| [0, 1, 2, 0, 2, 3].map(|i| vertices[face[i]]));
    let corners: Vec<[f32; 3]> = corners.map(|vertex| vertex.as_vec3().into()).collect();
    let bytes: &[u8] = bytemuck::cast_slice(&corners);

    let facets = bytes.chunks(36).flat_map(|triangle| [&[0; 12], triangle, &[0; 2]].concat());
    let stl = [vec![0; 80], 4u32.to_le_bytes().into(), facets.collect()].concat();
    let header = "ply\nformat binary_little_endian 1.0\nelement vertex 12\nproperty float x\n\
        property float y\nproperty float z\nelement face 4\n\
        property list uchar uchar vertex_indices\nend_header\n";
    let faces: Vec<u8> = (0..12).step_by(3).flat_map(|i| [3, i, i + 1, i + 2]).collect();
    let ply = [header.as_bytes(), bytes, &faces].concat();
    let json = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3",
            "min": [500_000, 4_999_999, 0], "max": [500_010, 5_000_000, 10]}],
        "bufferViews": [{"buffer": 0, "byteLength": 144}], "buffers": [{"byteLength": 144}],
    });
    let json = format!("{:512}", json.to_string());
    let word = |value: u32| value.to_le_bytes();
    let head = [*b"glTF", word(2), word(28 + 512 + 144), word(512), *b"JSON"];
    let glb = [head.as_flattened(), json.as_bytes(), &word(144), b"BIN\0", bytes].concat();
    for (name, file) in [("a.stl", stl), ("a.ply", ply), ("a.glb", glb)] {
        assert_balconies_are_resolved(name, &file, &[SITE]);
    }
}

#[test]
fn a_sensor_under_a_far_balcony_stays_in_its_shade() {
    let speck = Shape::polygon([DVec3::ZERO, DVec3::X, DVec3::Y]);
    for shape in [balcony(SITE), balcony(SITE).and(speck)] {
        let folder = Folder::with(&[
            ("a.obj", &shape.obj()),
            ("at.csv", "x,y,z,nx,ny,nz\n500005,5000000,2.5,0,-1,0\n500005,5000000,0.5,0,-1,0\n"),
            ("sun.csv", "dx,dy,dz,hours\n0,-1,2,8\n"),
        ]);
        folder.run("bake a.obj --points at.csv --directions sun.csv -o out.csv");
        assert_eq!(folder.table("out.csv").concat(), [0.0, 8.0]);
    }
}

#[test]
fn a_town_gives_the_same_hits_at_any_offset() {
    let path = in_workspace("../shared/meshes/delft.obj");
    if !path.exists() {
        return writeln!(std::io::stderr(), "skipped: {} is absent", path.display()).unwrap();
    }
    let town = Mesh::read(path).unwrap();
    // On this grid, every offset below adds exactly.
    let snap = |point: DVec3| (point * 262_144.0).round() / 262_144.0;
    let town = Shape {
        vertices: town.positions.iter().map(|&vertex| snap(vertex.into())).collect(),
        faces: town.triangles.iter().map(|it| it.map(|index| index as usize).into()).collect(),
    };
    let hits = |offset: DVec3| {
        // Each grazes a vertex, so the least change would show.
        let direction = DVec3::new(1.0, 2.0, 0.5);
        let rays = town.vertices.iter().step_by(8).map(|&at| (at + offset - direction, direction));
        let moved = town.clone().moved(DAffine3::from_translation(offset));
        let folder = Folder::with(&[("a.obj", &moved.obj()), ("rays", &table(rays))]);
        folder.run("trace a.obj rays --closest -o out.csv");
        folder.read("out.csv")
    };
    let in_place = hits(DVec3::ZERO);
    assert!(in_place.contains("\n1,") && in_place.contains("\n0,"));
    for offset in [[-85_000.0, 4e6, 0.0], [-85_000.0, -447_000.0, 9000.5], [1e10, -3e9, 0.25]] {
        assert!(hits(offset.into()) == in_place, "{offset:?}");
    }
}
