use super::*;
use occlude_mesh::Mesh;
use std::io::Write;

/// OBJ text in which each face of `shape`, a quad, lies on a rectangle of the UV square.
fn unwrapped(name: &str, shape: &Shape, rectangle: impl Fn(usize) -> [f64; 4]) -> String {
    let face = |(index, face): (usize, &Vec<usize>)| {
        let [left, bottom, right, top] = rectangle(index);
        let uvs = [[left, bottom], [left, top], [right, top], [right, bottom]];
        let corner = |(&at, [u, v]): (&usize, [f64; 2])| {
            let DVec3 { x, y, z } = shape.vertices[at];
            format!("v {x} {y} {z}\nvt {u} {v}\n")
        };
        face.iter().zip(uvs).map(corner).collect::<String>() + "f -4/-4 -3/-3 -2/-2 -1/-1\n"
    };
    format!("o {name}\n{}", shape.faces.iter().enumerate().map(face).collect::<String>())
}

const WHOLE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

/// Rows from the top.
fn texture(mesh: &str, context: &Shape, options: &str) -> Vec<Vec<u8>> {
    let folder = Folder::with(&[("a.obj", mesh), ("context.obj", &context.obj())]);
    folder.run(&format!("bake a.obj -o a.png --texture 32 --context context.obj {options}"));
    let (greys, width) = png(&folder, "a.png");
    greys.chunks(width).map(Vec::from).collect()
}

#[test]
fn texels_match_the_closed_form_wherever_the_chart_repeats() {
    // A wall along z = 1, which is the top of the image.
    let wall = Shape::polygon([[-9.0, 0.0, 1.0], [0.0, 9.0, 1.0], [9.0, 0.0, 1.0]]);
    for chart in [WHOLE, [2.0, -1.0, 3.0, 0.0]] {
        let rows =
            texture(&unwrapped("floor", &Shape::floor(0.0), |_| chart), &wall, "--distance 0.5");
        for (y, row) in rows.iter().enumerate() {
            // The wall cuts a segment off the unit disc of projected directions.
            let gap = ((y as f64 + 0.5) / 16.0).min(1.0);
            let open = 1.0 - (gap.acos() - gap * (1.0 - gap * gap).sqrt()) / std::f64::consts::PI;
            assert!(
                row.iter().all(|&grey| (f64::from(grey) / 255.0 - open).abs() < 0.03),
                "{y}: {row:?}"
            );
        }
    }
}

#[test]
fn charts_are_padded_and_buried_texels_are_filled() {
    let floor = unwrapped("floor", &Shape::floor(0.0), |_| [0.25, 0.25, 0.75, 0.75]);
    let rows = texture(&floor, &block([0.3, -1.0, 0.3], [0.7, 1.0, 0.7]), "--distance 0.5");
    assert!(rows.concat().iter().all(|&grey| grey > 110), "{rows:?}");
    assert!(rows[16][16] < 190, "the block's foot is as dark as the floor beside it: {rows:?}");
    assert!(rows[16][5].abs_diff(rows[16][8]) < 12 && rows[5][5] > rows[16][5] + 12, "{rows:?}");
}

#[test]
fn smooth_normals_tilt_the_hemisphere_and_leave_no_dark_terminators() {
    let flat = unwrapped("floor", &Shape::floor(0.0), |_| WHOLE);
    let smooth =
        flat.replace("f -4/-4 -3/-3 -2/-2 -1/-1", "vn -1 1 0\nvn 1 1 0\nf 1/1/1 2/2/1 3/3/2 4/4/2");
    let wall = Shape::polygon([[2.0, -9.0, -99.0], [2.0, -9.0, 99.0], [2.0, 99.0, 0.0]]);
    assert!(texture(&smooth, &wall, "").concat().iter().all(|&grey| grey == 255));
    let row = &texture(&smooth, &wall, "--distance inf")[16];
    assert!(row[0] > 200 && row[31] < 60, "{row:?}");
}

#[test]
fn missing_and_overlapping_uvs_are_named() {
    let floor = |name, y| unwrapped(name, &Shape::floor(y), |_| WHOLE);
    let stack = floor("low", 0.0) + &floor("high", 0.1);
    let folder = Folder::with(&[
        ("bare.obj", &Shape::cube().obj()),
        ("stack.obj", &stack),
        ("mirrored.obj", &unwrapped("box", &Shape::cube(), |_| WHOLE)),
        ("tiled.obj", &unwrapped("tiles", &Shape::floor(0.0), |_| [0.0, 0.0, 1e6, 1e6])),
        ("palette.obj", &unwrapped("toy", &Shape::cube(), |_| [0.5; 4])),
        ("partly.obj", &(floor("low", 0.0) + "o lid\nv 0 1 0\nv 0 1 1\nv 1 1 1\nf -3 -2 -1\n")),
    ]);
    let command = |name: &str, format: &str| {
        format!("bake {name}.obj -o out.{format} --texture 16 --distance 1 --keep-winding")
    };
    folder.fails(&command("bare", "glb"), "for lack of UV set 0: part 1.");
    folder.fails(&command("stack", "png"), "overlap or repeat: \"low\".");
    folder.fails(&command("tiled", "glb"), "overlap or repeat: \"tiles\".");
    folder.fails(&command("palette", "glb"), "have no area: \"toy\".");
    assert!(!folder.path("out.glb").exists() && !folder.path("out.png").exists());
    for (name, format, expected) in [
        ("stack", "glb", "2 images of 16x16"),
        ("mirrored", "png", "Some UVs overlap"),
        ("partly", "png", "for lack of UV set 0: \"lid\"."),
    ] {
        let said = messages(&folder, &command(name, format));
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn a_model_with_a_shared_mesh_comes_back_in_both_forms() {
    let truck = crate::in_workspace("../shared/formats/glb_instanced_truck.glb");
    if !truck.exists() {
        return writeln!(std::io::stderr(), "skipped: {} is absent", truck.display()).unwrap();
    }
    let folder = Folder::with(&[]);
    std::fs::copy(&truck, folder.path("truck.glb")).unwrap();
    let area = |name: &str| Mesh::read(folder.path(name)).unwrap().area();
    for (options, expected, said) in [
        ("", "COLOR_0", "0 parts were turned"),
        ("--texture 64", "occlusionTexture", "its texels show their mean: \"Wheels\""),
    ] {
        let messages =
            messages(&folder, &format!("bake truck.glb -o out.glb --samples 16 {options}"));
        assert!(messages.contains(said), "{messages}");
        let file = std::fs::read(folder.path("out.glb")).unwrap();
        let text = String::from_utf8_lossy(&file);
        assert!(text.contains(expected) && text.contains("baseColorTexture"), "{options}");
        assert!((area("out.glb") / area("truck.glb") - 1.0).abs() < 1e-9);
    }
}
