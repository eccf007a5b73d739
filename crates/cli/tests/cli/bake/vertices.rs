use super::*;

#[test]
fn a_lone_triangle_and_convex_solids_bake_to_one_however_they_are_wound() {
    let triangle = Shape::polygon([[0.0, 0.0, 0.0], [1.0, 0.1, 0.2], [0.3, 1.0, -0.4]]);
    let needle = Shape::disc(3, 1e-4, 0.0).cone([0.0, -1.0, 0.0]);
    let blade = Shape::floor(0.0).cone([0.2, -1e-7, 0.6]);
    let placements: Vec<_> = placements().collect();
    for (i, shape) in convex_solids().into_iter().chain([triangle, needle, blade]).enumerate() {
        for k in 0..2 {
            let shape = if k == 0 { shape.clone() } else { shape.split().inside_out() };
            let open = bake(&shape.clone().moved(placements[(i + k) % 4]), &[], "--samples 256");
            assert_eq!(open.len(), shape.vertices.len());
            assert!(open.iter().all(|&open| open > 0.9999), "shape {i}, variant {k}: {open:?}");
        }
    }
}

#[test]
fn nothing_leaks_into_closed_rooms() {
    let apart = |(shape, i): (Shape, u8)| {
        shape.moved(DAffine3::from_translation(DVec3::Z * 5.0 * f64::from(i)))
    };
    let rooms = convex_solids().into_iter().skip(1).zip(0..).map(apart).reduce(Shape::and).unwrap();
    for placement in placements() {
        let options = "--samples 256 --distance inf --keep-winding";
        assert_within(&bake(&rooms.clone().inside_out().moved(placement), &[], options), 0.0..=0.0);
    }
}

#[test]
fn values_agree_across_smooth_edges_and_differ_across_hard_ones() {
    // A ridge of two faces beside a wall, which shades the nearer one more.
    let wall = Shape::polygon([
        [-1.1, -1.0, -9.0],
        [-1.1, 2.0, -9.0],
        [-1.1, 2.0, 9.0],
        [-1.1, -1.0, 9.0],
    ]);
    let at_ridge = |drop: f64| {
        let slope = |x: f64| Shape::polygon([[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [x, -drop, 0.5]]);
        let open = bake(
            &slope(1.0).and(slope(-1.0).inside_out()).and(wall.clone()),
            &[],
            "--distance inf",
        );
        open[0] - open[3]
    };
    assert_eq!(at_ridge(0.2), 0.0);
    assert!(at_ridge(1.0) > 0.3, "{}", at_ridge(1.0));
}

#[test]
fn the_part_of_a_face_that_lies_inside_a_solid_is_left_out() {
    // Half the strip is in a tall post, where short rays still find room.
    let strip =
        Shape::polygon([[-1.0, 0.0, -0.1], [-1.0, 0.0, 0.1], [1.0, 0.0, 0.1], [1.0, 0.0, -0.1]]);
    let post = block([0.0, -1.0, -0.11], [1.1, 9.0, 0.11]);
    let open = bake(&strip.and(post), &[], "--distance 0.5");
    assert_within(&open[..2], 0.9..=1.0);
    assert_within(&open[2..4], 0.7..=0.95);
}

#[test]
fn a_face_in_the_plane_of_a_far_larger_one_is_not_shaded_by_it() {
    let tilt = DAffine3::from_rotation_z(0.3);
    let open = bake(&Shape::floor(0.0).and(Shape::disc(4, 200.0, 0.0)).moved(tilt), &[], "");
    assert_within(&open, 1.0..=1.0);
}

#[test]
fn a_mesh_has_a_default_distance_and_given_directions_have_none() {
    let covered = Shape::floor(0.0).and(Shape::disc(8, 2.0, 1.0));
    let sun = [("sun.csv", "0,1,0,5\n")];
    assert_within(&bake(&covered, &[], ""), 1.0..=1.0);
    assert_within(&bake(&covered, &[], "--distance inf")[..4], 0.15..=0.4);
    assert_eq!(bake(&covered, &sun, "--directions sun.csv")[3..5], [0.0, 5.0]);
}

#[test]
fn context_blocks_rays_and_gets_no_values() {
    let wall = Shape::polygon([[0.0, 0.0, -99.0], [0.0, 0.0, 99.0], [0.0, 99.0, 0.0]]);
    let open =
        bake(&Shape::floor(0.0), &[("wall.obj", &wall.obj())], "--context wall.obj --distance inf");
    assert_eq!(open.len(), 4);
    assert_within(&open, 0.49..=0.53);
}

#[test]
fn a_vertex_in_no_face_looks_all_round() {
    let mut shape = Shape::disc(4, 1e3, 0.0);
    shape.vertices.push(DVec3::new(0.0, 0.1, 0.0));
    assert_within(&bake(&shape, &[], "")[4..], 0.49..=0.51);
}

#[test]
fn models_that_lie_far_apart_are_each_resolved() {
    let porch = Shape::floor(0.0).and(Shape::floor(0.3));
    let far = porch.clone().moved(DAffine3::from_translation(DVec3::new(5e5, 5e6 + 0.1, 0.0)));
    let open = bake(&porch.and(far), &[], "--distance 1 --keep-winding");
    assert!((0..8).all(|at| (open[at] - open[at + 8]).abs() < 0.02) && open[0] < 0.7, "{open:?}");
}
