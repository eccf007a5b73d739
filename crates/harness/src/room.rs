//! A closed room of tiles, whose seams leak if a tracer transforms the ray for each instance.
//!
//! Matrices are integers of 13 bits, and the coordinates on a tile's rim have 11, all times a power
//! of two. So on a seam the formula's products and their sum are exact. Adding the translation then
//! rounds one and the same value, whichever tile it came from. Inside a tile every step rounds.

use crate::Model;
use crate::transform::from_parts;
use fastrand::Rng;
use glam::{DMat3, DVec3};
use occlude_pack::Instance;

/// The cells along a side of the tile.
const CELLS: u32 = 24;
/// The steps from the middle of a tile's side to its end, on which the rim's vertices lie.
const RIM_STEPS: f32 = 1024.0;
/// The room's axes: orthogonal, oblique, and 39 long.
const AXES: DMat3 = DMat3::from_cols_array(&[13., 34., -14., -26., 19., 22., 26., 2., 29.]);
/// The half-widths of the rows of tiles along each axis.
const HALF_WIDTHS: [&[f64]; 3] =
    [&[97., 67., 125., 81.], &[111., 73., 91.], &[71., 119., 87., 103., 65.]];
const UNIT: f64 = 1.0 / 4096.0;

impl Model {
    /// Two closed rooms, each of 94 turned, mirrored and scaled instances of one irregular tile.
    /// The transformed vertices on their seams are exactly equal, although they are rounded.
    /// `room` lies beside the origin. `room-far` lies over a hundred times its size away, where
    /// that rounding is larger than the triangle test's.
    pub fn rooms() -> [Self; 2] {
        [("room", 1.0), ("room-far", 201.0)].map(|(name, distance)| Self {
            name: name.into(),
            instances: walls(DVec3::new(19_001.0, -13_007.0, 5_003.0) * distance),
            ..tile()
        })
    }
}

/// The square from -1 to 1 in XY, bumpy within. Its four sides have the same symmetric spacing, so
/// any two fit, either way round.
fn tile() -> Model {
    let mut rng = Rng::with_seed(1);
    let mut jittered =
        |line: u32| (2 * line) as f32 / CELLS as f32 - 1.0 + (rng.f32() - 0.5) / CELLS as f32;
    let mut half: Vec<f32> =
        (0..CELLS / 2).map(|line| (jittered(line) * RIM_STEPS).round() / RIM_STEPS).collect();
    half[0] = -1.0;
    let rim: Vec<f32> =
        half.iter().copied().chain([0.0]).chain(half.iter().rev().map(|x| -x)).collect();
    let mut tile = Model::default();
    for (row, column) in (0..=CELLS).flat_map(|row| (0..=CELLS).map(move |column| (row, column))) {
        tile.vertices.push(match row % CELLS == 0 || column % CELLS == 0 {
            true => [rim[column as usize], rim[row as usize], 0.0],
            false => [jittered(column), jittered(row), jittered(CELLS / 2)],
        });
    }
    for first in (0..CELLS * CELLS).map(|cell| cell + cell / CELLS) {
        let mut around = [first, first + 1, first + CELLS + 2, first + CELLS + 1];
        around.rotate_left(rng.usize(..2));
        let [a, b, c, d] = around;
        tile.indices.extend([[a, b, c], [a, c, d]]);
    }
    tile
}

/// The tiles of a room with a corner at these whole numbers of [`UNIT`].
fn walls(corner: DVec3) -> Vec<Instance> {
    let (mut rng, mut tiles) = (Rng::with_seed(2), vec![]);
    // Each row's centre and half-width, as vectors.
    let rows = |axis: usize| {
        HALF_WIDTHS[axis].iter().scan(0.0, move |end, &half| {
            *end += 2.0 * half;
            Some(((*end - half) * AXES.col(axis), half * AXES.col(axis)))
        })
    };
    for (axis, is_far_wall) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
        let across: DVec3 = rows(axis).map(|(_, half)| 2.0 * half).sum();
        let wall = if is_far_wall { corner + across } else { corner };
        for (u_centre, u) in rows((axis + 1) % 3) {
            for (v_centre, v) in rows((axis + 2) % 3) {
                let [x, y] = if rng.bool() { [u, v] } else { [v, u] };
                let bumps = AXES.col(axis) * (20.0 + 100.0 * rng.f64());
                let [x, y, z] = [x, y, bumps].map(|it| if rng.bool() { it } else { -it });
                let (linear, centre) = (DMat3::from_cols(x, y, z), wall + u_centre + v_centre);
                tiles.push(Instance::new(0, from_parts(linear * UNIT, centre * UNIT)));
            }
        }
    }
    tiles
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::widen;
    use crate::transform::{parts, world_vertex};

    #[test]
    fn the_rooms_are_closed_although_their_seams_round() {
        for mut room in Model::rooms() {
            let rim = || room.vertices.iter().filter(|[x, y, _]| x.abs().max(y.abs()) == 1.0);
            let rounded = |Instance { transform, .. }: &Instance| {
                let (linear, shift) = parts(transform);
                rim().filter(|&&v| world_vertex(transform, v) != linear * widen(v) + shift).count()
            };
            let rounded: usize = room.instances.iter().map(rounded).sum();
            assert!(4 * rounded > rim().count() * room.instances.len(), "{rounded}");
            let mirrored = |it: &&Instance| parts(&it.transform).0.determinant() < 0.0;
            assert!((30..64).contains(&room.instances.iter().filter(mirrored).count()));

            assert!(room.oracle().unwrap().is_closed());
            let shift = &mut room.instances[7].transform[0][3];
            *shift = shift.next_up();
            assert!(!room.oracle().unwrap().is_closed());
        }
    }
}
