use super::{EQUINOX, ground, rows, study};
use crate::shapes::{Shape, block};
use crate::{Folder, messages, png};
use glam::{DAffine3, DVec3};
use occlude_mesh::Mesh;

#[test]
fn map_coordinates_keep_their_millimetres_in_the_table_and_the_coloured_cells() {
    let corner = DVec3::new(412_345.678, 301.234, -5_712_345.679);
    let house = block([0.0; 3], [2.0; 3]).inside_out().moved(DAffine3::from_translation(corner));
    let rows = study(&house, "sky --grid 2 --samples 1");
    assert_eq!(rows.len(), 6);
    assert!(rows.iter().all(|row| row.at.abs_diff_eq(corner + 1.0 + row.normal, 1e-8)), "{rows:?}");

    let folder = Folder::with(&[("a.obj", &house.obj())]);
    folder.run("sky a.obj --up y -o a.ply --grid 0.7 --samples 1");
    let cells = Mesh::read(folder.path("a.ply")).unwrap();
    assert!(DVec3::from(cells.bounds().unwrap()[0]).abs_diff_eq(corner, 1e-8));
    assert!((cells.area() - 24.0).abs() < 1e-6);
    for triangle in &cells.triangles {
        let [a, b, c] = triangle.map(|at| DVec3::from(cells.positions[at as usize]) - corner - 1.0);
        assert!(a.dot(b.cross(c)) > 0.0, "it faces inwards");
    }
    let yellow_and_one = [&[253, 231, 37][..], &1f32.to_le_bytes()].concat();
    let bytes = std::fs::read(folder.path("a.ply")).unwrap();
    assert!(bytes.windows(7).any(|vertex| vertex == yellow_and_one));
}

#[test]
fn objects_keep_their_own_cells_and_their_names_stay_text() {
    let obj = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 3\nv 0 -1 0\n\
               o =1+1\nf 1 2 3\no 0503100000\nf 1 3 4\no Café\nf 1 5 6\n";
    let folder = Folder::with(&[("a.obj", obj)]);
    let closing = messages(&folder, "sky a.obj --up z -o a.csv --grid 9 --samples 64");
    let csv = folder.read("a.csv");
    assert!(csv.starts_with("\u{feff}x,y,z,nx,ny,nz,area,object,sky\n"));
    let rows = rows(&csv);
    let names: Vec<_> = rows.iter().map(|row| (&*row.object, row.area)).collect();
    assert_eq!(names, [("'=1+1", 0.5), ("'0503100000", 0.5), ("Café", 1.5)]);
    let mean = rows.iter().map(|row| row.area * row.value).sum::<f64>() / 2.5;
    let said = closing.split("area-weighted mean is ").nth(1).unwrap().split(',').next().unwrap();
    assert!((said.parse::<f64>().unwrap() - mean).abs() < 1e-3, "{closing}");
}

#[test]
fn the_picture_shows_the_model_in_the_legends_colours_and_an_arrow_that_turns_with_north() {
    let scene = ground(2.0).and(Shape::cube());
    let folder = Folder::with(&[("a.obj", &scene.obj()), ("p.csv", "-1,0,1.5\n")]);
    let draw = |options: &str| {
        let view = "--picture a.png --size 420x300 --eye 0,30,0.01 --look-at 0,0,0";
        folder.run(&format!("sun a.obj --up y -o a.csv {EQUINOX} {view} {options}"));
        png(&folder, "a.png").0.as_chunks::<3>().0.to_vec()
    };
    let (plain, turned, dotted) =
        (draw("--grid 1"), draw("--grid 1 --north 180"), draw("--points p.csv"));
    let near = |a: [u8; 3], b: [u8; 3]| a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 3);
    // The cube's roof and the sensor have the whole day, which is the end of the scale.
    let full = plain[276 * 420 + 241];
    assert!(full[0] > 200 && full[2] < 150, "{full:?}");
    assert!(near(plain[161 * 420 + 223], full) && !near(dotted[161 * 420 + 223], full));
    assert!(near(dotted[187 * 420 + 184], full));

    // The letter lies beyond the arrow's tip, outside its ring.
    let has_ink =
        |picture: &[[u8; 3]], y: usize| picture[y * 420..][385..397].iter().any(|p| p[0] < 200);
    assert_eq!(
        [262, 294].map(|y| [has_ink(&plain, y), has_ink(&turned, y)]),
        [[true, false], [false, true]]
    );
    assert!(plain[..38 * 420].iter().filter(|pixel| pixel[0] < 128).count() > 100, "no title");
}
