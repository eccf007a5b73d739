use super::*;
use fastrand::Rng;

#[test]
fn a_point_inside_a_closed_box_bakes_to_zero_and_one_on_it_to_one() {
    let inside =
        "0.5,0.5,0.5,0,0,0\n0.2,0.3,0.4,1,2,3\n0.5,0,0.5,0,1,0\n0,0,0,0,1,0\n1,1,0.5,-1,0,0\n";
    let outside = "0.5,1,0.5,0,9,0\n1,1,1,1,1,1\n";
    let open = bake_at(&Shape::cube(), &format!("{inside}{outside}"), "");
    assert_eq!(open, [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn no_triangles_and_no_points_are_fine() {
    assert_eq!(bake_at(&Shape { vertices: vec![], faces: vec![] }, "1,2,3", ""), [1.0]);
    assert_eq!(bake_at(&Shape::cube(), "x,y,z", ""), [0.0; 0]);
}

#[test]
fn a_point_under_a_disc_matches_the_closed_form() {
    let heights = [0.25f64, 1.0, 3.0];
    let points = heights.map(|h| format!("0,{0},0,0,1,0\n0,{0},0,0,0,0\n", -h)).concat();
    let open = bake_at(&Shape::disc(512, 1.0, 0.0), &points, "");
    for (h, open) in heights.into_iter().zip(open.chunks(2)) {
        let cosine = h / h.hypot(1.0);
        assert!((open[0] - cosine * cosine).abs() < 1.0 / 1024.0, "{h}: {open:?}");
        assert!((open[1] - (1.0 + cosine) / 2.0).abs() < 5.0 / 1024.0, "{h}: {open:?}");
    }
}

#[test]
fn weighted_directions_give_sun_hours_and_others_a_share() {
    let points = ("points.csv", "x,y,z,nx,ny,nz\n.5,0,.5,0,1,0\n.5,2,.5,0,1,0\n.5,2,.5,-1,0,0\n");
    for (suns, expected) in [
        ("dx,dy,dz,weight\n0,1,0,4\n9,1,0,1.5\n-9,1,0,0.1\n9,-1,0,7\n", [1.6, 5.6, 0.1]),
        ("0,1,0\n9,1,0\n-9,1,0\n9,-1,0\n", [0.5, 0.75, 0.25]),
    ] {
        let options = "--points points.csv --directions sun.csv";
        assert_eq!(bake(&Shape::floor(1.0), &[points, ("sun.csv", suns)], options), expected);
    }
}

#[test]
fn a_point_lies_on_only_the_nearest_of_two_close_faces() {
    let covered = Shape::floor(0.0).and(Shape::floor(0.0002));
    let points = "0.412,0,0.5,0,1,0\n0.412,0.000101,0.5,0,0,0\n0.412,0.001,0.5,0,1,0";
    assert_eq!(bake_at(&covered, points, ""), [0.0, 0.0, 1.0]);
}

#[test]
fn the_foot_of_a_wall_lies_above_the_floor_however_that_is_wound() {
    let wall = Shape::polygon([[0.4, 0.0, 0.3], [0.6, 0.0, 0.3], [0.5, 0.1, 0.3]]);
    let files = [("sun.csv", "0,1,1,1\n0,-1,1,10\n"), ("at.csv", "0.5,0,0.3,0,0,1\n")];
    for floor in [Shape::floor(0.0), Shape::floor(0.0).inside_out()] {
        assert_eq!(
            bake(&wall.clone().and(floor), &files, "--points at.csv --directions sun.csv"),
            [1.0]
        );
    }
}

/// A way in which programs save numbers.
#[derive(Clone, Copy, Debug)]
enum Saved {
    Whole,
    Decimals(usize),
    SixDigits,
    Single,
}

impl Saved {
    fn value(self, x: f64) -> f64 {
        match self {
            Self::Whole => x,
            Self::Decimals(decimals) => format!("{x:.decimals$}").parse().unwrap(),
            Self::SixDigits => format!("{x:.5e}").parse().unwrap(),
            Self::Single => f64::from(x as f32),
        }
    }

    /// The farthest that it moves a point whose coordinates are at most `largest`.
    fn error(self, largest: f64) -> f64 {
        3f64.sqrt()
            * match self {
                Self::Whole => 0.0,
                Self::Decimals(decimals) => 0.5 / 10f64.powi(decimals as i32),
                Self::SixDigits => 5e-6 * largest,
                Self::Single => 6e-8 * largest,
            }
    }
}

/// Closed boxes, thick and thin, are turned, moved, wound and saved at random. A point on one must
/// see what its normal faces, and one that is just too deep to be on it must stay where it is.
#[test]
fn a_rounded_point_lies_on_its_face_and_none_is_moved_through_one() {
    let ways =
        [Saved::Whole, Saved::Decimals(3), Saved::Decimals(5), Saved::SixDigits, Saved::Single];
    for seed in 0..25 {
        let random = &mut Rng::with_seed(seed);
        let (mesh_saved, points_saved) = (ways[seed as usize % 5], ways[seed as usize / 5]);
        let size = [1.0, 7.0, 300.0][random.usize(..3)];
        let holds_maps = [mesh_saved, points_saved]
            .iter()
            .all(|way| matches!(way, Saved::Whole | Saved::Decimals(_)));
        let offset = if holds_maps && random.bool() { 5e6 } else { size * 20.0 * random.f64() };
        let largest = offset + 2.0 * size;
        // The last term is the mesh's own rounding to `f32`, about its local origin.
        let depth = 2.5 * (mesh_saved.error(largest) + points_saved.error(largest)) + 5e-6 * size;

        let extent = DVec3::new(size, if random.bool() { size } else { 4.0 * depth }, 0.7 * size);
        let turn = DQuat::from_scaled_axis(3.0 * vector(random) * f64::from(random.u8(..4) != 0));
        let place = DAffine3::from_rotation_translation(
            turn,
            DVec3::new(0.1, 1.0, 0.01) * offset + size / 3.0,
        );
        let mut shape = block([0.0; 3], extent.into()).moved(place);
        shape.vertices.iter_mut().for_each(|at| *at = at.map(|x| mesh_saved.value(x)));
        let mut shape = if random.bool() { shape.split() } else { shape };
        let flipped = random.f64();
        shape.faces.iter_mut().filter(|_| random.f64() < flipped).for_each(|face| face.reverse());

        let (mut rows, mut is_outside) = (String::new(), Vec::new());
        for case in 0..200 {
            let (axis, is_high) = (random.usize(..3), random.bool());
            let outward = DVec3::AXES[axis] * if is_high { 1.0 } else { -1.0 };
            // Many lie as near to an edge or a corner as they can.
            let mut on = (0.5 + 0.8 * vector(random)).clamp(DVec3::ZERO, DVec3::ONE)
                * (extent - 2.0 * depth)
                + depth;
            on[axis] = if is_high { extent[axis] } else { 0.0 };
            let any = if random.bool() { vector(random) } else { DVec3::ZERO };
            let (height, normal, outside) = match case % 5 {
                0 => (0.0, outward, true),
                1 => (0.0, -outward, false),
                2 => (-depth, outward, false),
                3 => (-depth, any, false),
                _ => (depth, outward.cross(any), true),
            };
            let at = place.transform_point3(on + height * outward).map(|x| points_saved.value(x));
            let normal = turn * normal;
            rows += &format!("{},{},{},{},{},{}\n", at.x, at.y, at.z, normal.x, normal.y, normal.z);
            is_outside.push(outside);
        }
        let open = bake_at(&shape, &rows, "--samples 64");
        for (case, (open, row)) in open.into_iter().zip(rows.lines()).enumerate() {
            let least = if case % 5 == 0 { 0.95 } else { 0.3 };
            let is_right = if is_outside[case] { open >= least } else { open == 0.0 };
            assert!(
                is_right,
                "seed {seed}, {mesh_saved:?}, {points_saved:?}, case {case}: {open} at {row}"
            );
        }
    }
}

/// To clear a huge floor a point must rise by more than these rooms are high.
#[test]
fn no_point_leaves_a_low_room_on_a_huge_floor() {
    let random = &mut Rng::with_seed(1);
    let (mut shape, mut rows) = (Shape::disc(4, 2e4, 0.0), String::new());
    for room in 0..12 {
        let (x, height) = (4.0 * f64::from(room), 0.2 / 2f64.powi(room));
        let mut walls = block([x, 0.0, 0.0], [x + 3.0, height, 3.0]);
        walls.faces.iter_mut().filter(|_| random.bool()).for_each(|face| face.reverse());
        shape = shape.and(walls);
        for _ in 0..20 {
            let (at, normal) =
                ((0.5 + 0.49 * vector(random)) * DVec3::new(3.0, height, 3.0), vector(random));
            rows +=
                &format!("{},{},{},{},{},{}\n", x + at.x, at.y, at.z, normal.x, normal.y, normal.z);
        }
    }
    assert_within(&bake_at(&shape, &rows, "--samples 64"), 0.0..=0.0);
}

fn vector(random: &mut Rng) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|_| 2.0 * random.f64() - 1.0))
}
