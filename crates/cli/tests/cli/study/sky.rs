use super::{facing, ground, rows, study, study_at, wall};
use crate::shapes::Shape;
use crate::{Folder, assert_within};
use glam::DVec3;

#[test]
fn a_free_roof_sees_all_of_the_sky_and_a_free_wall_half() {
    let rows = study(&Shape::cube(), "sky --grid 0.5");
    assert_eq!(facing(&rows, DVec3::Y), [1.0; 4]);
    assert_eq!(facing(&rows, DVec3::NEG_Y), [0.0; 4]);
    for normal in [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z] {
        assert_within(&facing(&rows, normal), 0.495..=0.505);
    }
}

#[test]
fn the_sky_is_weighted_by_the_cosine() {
    // Beside a long wall whose top is 45 degrees up, and on a free slope of 45 degrees.
    let points = "x,y,z,nx,ny,nz\n1,0,0,0,0,0\n1,0,0,0,2,0\n1,9,0,1,1,0\n";
    let scene = ground(2.0).inside_out().and(wall([0.0, -900.0], [0.0, 900.0], 1.0));
    let exact = (1.0 + 0.5f64.sqrt()) / 2.0;
    assert_within(&study_at(&scene, points, "sky --samples 4096"), exact - 0.003..=exact + 0.003);
}

#[test]
fn context_blocks_and_gets_no_cells() {
    // A disc as far up as its radius hides half of the sky.
    let files = [("a.obj", &*ground(0.01).obj()), ("b.obj", &Shape::disc(200, 1.0, 1.0).obj())];
    let rows = rows(&Folder::with(&files).run("sky a.obj --up y -o - --grid 1 --context b.obj"));
    assert_eq!(rows.len(), 1);
    assert_within(&[rows[0].value], 0.495..=0.505);
}
