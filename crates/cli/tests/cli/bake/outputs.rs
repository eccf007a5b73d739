use super::*;
use occlude_mesh::Mesh;

#[test]
fn npy_holds_the_vertices_in_the_files_order_and_ply_splits_them_at_hard_edges() {
    let scene = block([0.0; 3], [1.0; 3]).and(Shape::disc(4, 99.0, -0.001));
    let folder = Folder::with(&[("mesh.obj", &scene.obj())]);
    for name in ["open.npy", "open.csv", "open.PLY", "open.glb"] {
        folder.run(&format!("bake mesh.obj -o {name}"));
    }
    let open = folder.table("open.csv").concat();
    assert!(open[2] > open[0] + 0.1, "a corner at the top is more open: {open:?}");
    assert!(std::fs::read(folder.path("open.npy")).unwrap().ends_with(bytemuck::cast_slice(&open)));
    let area = Mesh::read(folder.path("mesh.obj")).unwrap().area();
    for name in ["open.PLY", "open.glb"] {
        let written = Mesh::read(folder.path(name)).unwrap();
        assert!((written.area() - area).abs() < 0.01 && written.positions.len() > 20, "{name}");
    }
}

#[test]
fn the_closing_line_says_what_was_chosen_and_found() {
    let folder = Folder::with(&[
        ("a.obj", &block([0.0; 3], [2.0, 3.0, 6.0]).inside_out().obj()),
        ("at.csv", "1,1,1,0,1,0\n1,3,1,0,1,0\n"),
        ("night.csv", "0,-1,0\n"),
    ]);
    for (options, expected) in [
        ("", "up to a distance of 0.7: least 1, mean 1, greatest 1. 1 part was turned.\n"),
        ("--points at.csv", "any distance: least 0, mean 0.5, greatest 1. 1 point is shut in.\n"),
        (
            "--points at.csv --directions night.csv",
            "1 point is shut in. No direction is in front of any point",
        ),
    ] {
        let said = messages(&folder, &format!("bake a.obj -o out.csv {options}"));
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn textures_that_a_glb_lacks_are_named() {
    let folder = Folder::with(&[
        ("a.obj", &format!("mtllib a.mtl\nusemtl a\n{}", Shape::cube().obj())),
        ("a.mtl", "newmtl a\nmap_Kd wood.tga\nmap_Ke gone.png\nmap_Bump -bm 1 dents.png\n"),
        ("wood.tga", "no PNG"),
        ("dents.png", ""),
    ]);
    let said = messages(&folder, "bake a.obj -o a.glb --samples 16");
    for lack in ["wood.tga\": it is neither", "gone.png", "dents.png\": only map_Kd"] {
        assert!(said.contains(lack), "{said}");
    }
    assert!(!messages(&folder, "bake a.obj -o a.ply --samples 16").contains("lacks"));
}

#[test]
fn a_picture_shows_the_values_and_a_room_without_its_near_walls() {
    let room = block([0.0; 3], [4.0; 3]).inside_out().and(block([1.5; 3], [2.5; 3]));
    let folder = Folder::with(&[("a.obj", &room.obj()), ("at.csv", "2,4,2,0,1,0\n")]);
    let draw = |options: &str| {
        folder.run(&format!("bake a.obj -o a.csv --picture a.png --size 65x65 {options}"));
        png(&folder, "a.png").0.as_chunks::<3>().0.to_vec()
    };
    let picture = draw("");
    assert_eq!(picture[32 * 65 + 32], [255; 3], "the block in the middle is open");
    assert!(picture.iter().any(|&[r, g, b]| r == g && g == b && r < 240), "the walls are not");
    let dot = draw("--points at.csv").iter().filter(|&&pixel| pixel == [255; 3]).count();
    assert!((100..200).contains(&dot), "{dot}");
}

#[test]
fn outputs_that_do_not_fit_the_bake_are_refused() {
    let folder =
        Folder::with(&[("a.obj", &Shape::cube().obj()), ("b.ply", ""), ("at.csv", "0,0,0")]);
    for (options, cause) in [
        ("-o a.png", "needs --texture"),
        ("-o a.ply --texture 8", "must end in .glb or .png"),
        ("-o a.glb --points at.csv", "must end in .csv, .npy or .ply"),
        ("-o a.png --texture 8 --picture ./a.png", "different names"),
        ("-o b.ply --context b.ply", "also an input"),
        ("-o a.csv --picture a.png --fov 0", "field of view"),
    ] {
        folder.fails(&format!("bake a.obj {options}"), cause);
    }
    folder.fails("bake b.ply -o a.png --texture 8", "only from glTF or OBJ");
    assert!(!folder.path("a.csv").exists());
}
