//! `occlude sun` and `occlude sky`. The shapes are Y up, so north is -Z and east is +X.

mod cells;
mod outputs;
mod sky;
mod sun;

use crate::Folder;
use crate::shapes::Shape;
use glam::DVec3;

const EQUINOX: &str = "--at 51.91,4.46 --date 2027-03-21";

#[derive(Clone, Debug)]
struct Row {
    at: DVec3,
    normal: DVec3,
    /// Not a number for a point.
    area: f64,
    object: String,
    value: f64,
}

fn rows(csv: &str) -> Vec<Row> {
    assert_eq!(csv.starts_with("x,y,z,"), csv.is_ascii());
    let row = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        let vector = |first: usize| [0, 1, 2].map(|i| cells[first + i].parse().unwrap()).into();
        let (area, value) = (cells[6].parse().unwrap_or(f64::NAN), cells[8].parse().unwrap());
        Row { at: vector(0), normal: vector(3), area, object: cells[7].into(), value }
    };
    csv.lines().skip(1).map(row).collect()
}

/// `command` is `sun` or `sky`, with its options.
fn study(shape: &Shape, command: &str) -> Vec<Row> {
    rows(&Folder::with(&[("a.obj", &shape.obj())]).run(&format!("{command} a.obj --up y -o -")))
}

fn study_at(shape: &Shape, points: &str, command: &str) -> Vec<f64> {
    let folder = Folder::with(&[("a.obj", &shape.obj()), ("points.csv", points)]);
    let csv = folder.run(&format!("{command} a.obj --up y -o - --points points.csv"));
    rows(&csv).iter().map(|row| row.value).collect()
}

/// A square on the ground about the origin.
fn ground(half: f64) -> Shape {
    Shape::polygon([[-half, 0., -half], [-half, 0., half], [half, 0., half], [half, 0., -half]])
}

/// An upright sheet between two places on the ground, each given as x and z.
fn wall([x0, z0]: [f64; 2], [x1, z1]: [f64; 2], height: f64) -> Shape {
    Shape::polygon([[x0, 0.0, z0], [x1, 0.0, z1], [x1, height, z1], [x0, height, z0]])
}

fn values(rows: &[Row], is_wanted: impl Fn(&Row) -> bool) -> Vec<f64> {
    rows.iter().filter(|row| is_wanted(row)).map(|row| row.value).collect()
}

fn facing(rows: &[Row], normal: DVec3) -> Vec<f64> {
    values(rows, |row| row.normal.dot(normal) > 0.999)
}
