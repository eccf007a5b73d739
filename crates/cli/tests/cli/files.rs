//! Files as other programs save them, and the ways in which results leave.

use crate::{Folder, in_workspace};
use serde_json::{Value, json};
use std::process::Stdio;

/// A folder that holds the files of `tests/faults`.
fn faults() -> Folder {
    let folder = Folder::with(&[("rays.csv", "1,5,2,0,-1,0\n1,5,2,0,1,0\n")]);
    let entries = std::fs::read_dir(in_workspace("crates/cli/tests/faults")).unwrap().flatten();
    for file in entries.filter(|entry| entry.path().is_file()) {
        std::fs::copy(file.path(), folder.path("").join(file.file_name())).unwrap();
    }
    folder
}

#[test]
fn meshes_that_their_format_allows_are_read() {
    let folder = faults();
    for (name, key, right) in [
        ("name_brackets.ply", "area", json!(3.0)),
        ("name_umlaut.ply", "area", json!(3.0)),
        ("long_rows.ply", "area", json!(3.0)),
        ("count_zero.stl", "area", json!(22.0)),
        ("int_as_decimal.gltf", "area", json!(0.5)),
        ("zero_morph.gltf", "area", json!(0.5)),
        ("unknown_chunk2.glb", "area", json!(0.5)),
        ("invisible.gltf", "triangles", json!(0)),
        ("rtc_used.gltf", "min", json!([1000.0, 1000.0, 1000.0])),
        ("rtc_required.gltf", "min", json!([1000.0, 1000.0, 1000.0])),
        ("curv2.obj", "area", json!(0.5)),
        ("gcont.obj", "area", json!(0.5)),
    ] {
        let info: Value =
            serde_json::from_str(&folder.run(&format!("info {name} --json"))).unwrap();
        assert_eq!(info[key], right, "{name}");
    }
}

#[test]
fn scanned_points_are_read_or_refused_by_column() {
    let folder = faults();
    for points in ["count.txt", "leica.pts"] {
        folder.run(&format!("bake porch.obj --points {points} --directions sun.csv -o out.csv"));
        assert_eq!(folder.read("out.csv"), "open\n1.5\n5.5\n", "{points}");
    }
    folder.run("bake floor.obj --points norm_xyz.csv -o out.csv");
    assert_eq!(folder.read("out.csv"), "open\n1\n");
    folder.fails("bake porch.obj --points scan.xyz --directions scan_sun.csv -o out.csv", "colour");
}

#[test]
fn a_column_that_limits_rays_is_refused_and_others_are_named_once() {
    let folder = faults();
    folder.fails("trace floor.obj maxdist.csv -o out.csv", "\"max_distance\" is tmax");
    std::fs::write(folder.path("ids.csv"), "Ray ID,ox,oy,oz,dx,dy,dz\n7,1,5,2,0,-1,0\n").unwrap();
    let output = folder.command("trace floor.obj ids.csv -o out.csv").output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8_lossy(&output.stderr).matches("\"Ray ID\"").count(), 1);
}

#[test]
fn a_dash_is_standard_output() {
    let folder = faults();
    assert_eq!(folder.run("trace floor.obj rays.csv -o -"), "occluded\n1\n0\n");
    assert_eq!(folder.run("bake floor.obj --points norm_xyz.csv -o -"), "open\n1\n");
    assert!(!folder.path("-").exists());
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = faults();
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for (arguments, code) in [
        ("trace floor.obj rays.csv -o out.csv", 0),
        ("trace floor.obj rays.csv -o -", 0),
        ("info absent.obj", 1),
    ] {
        let status = folder.command(arguments).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(status.code(), Some(code), "{arguments}");
    }
    assert_eq!(folder.read("out.csv"), "occluded\n1\n0\n");
}

#[test]
fn a_closed_pipe_does_not_cost_the_picture() {
    for command in ["bake", "bake --points norm_xyz.csv", "sky --up y --grid 9"] {
        let folder = faults();
        let arguments = format!("{command} floor.obj -o - --picture a.png --size 320x240");
        let closed = Stdio::from(std::io::pipe().unwrap().1);
        let output = folder.command(&arguments).stdout(closed).output().unwrap();
        assert!(output.status.success() && folder.path("a.png").exists(), "{command}");
    }
}

#[test]
fn a_picture_never_replaces_an_objs_texture() {
    let folder = faults();
    let obj = format!("mtllib a.mtl\n{}", folder.read("floor.obj"));
    for (name, text) in [("a.obj", &*obj), ("a.mtl", "newmtl a\nmap_Kd a.png\n"), ("a.png", "wood")]
    {
        std::fs::write(folder.path(name), text).unwrap();
    }
    folder.fails("render a.obj -o a.png --size 8x8", "also an input");
    folder.fails("bake porch.obj --context a.obj -o - --picture a.png", "also an input");
    assert_eq!(folder.read("a.png"), "wood");
}

/// More rays than `trace` holds at once.
const MANY: usize = 600_000;

#[test]
fn rays_beyond_one_batch_keep_their_order_and_a_late_failure_changes_no_file() {
    let folder = faults();
    let rays = "1,5,2,0,-1,0\n1,5,2,0,1,0\n1,5,2,0,1,0\n".repeat(MANY / 3);
    std::fs::write(folder.path("many.csv"), &rays).unwrap();
    folder.run("trace floor.obj many.csv -o out.npy");
    let npy = std::fs::read(folder.path("out.npy")).unwrap();
    assert!(npy.ends_with(&[1, 0, 0].repeat(MANY / 3)));
    assert!(String::from_utf8_lossy(&npy[..128]).contains(&format!("({MANY},")));

    std::fs::write(folder.path("many.csv"), rays + "0,0,0,0,1e50,0\n").unwrap();
    folder.fails("trace floor.obj many.csv -o out.npy", &format!("ray {MANY} "));
    assert!(std::fs::read(folder.path("out.npy")).unwrap() == npy);
}

#[cfg(unix)]
#[test]
fn a_trace_that_is_killed_leaves_the_folder_as_it_was() {
    let folder = faults();
    std::fs::write(folder.path("out.csv"), "old").unwrap();
    let files = || std::fs::read_dir(folder.path("")).unwrap().count();
    let before = files();
    let mut command = folder.command("trace floor.obj /dev/stdin -o out.csv");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // The pipe takes these only as answers are written, and stays open.
    let rays = "1,5,2,0,1,0\n".repeat(2 * MANY);
    std::io::Write::write_all(child.stdin.as_mut().unwrap(), rays.as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((folder.read("out.csv").as_str(), files()), ("old", before));
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_a_message() {
    // Three million vertices take 72 MB.
    let folder = Folder::with(&[("a.obj", &"v 0 0 0\n".repeat(3_000_000))]);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -v 90000; exec \"$0\" info \"$1\"", env!("CARGO_BIN_EXE_occlude")]);
    let output = shell.arg(folder.path("a.obj")).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(message.starts_with("error: out of memory"), "{message}");
}
