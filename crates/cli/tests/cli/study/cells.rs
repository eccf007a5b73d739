use super::{EQUINOX, Row, facing, ground, study, values, wall};
use crate::assert_within;
use crate::shapes::{Shape, block};
use glam::{DAffine3, DVec3};

fn areas(rows: &[Row]) -> Vec<f64> {
    rows.iter().map(|row| row.area).collect()
}

#[test]
fn a_fan_of_long_thin_triangles_gets_cells_of_the_grids_size() {
    let fan = Shape::disc(1000, 10.0, 0.0).cone([0.0; 3]);
    let fan = Shape { faces: fan.faces[1..].into(), ..fan };
    let rows = study(&fan, "sky --grid 1 --samples 1");
    assert_within(&areas(&rows), 0.33..=1.7);
    let exact = 500.0 * 100.0 * (std::f64::consts::TAU / 1000.0).sin();
    assert_within(&[areas(&rows).iter().sum::<f64>() - exact], -1e-6..=1e-6);
    assert_eq!(facing(&rows, DVec3::Y), vec![1.0; rows.len()]);
}

#[test]
fn a_turned_box_gets_equal_cells_at_any_scale() {
    for scale in [1e-6, 1.0, 1e6] {
        let placed = DAffine3::from_scale(DVec3::splat(scale)) * DAffine3::from_rotation_y(0.4);
        let shape = block([0.0; 3], [4.0, 3.0, 2.0]).split().moved(placed);
        let rows = study(&shape, &format!("sky --samples 1 --grid {}", 1.05 * scale));
        assert_eq!(rows.len(), 2 * (12 + 8 + 6));
        assert_within(&areas(&rows), 0.999_999 * scale * scale..=1.000_001 * scale * scale);
    }
}

#[test]
fn the_winding_does_not_matter() {
    let roof = Shape::polygon([[2., 1., 2.], [3., 2., 2.], [3., 2., 3.], [2., 1., 3.]]);
    let town = ground(4.0).and(block([-2.0, 0.0, -2.0], [0.0, 3.0, 1.0])).and(roof);
    let mut mixed = town.clone();
    mixed.faces.iter_mut().step_by(3).for_each(|face| face.reverse());
    let command = format!("sun --grid 1 --step 60 {EQUINOX}");
    let lit = |shape: &Shape| {
        let rows = study(shape, &command).into_iter().filter(|row| row.value > 0.0);
        let mut rows: Vec<_> = rows.map(|r| format!("{} {} {}", r.at, r.normal, r.value)).collect();
        rows.sort();
        rows
    };
    let expected = lit(&town);
    assert!(expected.len() > 80);
    assert_eq!(lit(&town.inside_out()), expected);
    assert_eq!(lit(&mixed), expected);
}

#[test]
fn the_winding_decides_where_both_sides_see_the_sky_or_where_it_is_kept() {
    let sheet = wall([0.0, 0.0], [1.0, 0.0], 1.0);
    let twins = sheet.clone().and(sheet.inside_out());
    let normals = |shape: &Shape, options: &str| {
        let rows = study(shape, &format!("sky --grid 1 --samples 1 {options}"));
        rows.iter().map(|row| row.normal).collect::<Vec<_>>()
    };
    assert_eq!(normals(&twins, ""), [DVec3::Z, DVec3::NEG_Z]);
    assert_eq!(normals(&ground(0.5).inside_out(), "--keep-winding"), [DVec3::NEG_Y]);
}

#[test]
fn a_party_wall_gets_nothing_even_across_a_crack_and_what_rises_above_it_is_not_spoiled() {
    for gap in [-0.002, 0.0, 0.002] {
        let low = block([2.0 + gap, 0.0, 0.0], [4.0, 1.7, 2.0]);
        let houses = block([0.0; 3], [2.0, 3.0, 2.0]).inside_out().and(low);
        let rows = study(&houses, "sun --grid 1 --at 52,4 --date 2027-03-21 --step 0.25");
        let party = |is_wanted: fn(f64) -> bool| {
            values(&rows, |row| (row.at.x - 2.0).abs() < 0.01 && is_wanted(row.at.y))
        };
        assert_eq!(party(|y| y < 1.7), [0.0; 4 + 4], "{gap}");
        assert_within(&party(|y| y > 1.7), 6.05..=6.12);
    }
}

#[test]
fn a_cell_whose_centre_lies_in_a_wall_is_measured_beside_it() {
    let scene = ground(1.5).and(wall([-90.0, 0.0], [90.0, 0.0], 2.0));
    let rows = study(&scene, "sky --grid 1 --samples 256");
    let crossed: Vec<_> =
        rows.iter().filter(|at| at.normal.y == 1.0 && at.at.z.abs() < 0.5).collect();
    assert_eq!(crossed.len(), 3);
    for row in crossed {
        let exact = (1.0 + row.at.z.abs() / row.at.z.hypot(2.0)) / 2.0;
        assert!(row.at.z.abs() > 0.1 && (row.value - exact).abs() < 0.02, "{row:?}");
    }
}

#[test]
fn only_the_open_part_of_a_partly_buried_cell_counts_as_open() {
    let houses = block([0.0; 3], [2.0; 3]).and(block([2.0, 0.0, -1.0], [4.0, 1.6, 3.0]));
    let mut rows = study(&houses, "sky --grid 2 --samples 256");
    rows.retain(|row| row.at.x == 2.0 && row.normal.x == 1.0);
    let [rim, rest] = &rows[..] else { panic!("{rows:?}") };
    assert!((rim.value - 0.5).abs() < 0.01 && (rim.area - 0.8).abs() < 0.2, "{rim:?}");
    assert_eq!((rest.value, rim.area + rest.area), (0.0, 4.0));
}
