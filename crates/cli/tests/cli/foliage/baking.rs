//! Cut-outs and instances in `bake`, `render`, `sun` and `sky`.

use super::gltf::{Gltf, alphas, masked, plantation, stack};
use crate::{Folder, png};

use crate::shapes::Shape;
use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;

/// Solid where x is under one half.
const HALF: [u8; 4] = [255, 0, 255, 0];

impl Folder {
    fn and(self, name: &str, text: &str) -> Self {
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    /// The last column of a command's table.
    fn values(&self, arguments: &str) -> Vec<f64> {
        let table = self.run(&format!("{arguments} -o -"));
        table.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).collect()
    }
}

fn scaled(shape: Shape, scale: [f64; 3], offset: [f64; 3]) -> Shape {
    shape.moved(DAffine3::from_scale_rotation_translation(
        scale.into(),
        DQuat::IDENTITY,
        offset.into(),
    ))
}

/// Copies of a tree, too many to flatten. Each has its top at y = 0.
fn forest(alpha: [u8; 4]) -> Gltf {
    let mut gltf = Gltf::new();
    gltf.material(masked(), &alphas(alpha));
    let tree = gltf
        .mesh(&stack(1).and(scaled(stack(1023), [1e-3, 1e-3, 1e-3], [0.25, -1e-3, 0.25])), Some(0));
    gltf.scatter(tree, &plantation(64 * 32));
    gltf
}

#[test]
fn light_passes_through_the_holes_of_a_mesh_and_of_its_context() {
    let mut card = Gltf::card(masked(), &alphas(HALF));
    card.json["nodes"][0] = json!({"mesh": 0, "scale": [1, 1, -1], "translation": [0, 0, 1]});
    for gltf in [card, forest(HALF)] {
        let folder = gltf.saved().and("floor.obj", &Shape::floor(-0.01).obj());
        let folder = folder.and("points", "0.3,-0.01,0.5,0,1,0\n0.75,-0.01,0.5,0,1,0");
        let is_small = gltf.json["nodes"][0]["extensions"].is_null();
        for mesh in ["floor.obj --context a.gltf"].into_iter().chain(is_small.then_some("a.gltf")) {
            let noon = "sun --at 0,0 --date 2026-03-20 --hours 11:00..13:00 --zone UTC";
            for (command, most) in [("bake", 1.0), ("sky", 1.0), (noon, 2.0)] {
                let command = format!("{command} {mesh} --up y --points points");
                let open = folder.values(&command);
                assert!(open[0] < 0.01 && open[1] > 0.98 * most, "{command}: {open:?}");
                assert!(folder.values(&format!("{command} --opaque"))[1] < 0.01, "{command}");
            }
        }
    }
}

#[test]
fn a_point_on_an_instance_lies_on_its_face() {
    let mut gltf = forest([255; 4]);
    let turn = DQuat::from_rotation_z(0.3);
    gltf.json["nodes"][0]["rotation"] = json!(turn.to_array());
    let row = |at: u8| {
        let on_top = turn * DVec3::new(2.0 * f64::from(at) + 0.6, 0.0, 40.7);
        let normal = turn * DVec3::Y;
        format!("{:.4},{:.4},{:.4},{},{},0\n", on_top.x, on_top.y, on_top.z, normal.x, normal.y)
    };
    let folder = gltf.saved().and("points", &(0..64).map(row).collect::<String>());
    let folder = folder.and("floor.obj", &Shape::floor(-9.0).obj());
    let open = folder.values("bake floor.obj --context a.gltf --points points --distance 0.2");
    assert_eq!(open, [1.0; 64]);
}

#[test]
fn ground_under_a_forest_is_baked_from_above() {
    let ground = scaled(Shape::floor(0.0), [0.5, 1.0, 0.5], [0.25, -0.02, 0.25]);
    let folder = forest([255; 4]).saved().and("ground.obj", &ground.obj());
    let open = folder.values("bake ground.obj --context a.gltf --picture p.png --size 16x16");
    assert!(open.len() == 4 && open.iter().all(|&value| value < 0.2), "{open:?}");
}

#[test]
fn samples_in_holes_do_not_decide_a_cards_values() {
    // The card's solid half lies under a roof, and its hole in the open.
    let roof = scaled(Shape::floor(0.0), [9.6, 1.0, 20.0], [-9.0, 0.01, -9.0]);
    let folder = Gltf::card(masked(), &alphas(HALF)).saved().and("roof.obj", &roof.obj());
    let bake = "bake a.gltf --context roof.obj --keep-winding --distance 0.02";
    let greatest = |command: &str| folder.values(command).into_iter().fold(0.0, f64::max);
    // A quarter of the hemisphere's weight is further than that from the roof.
    assert!((greatest(bake) - 0.25).abs() < 0.02 && greatest(&format!("{bake} --opaque")) > 0.9);
    folder.run(&format!("{bake} --texture 16 -o t.png"));
    assert!(png(&folder, "t.png").0.iter().all(|&grey| grey < 80));
}

#[test]
fn a_cage_of_cards_buries_nothing() {
    // A box with a pinhole, round the left half of a floor.
    let mut gltf = Gltf::new();
    gltf.material(masked(), &alphas([255, 255, 255, 0]));
    let cage = gltf.mesh(&scaled(Shape::cube(), [0.501, 0.4, 0.501], [0.0, -0.2, 0.0]), Some(0));
    gltf.add("nodes", json!({"mesh": cage, "scale": [1, 1, 2]}));
    let uvs = "vt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 3/3 4/4\n";
    let floor = Shape::floor(0.0).obj().replace("f 1 2 3 4\n", uvs);
    let inside = |gltf: &Gltf| {
        let folder = gltf.saved().and("floor.obj", &floor).and("sun", "0,1,0");
        folder.run("bake floor.obj --context a.gltf --directions sun --texture 16 -o t.png");
        png(&folder, "t.png").0[8 * 16 + 3]
    };
    assert_eq!(inside(&gltf), 0);
    // Inside a solid, texels are filled from those outside, also in a scene with a cut-out.
    gltf.json["meshes"][cage]["primitives"][0]["material"] = json!(null);
    let card = gltf.mesh(&Shape::floor(0.0), Some(0));
    gltf.add("nodes", json!({"mesh": card, "translation": [9, 0, 0]}));
    assert_eq!(inside(&gltf), 255);
}

#[test]
fn a_picture_shows_holes_and_frames_all_instances() {
    let folder = forest(HALF).saved();
    let is_sky = |options: &str| -> Vec<bool> {
        folder.run(&format!("render a.gltf -o p.png --samples 4 {options}"));
        png(&folder, "p.png")
            .0
            .chunks(3)
            .map(|pixel| pixel[2] - pixel[0].min(pixel[2]) > 40)
            .collect()
    };
    let above = "--size 2x1 --eye 2.5,1,2.501 --look-at 2.5,0,2.5 --fov 40";
    assert_eq!(is_sky(above), [false, true]);
    assert_eq!(is_sky(&format!("{above} --opaque")), [false, false]);
    let whole = is_sky("--size 64x48 --opaque");
    let sides = whole.chunks(64).all(|row| row[0] && row[63]);
    assert!(sides && whole.iter().filter(|&&is_sky| !is_sky).count() > 100);
}

#[test]
fn a_picture_never_replaces_a_mask() {
    let mut gltf = Gltf::card(masked(), &[]);
    gltf.json["images"][0] = json!({"uri": "leaf.png"});
    let folder = gltf.saved().and("floor.obj", &Shape::floor(-1.0).obj());
    for command in
        ["render a.gltf", "bake a.gltf --texture 8", "sky floor.obj --up y --context a.gltf"]
    {
        let output = if command.starts_with("sky") { "out.csv" } else { "out.png" };
        folder.fails(&format!("{command} -o {output}"), "With --opaque");
    }
    std::fs::write(folder.path("leaf.png"), alphas(HALF)).unwrap();
    folder.fails("render a.gltf -o leaf.png", "input");
    folder.fails("bake floor.obj --context a.gltf -o out.csv --picture leaf.png", "input");
}
