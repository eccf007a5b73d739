//! What holds for every command, and the two small ones.

use crate::Folder;
use crate::shapes::Shape;
use serde_json::{Value, json};

#[test]
fn info_describes_a_mesh() {
    let files = [("cube.obj", &*Shape::cube().split().obj()), ("cloud.obj", "v 1 2 3\n")];
    let folder = Folder::with(&files);
    let info: Value = serde_json::from_str(&folder.run("info cube.obj --json")).unwrap();
    let expected = json!({"triangles": 12, "vertices": 24, "area": 6.0, "closed": true,
        "min": [0.0, 0.0, 0.0], "max": [1.0, 1.0, 1.0]});
    assert_eq!(info, expected);
    assert!(folder.run("info cloud.obj").contains("no triangles"));
}

#[test]
fn a_device_from_the_list_can_be_chosen() {
    let folder = Folder::with(&[("a.obj", &Shape::cube().obj())]);
    let list = folder.run("devices");
    let usable = list.lines().find(|line| !line.contains("not usable")).unwrap();
    folder.run(&format!("bake a.obj -o a.csv --device {}", usable.split(':').next().unwrap()));
    folder.fails("bake a.obj -o a.csv --device abacus", usable);
}

#[test]
fn help_has_an_example_for_each_command() {
    let folder = Folder::with(&[]);
    for command in ["bake", "bench", "devices", "info", "render", "sky", "sun", "trace"] {
        let help = folder.run(&format!("{command} --help"));
        assert!(help.contains(&format!("\n  occlude {command}")), "{help}");
    }
}

#[test]
fn a_failure_names_its_cause_and_changes_no_file() {
    let files = [
        ("a.obj", &*Shape::cube().obj()),
        ("huge.obj", "v 1e30 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n"),
        ("cloud.obj", "v 1 2 3\n"),
        ("six.csv", "0,0,0,1,1,1\n"),
        ("old.csv", "old"),
        ("old.png", "old"),
    ];
    let folder = Folder::with(&files);
    for (arguments, cause) in [
        ("trace a.obj six.csv -o ./six.csv", "also an input"),
        ("bake a.obj --points six.csv -o six.csv", "also an input"),
        ("bake a.obj -o out.txt", "must end in .glb, .ply, .csv or .npy"),
        ("bake a.obj -o absent/out.csv", "folder does not exist"),
        ("trace absent.obj six.csv -o old.csv", "cannot read absent.obj"),
        ("trace huge.obj six.csv -o old.csv", "huge.obj: vertex 0"),
        ("bake a.obj --directions six.csv -o old.csv", "six.csv: it has 6 columns"),
        ("bake cloud.obj -o old.csv", "cloud.obj has no triangles"),
        ("bake a.obj -o old.csv --samples 0", "--samples"),
        ("bake a.obj -o old.csv --distance nan", "above 0"),
        ("render a.obj -o old.png --eye 1,2,3 --look-at 1,2,3", "from the eye to its target"),
        ("render a.obj -o old.png --size 0x9", "sides"),
        ("render a.obj -o old.png --fov 180", "field of view"),
    ] {
        folder.fails(arguments, cause);
    }
    assert!(files.iter().all(|(name, text)| folder.read(name) == *text));
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), files.len());
}
