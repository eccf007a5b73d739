//! Small models of the kinds that bakers get wrong.

use super::*;

fn baked(arguments: &str) -> Vec<f64> {
    let mut command = Folder::with(&[]).command(&format!("bake {arguments} -o -"));
    let output =
        command.current_dir(crate::in_workspace("crates/cli/tests/bake-faults")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().skip(1).map(|x| x.parse().unwrap()).collect()
}

#[test]
fn buried_corners_hard_edges_twins_and_slivers_do_not_spoil_vertices() {
    assert_within(&baked("beam.obj"), 0.6..=1.0);
    let open = baked("crate.obj --distance inf");
    assert_within(&open[4..8], 1.0..=1.0);
    assert_within(&open[8..24], 0.48..=0.52);
    assert_within(&baked("twin_faces.obj"), 1.0..=1.0);
    assert_within(&baked("inside_out.stl"), 1.0..=1.0);
    assert_within(&baked("needles.obj --distance 0.03"), 0.95..=1.0);
    assert_within(&baked("cad_fold.obj")[..1], 0.9..=1.0);
}

#[test]
fn sensors_lie_on_the_right_side_of_their_faces() {
    assert_eq!(baked("roof.obj --points roof_points.csv --directions sun.csv"), [6.0; 3]);
    assert_within(&baked("foot.obj --points foot_points.csv"), 0.48..=0.52);
    assert_eq!(baked("thin_room.obj --points thin_points.csv"), [0.0]);
    assert_eq!(baked("floor_down.obj --points xyz.csv --directions sun.csv"), [6.0]);
}
