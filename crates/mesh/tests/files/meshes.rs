use crate::{assert_refused, mesh, respellings};
use glam::DVec3;
use occlude_mesh::{Measures, Mesh, Scenery};
use std::io::Write;
use std::path::Path;

const OBJ: &str = "v 412345.01 5712345.01 0\nv 412345.03 5712345.01 0\nv 412345.01 5712345.05 0\n\
    f 1 2 3\n";
const STL: &str = "solid a b\nfacet normal 0 0 1\nouter loop\nvertex 412345.01 5712345.01 0\n\
    vertex 412345.03 5712345.01 0\nvertex 412345.01 5712345.05 0\nendloop\nendfacet\nendsolid a\n";
const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
    property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
    412345.01 5712345.01 0\n412345.03 5712345.01 0\n412345.01 5712345.05 0\n3 0 1 2\n";

#[test]
fn public_files_give_their_values_or_an_allowed_refusal() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/formats");
    let Ok(expected) = std::fs::read_to_string(folder.join("expected.tsv")) else {
        // Unlike `eprintln!`, this is not captured.
        return writeln!(std::io::stderr(), "skipped: {} is absent", folder.display()).unwrap();
    };
    for row in expected.lines().skip(1) {
        let cells: Vec<_> = row.split('\t').collect();
        let (name, number) = (cells[0], |i: usize| cells[i].parse::<f64>().unwrap());
        let read = Mesh::read(folder.join(name));
        match name {
            "glb_draco.glb" => assert_refused(read, "KHR_draco_mesh_compression"),
            "glb_meshopt.glb" => assert_refused(read, "EXT_meshopt_compression"),
            "ply_points_only.ply" => assert_eq!(read.unwrap().bounds(), None),
            _ => {
                let mesh = read.unwrap();
                let scenery = Scenery::read(folder.join(name), Default::default()).unwrap();
                let flat = scenery.assembly.flatten().unwrap();
                assert!(*flat.merged().positions == mesh.positions, "{name}");
                assert!(*flat.merged().indices == mesh.triangles, "{name}");
                let Measures { area, bounds, is_closed, .. } =
                    Measures::read(folder.join(name)).unwrap();
                assert_eq!(
                    (area, bounds, is_closed),
                    (mesh.area(), mesh.bounds(), mesh.is_closed())
                );
                assert_eq!(mesh.triangles.len() as f64, number(1), "{name}");
                assert!((mesh.area() / number(2) - 1.0).abs() < 1e-5, "{name}: {}", mesh.area());
                let [min, max] = [3, 6].map(|i| DVec3::from([i, i + 1, i + 2].map(number)));
                for (got, want) in mesh.bounds().unwrap().into_iter().zip([min, max]) {
                    assert!(want.abs_diff_eq(got.into(), 1e-5 * min.distance(max)), "{name}");
                }
            }
        }
    }
}

#[test]
fn map_coordinates_survive_every_respelling_of_every_text_format() {
    let positions = vec![
        [412345.01, 5712345.01, 0.0],
        [412345.03, 5712345.01, 0.0],
        [412345.01, 5712345.05, 0.0],
    ];
    let expected = Mesh { positions, triangles: vec![[0, 1, 2]] };
    for (name, text) in [("a.OBJ", OBJ), ("a.Stl", STL), ("a.ply", PLY)] {
        for bytes in respellings(text) {
            assert_eq!(mesh(name, &bytes).unwrap(), expected, "{}", bytes.escape_ascii());
        }
    }
}

#[test]
fn an_obj_name_that_ends_in_a_backslash_swallows_no_vertex() {
    let text = format!("# from C:\\models\\\nmtllib C:\\models\\\n{OBJ}");
    assert_eq!(mesh("a.obj", text).unwrap(), mesh("a.obj", OBJ).unwrap());
}

/// A comb with corners along its straight back, from every starting corner and both ways round.
#[test]
fn a_concave_face_keeps_its_area_its_winding_and_every_corner() {
    let ring = [
        [0, 0],
        [1, 0],
        [2, 0],
        [3, 0],
        [5, 0],
        [5, 3],
        [4, 3],
        [4, 1],
        [3, 1],
        [3, 3],
        [2, 3],
        [2, 1],
        [1, 1],
        [1, 3],
        [0, 3],
        [0, 2],
        [0, 1],
    ];
    let vertices: String = ring.iter().map(|[x, y]| format!("v {x} 7 {y}\n")).collect();
    let n = ring.len();
    for (start, step) in (0..n).flat_map(|start| [(start, 1), (start, n - 1)]) {
        let corners = (0..n).map(|i| format!(" {}", (start + i * step) % n + 1));
        let face = format!("{vertices}f{}\n", corners.collect::<String>());
        let comb = mesh("a.obj", &face).unwrap();
        assert_eq!((comb.triangles.len(), comb.area()), (n - 2, 11.0));
        for triangle in &comb.triangles {
            let [a, b, c] = triangle.map(|i| DVec3::from(comb.positions[i as usize]));
            assert!((b - a).cross(c - a).y * if step == 1 { -1.0 } else { 1.0 } >= 0.0);
        }
        // A cone over the same edges closes it only if no corner was dropped.
        let cone: String =
            (0..n).map(|i| format!("f -1 {} {}\n", i + 1, (i + 1) % n + 1)).collect();
        assert!(mesh("a.obj", format!("{face}v 0 0 0\n{cone}")).unwrap().is_closed());
        assert!(!comb.is_closed());
    }
}

#[test]
fn ply_strips_keep_one_winding() {
    let strips = PLY.replace("face 1", "tristrips 1").replace("3 0 1 2", "8 0 1 2 0 -1 2 1 0");
    assert_eq!(mesh("a.ply", strips).unwrap().triangles, [[0, 1, 2], [1, 0, 2], [2, 1, 0]]);
}

#[test]
fn damage_is_refused_with_its_cause() {
    let binary = PLY.split_inclusive("end_header\n").next().unwrap();
    let binary = binary.replace("ascii", "binary_little_endian");
    for (name, text, cause) in [
        ("a.fbx", OBJ.into(), "must end in .obj"),
        ("a.obj", OBJ.replace(".03", ",03"), "line 2: \"412345,03\" is not a number"),
        ("a.obj", OBJ.replace("412345.03", "nan"), "vertex 1 (counting from 0) is not finite"),
        ("a.obj", OBJ.replace("2 3", "2 4"), "uses vertex 3"),
        ("a.obj", OBJ.replace("2 3", "2 -4"), "line 4: a face uses vertex -4"),
        ("a.obj", OBJ.replace("2 3", "2 0"), "counts from 1"),
        ("a.obj", OBJ.replace("2 3\n", "2"), "cut short"),
        ("a.obj", OBJ.replace(" 2 3", &" 2 3".repeat(70_000)), "140001 corners"),
        ("a.obj", "version 1\n".into(), "not an OBJ file"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1\n".into(), "Git LFS pointer"),
        ("a.stl", format!("PK\x03\x04\0{:200}", ""), "unpack it"),
        ("a.stl", String::new(), "the file is empty"),
        ("a.stl", STL.replace("endsolid a", ""), "cut short"),
        ("a.stl", STL.replace("vertex 412345.03", "vertx 1"), "line 5"),
        ("a.stl", format!("{:80}\x02\0\0\0{:60}", "solid", ""), "declares 2 triangles"),
        ("a.stl", format!("{:80}\0\0\0\x7f{:50}", "", ""), "the limit is"),
        ("a.ply", PLY.replace("3 0 1 2\n", ""), "face 1 of 1: the file is cut short"),
        ("a.ply", PLY.replace("face 1", "face 0"), "more than its header declares"),
        ("a.ply", PLY.replace("0 1 2", "0 1 -2"), "uses vertex"),
        ("a.ply", PLY.replace("float z", "float w"), "no property `z`"),
        ("a.ply", binary.replace("face 1", "face 4000000000"), "the limit is"),
        ("a.ply", binary.replace("vertex 3", "vertex 400000000"), "cut short"),
        ("a.ply", binary.replace("element v", "element a 99999999999999\nelement v"), "cut short"),
    ] {
        assert_refused(mesh(name, text), cause);
    }
}

#[test]
fn zeros_after_a_binary_stl_are_no_triangles() {
    let facet = [0f32, 0., 1., 0., 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes);
    let triangles = |count: u32, padding: usize| {
        let parts = [&[0; 80], &count.to_le_bytes()[..], facet.as_flattened(), &[0; 2]];
        mesh("a.stl", [parts.concat(), vec![0; padding]].concat()).unwrap().triangles.len()
    };
    assert_eq!([triangles(1, 378), triangles(0, 100), triangles(2, 50)], [1, 1, 2]);
}

#[test]
fn a_continued_obj_line_swallows_no_statement() {
    let text = format!("usemtl a \\\n 2nd \\\n 3rd\n{}", OBJ.replacen('\n', " \\\n\n", 1));
    assert_eq!(mesh("a.obj", text).unwrap(), mesh("a.obj", OBJ).unwrap());
}

#[test]
fn ply_names_that_are_not_used_may_be_anything() {
    let head = "ply\nformat binary_little_endian 1.0\nelement 3d.view 1\nproperty uchar a\n\
        element vertex 1\nproperty uchar 高\nproperty uchar 高\nproperty uchar x\n\
        property uchar y\nproperty uchar z\nend_header\n";
    assert_eq!(mesh("a.ply", format!("{head}...\x01\x02\x03")).unwrap().positions, [[1., 2., 3.]]);
    assert_refused(mesh("a.ply", PLY.replace("float y", "real y")), "line 5: \"property real y\"");
}
