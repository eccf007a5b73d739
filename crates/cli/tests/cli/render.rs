use crate::shapes::Shape;
use crate::{Folder, png};
use glam::{DAffine3, DVec3};

/// A square picture of 64 pixels a side.
fn render(shape: &Shape, options: &str) -> Vec<[u8; 3]> {
    let folder = Folder::with(&[("a.obj", &shape.obj())]);
    folder.run(&format!("render a.obj -o a.png --size 64x64 --samples 16 {options}"));
    png(&folder, "a.png").0.as_chunks().0.to_vec()
}

#[test]
fn a_tilted_floor_has_no_acne_and_no_pinholes() {
    let floor = Shape::disc(500, 1e3, 0.0).moved(DAffine3::from_rotation_x(0.3));
    let picture = render(&floor, "--eye 7,2,1 --look-at 6,-3,0");
    assert!(picture.iter().all(|&pixel| pixel == picture[0]));
    assert!(picture[0][0] > picture[0][2], "sunlight is warm: {:?}", picture[0]);
}

#[test]
fn no_light_gets_into_a_closed_room() {
    let room = Shape::cube().moved(DAffine3::from_rotation_z(0.2));
    let picture = render(&room, "--eye 0.3,0.6,0.4 --look-at 0,0,0 --fov 120 --distance 10");
    assert!(picture.iter().all(|&pixel| pixel == [0; 3]));
}

#[test]
fn a_shadow_falls_away_from_the_sun() {
    let ground = Shape::disc(4, 9.0, 0.0).and(Shape::disc(32, 0.5, 1.0));
    let picture = render(&ground, "--eye 0,5,0 --look-at 0,0,0 --sun -1,1,0 --distance 0.1");
    let [left, middle, right] = [16, 32, 48].map(|x| picture[32 * 64 + x][0]);
    assert!(left == middle && right + 30 < left, "{left} {middle} {right}");
}

#[test]
fn a_model_is_framed_alike_wherever_it_lies_and_whichever_way_is_up() {
    let model = Shape::disc(5, 1.0, 0.0).inside_out().cone([0.0, 2.0, 0.0]);
    let picture = render(&model, "");
    let is_model = |at: usize| picture[at] != picture[0];
    assert!((0..64).all(|i| [i, 64 * i, 64 * i + 63, 64 * 63 + i].map(is_model) == [false; 4]));
    assert!((0..64 * 64).filter(|&at| is_model(at)).count() > 64 * 64 / 8);

    let far = DAffine3::from_translation(DVec3::new(412345.1, 5712345.1, 300.0));
    let z_up = render(&model.moved(far * DAffine3::from_rotation_x(90f64.to_radians())), "--up z");
    let differ = picture.iter().zip(z_up).filter(|(a, b)| a[0].abs_diff(b[0]) > 2).count();
    assert!(differ < 5, "{differ} pixels differ");
}
