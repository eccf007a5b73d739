use crate::shapes::Shape;
use crate::{Folder, in_workspace};

#[test]
fn every_known_case_is_answered_right() {
    let cases = in_workspace("crates/harness/tests/cases");
    let table = std::fs::read_to_string(cases.join("rays.tsv")).unwrap();
    let (header, rows) = table.split_once('\n').unwrap();
    let rows: Vec<_> = rows.lines().collect();
    let mesh_of = |row: &str| row.split('\t').next().unwrap().to_owned();
    for rows in rows.chunk_by(|a, b| mesh_of(a) == mesh_of(b)) {
        let mesh = mesh_of(rows[0]);
        let folder = Folder::with(&[("rays.tsv", &format!("{header}\n{}", rows.join("\n")))]);
        std::fs::copy(cases.join(&mesh), folder.path(&mesh)).unwrap();
        let command = format!("trace {mesh} rays.tsv -o out.csv");
        if mesh == "nan_vertex.obj" {
            folder.fails(&command, "vertex 3 (counting from 0) is not finite");
        } else {
            folder.run(&command);
            let expected: String =
                rows.iter().map(|row| format!("{}\n", &row[row.len() - 1..])).collect();
            assert_eq!(folder.read("out.csv"), format!("occluded\n{expected}"), "{mesh}");
        }
    }
}

#[test]
fn closest_hits_and_booleans_come_in_the_rays_order() {
    let floors = Shape::floor(3.0).and(Shape::floor(1.0)).obj();
    let folder = Folder::with(&[("a.obj", &floors), ("rays", "2,0,2,0,1,0\n0.25,0,0.75,0,2,0\n")]);
    for storage in ["", "--compact"] {
        folder.run(&format!("trace a.obj rays -o hits.csv --closest {storage}"));
        assert!(folder.read("hits.csv").starts_with("occluded,t,triangle,u,v\n0,inf,-1,0,0\n"));
        let hit = &folder.table("hits.csv")[1];
        let near = |(got, want): (&f64, f64)| (got - want).abs() < 1e-4;
        assert!(hit.iter().zip([1.0, 0.5, 2.0, 0.5, 0.25]).all(near), "{hit:?}");
    }
    folder.run("trace a.obj rays -o out.npy");
    let npy = std::fs::read(folder.path("out.npy")).unwrap();
    assert!(String::from_utf8_lossy(&npy).contains("'|b1'") && npy.ends_with(b"\n\0\x01"));
}

#[test]
fn a_ray_that_rounding_would_turn_into_a_miss_is_refused() {
    for ray in ["0,0,0,0,1e-50,0", "0,0,0,0,1e50,0", "0,-1e50,0,0,1,0"] {
        let rays = format!("0,0,0,0,0,0\n{ray}\n");
        let folder = Folder::with(&[("a.obj", &Shape::cube().obj()), ("rays", &rays)]);
        folder.fails("trace a.obj rays -o out.csv", "ray 1 (counting from 0)");
    }
}

#[test]
fn a_crossing_counts_once_also_on_an_edge() {
    let rays = "0.5,-1,0.5,0,1,0\n0.5,0.5,0.5,1,1,1\n2,2,2,0,1,0\n";
    let folder = Folder::with(&[("a.obj", &Shape::cube().obj()), ("rays", rays)]);
    assert_eq!(folder.run("trace a.obj rays -o - --count"), "crossings\n2\n1\n0\n");
    folder.run("trace a.obj rays -o out.npy --count --compact");
    let npy = std::fs::read(folder.path("out.npy")).unwrap();
    assert!(
        String::from_utf8_lossy(&npy).contains("'<u4'") && npy[128..].starts_with(&[2, 0, 0, 0])
    );
    folder.fails("trace a.obj rays -o - --count --closest", "cannot be used with");
}

#[test]
fn no_rays_give_no_answers() {
    let folder = Folder::with(&[("a.obj", &Shape::cube().obj()), ("rays", "ox oy oz dx dy dz\n")]);
    folder.run("trace a.obj rays -o out.csv");
    assert_eq!(folder.read("out.csv"), "occluded\n");
}
