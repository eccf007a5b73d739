use crate::shapes::Shape;
use crate::{Folder, in_workspace};
use glam::{DAffine3, DQuat, DVec3};
use occlude_mesh::Mesh;
use std::io::Write;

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

#[test]
fn a_lone_triangle_and_convex_solids_bake_to_exactly_one() {
    let triangle = Shape::polygon([[0.0, 0.0, 0.0], [1.0, 0.1, 0.2], [0.3, 1.0, -0.4]]);
    let needle = Shape::disc(3, 1e-6, 0.0).cone([0.0, -1.0, 0.0]);
    let blade = Shape::floor(0.0).cone([0.2, -1e-7, 0.6]);
    for (i, shape) in convex_solids().into_iter().chain([triangle, needle, blade]).enumerate() {
        for (k, placement) in placements().enumerate() {
            let shape = if (i + k) % 2 == 0 { shape.clone() } else { shape.split() };
            let open = bake(&shape.clone().moved(placement), &[], "");
            assert_eq!(open, vec![1.0; shape.vertices.len()], "shape {i}, placement {k}");
        }
    }
}

#[test]
fn nothing_leaks_into_the_corners_of_closed_rooms() {
    let apart = |(shape, i): (Shape, u8)| {
        shape.moved(DAffine3::from_translation(DVec3::Z * 5.0 * f64::from(i)))
    };
    let rooms =
        convex_solids().into_iter().zip(0..).map(apart).reduce(Shape::and).unwrap().inside_out();
    for placement in placements() {
        let open = bake(&rooms.clone().and(rooms.split()).moved(placement), &[], "--samples 64");
        assert_eq!(open.iter().position(|&open| open != 0.0), None, "{placement}");
    }
}

/// Wedges, lenses and needles, from a degree down to a few times the rounding bound.
#[test]
fn nothing_leaks_into_thin_rooms() {
    let solids = [
        Shape::cube(),
        Shape::disc(3, 1.0, 0.0).cone([0.9, -1.0, 0.5]),
        Shape::disc(7, 1.0, 0.0).cone([0.2, -1.0, -0.1]),
    ];
    let mut rooms = Vec::new();
    for thickness in [1e-2, 1e-3, 3e-4, 1e-4, 3e-5] {
        for (solid, i) in solids.iter().cycle().zip(0..12) {
            let scale = DVec3::new(if i % 2 == 0 { 1.0 } else { thickness }, thickness, 1.0);
            let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 0.7, -0.2) * f64::from(i / 2));
            let count = rooms.len();
            let place = DVec3::from([1, 4, 16].map(|step| (count / step % 4) as f64 * 3.0 - 4.5));
            let squash = DAffine3::from_scale(scale) * DAffine3::from_quat(turn);
            let squashed = solid.clone().inside_out().moved(squash);
            rooms.push(squashed.moved(DAffine3::from_translation(place)));
        }
    }
    let rooms = rooms.into_iter().reduce(Shape::and).unwrap();
    for (k, placement) in placements().enumerate() {
        let rooms = if k % 2 == 0 { rooms.clone() } else { rooms.split() };
        let open = bake(&rooms.moved(placement), &[], "--samples 64");
        assert_eq!(open.iter().position(|&open| open != 0.0), None, "{placement}");
    }
}

#[test]
fn nothing_leaks_into_real_meshes_that_are_turned_inside_out() {
    for name in ["spot", "fandisk", "bunny"] {
        let path = in_workspace(&format!("../shared/meshes/{name}.ply"));
        if !path.exists() {
            return writeln!(std::io::stderr(), "skipped: {} is absent", path.display()).unwrap();
        }
        let Mesh { positions, triangles } = Mesh::read(path).unwrap();
        let faces = triangles.iter().map(|t| t.map(|vertex| vertex as usize).into()).collect();
        let shape = Shape { vertices: positions.into_iter().map(Into::into).collect(), faces };
        let open = bake(&shape.inside_out(), &[], "--samples 8");
        assert_eq!(open.iter().filter(|&&open| open != 0.0).count(), 0, "{name}");
    }
}

#[test]
fn a_point_inside_a_closed_box_bakes_to_zero_and_one_on_it_to_one() {
    let inside =
        "0.5,0.5,0.5,0,0,0\n0.2,0.3,0.4,1,2,3\n0.5,0,0.5,0,1,0\n0,0,0,0,1,0\n1,1,0.5,-1,0,0\n";
    let outside = "0.5,1,0.5,0,9,0\n1,1,1,1,1,1\n";
    let open = bake_at(&Shape::cube(), &format!("{inside}{outside}"), "");
    assert_eq!(open, [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn no_triangles_and_no_points_are_fine() {
    assert_eq!(bake_at(&Shape { vertices: vec![], faces: vec![] }, "1,2,3", ""), [1.0]);
    assert_eq!(bake_at(&Shape::cube(), "x,y,z", ""), [0.0; 0]);
}

#[test]
fn a_floor_under_a_close_blocker_bakes_to_zero() {
    let mut floor = Shape::floor(0.0).cone([0.5, 0.0, 0.5]).inside_out();
    floor.faces.remove(0);
    let covered = floor.clone().and(Shape::floor(0.0002));
    assert_eq!([bake(&floor, &[], "")[4], bake(&covered, &[], "")[4]], [1.0, 0.0]);
    assert_eq!(bake_at(&covered, "0.4,0,0.5,0,1,0\n0.4,0,0.5,0,0,0", ""), [0.0; 2]);
    assert_eq!(bake(&covered, &[], "--distance 0.0001")[4], 1.0);
}

#[test]
fn a_point_under_a_disc_matches_the_closed_form() {
    let heights = [0.25f64, 1.0, 3.0];
    let points = heights.map(|h| format!("0,{0},0,0,1,0\n0,{0},0,0,0,0\n", -h)).concat();
    let open = bake_at(&Shape::disc(512, 1.0, 0.0), &points, "");
    for (h, open) in heights.into_iter().zip(open.chunks(2)) {
        let cosine = h / h.hypot(1.0);
        assert!((open[0] - cosine * cosine).abs() < 1.0 / 1024.0, "{h}: {open:?}");
        assert!((open[1] - (1.0 + cosine) / 2.0).abs() < 5.0 / 1024.0, "{h}: {open:?}");
    }
}

#[test]
fn the_foot_of_a_wall_lies_above_the_floor_however_that_is_wound() {
    let wall = Shape::polygon([[0.4, 0.0, 0.3], [0.6, 0.0, 0.3], [0.5, 0.1, 0.3]]);
    let suns = [("sun.csv", "0,1,1,1\n0,-1,1,10\n")];
    for floor in [Shape::floor(0.0), Shape::floor(0.0).inside_out()] {
        assert_eq!(bake(&wall.clone().and(floor), &suns, "--directions sun.csv")[..3], [1.0; 3]);
    }
}

#[test]
fn each_side_of_a_two_sided_sheet_looks_its_own_way() {
    let sheet = Shape::floor(0.0).and(Shape::floor(0.0).inside_out());
    let open = bake(&sheet, &[("sun.csv", "0,1,0,1\n0,-1,0,10\n")], "--directions sun.csv");
    assert_eq!(open, [[1.0; 4], [10.0; 4]].concat());
}

#[test]
fn weighted_directions_give_sun_hours_and_others_a_share() {
    let points = ("points.csv", "x,y,z,nx,ny,nz\n.5,0,.5,0,1,0\n.5,2,.5,0,1,0\n.5,2,.5,-1,0,0\n");
    for (suns, expected) in [
        ("dx,dy,dz,weight\n0,1,0,4\n9,1,0,1.5\n-9,1,0,0.1\n9,-1,0,7\n", [1.6, 5.6, 0.1]),
        ("0,1,0\n9,1,0\n-9,1,0\n9,-1,0\n", [0.5, 0.75, 0.25]),
    ] {
        let options = "--points points.csv --directions sun.csv";
        assert_eq!(bake(&Shape::floor(1.0), &[points, ("sun.csv", suns)], options), expected);
    }
}

#[test]
fn ply_and_npy_hold_the_vertices_in_the_files_order() {
    let shape = Shape::floor(0.0)
        .and(Shape::cube().inside_out().moved(DAffine3::from_translation(-2.0 * DVec3::Y)));
    let folder = Folder::with(&[("mesh.obj", &shape.obj())]);
    folder.run("bake mesh.obj -o open.npy");
    folder.run("bake mesh.obj -o open.PLY");
    let [npy, ply] = ["open.npy", "open.PLY"].map(|name| std::fs::read(folder.path(name)).unwrap());
    let open = [&[1.0; 4][..], &[0.0; 8]].concat();
    assert!(npy.ends_with(bytemuck::cast_slice::<f64, u8>(&open)));
    assert_eq!(
        Mesh::read(folder.path("open.PLY")).unwrap(),
        Mesh::read(folder.path("mesh.obj")).unwrap()
    );
    let vertices =
        ply.rchunks(14 * 13).next().map(|faces| &ply[..ply.len() - faces.len()]).unwrap();
    let reds: Vec<_> =
        vertices.rchunks(19).take(12).rev().map(|vertex| f64::from(vertex[12]) / 255.0).collect();
    assert_eq!(reds, open);
}
