use super::*;

/// A room that is wound inwards, and then a table in it.
fn furnished_room() -> [Shape; 2] {
    [block([0.0; 3], [4.0, 3.0, 5.0]).inside_out(), block([1.0, 0.5, 1.0], [2.0, 0.7, 2.0])]
}

#[test]
fn a_furnished_room_is_baked_inside_and_an_empty_one_is_a_solid() {
    let [room, table] = furnished_room();
    assert_within(&bake(&room.clone().and(table.clone()), &[], "")[..8], 0.7..=0.95);
    assert_within(&bake(&room, &[], ""), 1.0..=1.0);
    assert_within(&bake(&room, &[], "--keep-winding"), 0.7..=0.95);

    // Walls that are separate sheets, and a room whose faces are all written twice.
    let apart = |(wall, i): (&Vec<usize>, u8)| {
        let wall = Shape::polygon(wall.iter().map(|&at| room.vertices[at]));
        wall.moved(DAffine3::from_translation(DVec3::splat(1e-4 * f64::from(i))))
    };
    let walls = room.faces.iter().zip(0..).map(apart).reduce(Shape::and).unwrap();
    assert_within(&bake(&walls.and(table.clone()), &[], "")[..24], 0.7..=0.95);
    let twice = room.clone().and(room.inside_out()).and(table.clone()).and(table.inside_out());
    let open = bake(&twice, &[], "");
    assert_within(&open[..8], 0.7..=0.95);
    assert_within(&open[8..16], 1.0..=1.0);
}

#[test]
fn a_box_on_the_floor_furnishes_a_room_and_a_handle_that_pokes_in_does_not() {
    let [room, _] = furnished_room();
    let with = |min, max| bake(&room.clone().and(block(min, max)), &[], "");
    assert_within(&with([1.0, 0.0, 1.0], [1.05, 0.05, 1.05])[..8], 0.7..=0.95);
    assert_within(&with([3.7, 1.0, 1.0], [5.0, 1.3, 1.3])[..8], 0.98..=1.0);
}

#[test]
fn fitted_furniture_makes_a_room_and_parts_that_pierce_a_solid_do_not() {
    let [room, _] = furnished_room();
    let with = |min, max| bake(&room.clone().and(block(min, max)), &[], "--samples 16");
    // A counter along a whole wall, and a cupboard that fills a corner up to the ceiling.
    assert_within(&with([0.0; 3], [0.6, 0.9, 5.0])[..8], 0.7..=0.95);
    assert_within(&with([0.0; 3], [0.6, 3.0, 1.5])[..8], 0.7..=0.95);
    // An axle, a pane and a bolt, each of which lies at least half inside.
    assert_within(&with([-1.0, 1.0, 1.0], [5.0, 1.3, 1.3])[..8], 0.97..=1.0);
    assert_within(&with([3.95, 1.0, 1.0], [4.05, 2.0, 2.0])[..8], 0.97..=1.0);
    assert_within(&with([3.0, 1.0, 1.0], [4.2, 1.2, 1.2])[..8], 0.97..=1.0);
}

#[test]
fn a_large_solid_that_is_inside_out_in_a_sealed_room_is_baked_outside() {
    let [room, table] = furnished_room();
    let house = room.and(table).and(block([-0.2; 3], [4.2, 3.2, 5.2]));
    // A wardrobe that stands free, and one in a corner. Vertex 26 is the top corner in the open.
    for (min, max) in [([2.2, 0.0, 2.8], [3.5, 2.0, 4.2]), ([2.8, 0.0, 3.0], [4.0, 2.0, 5.0])] {
        let open = bake(&house.clone().and(block(min, max).inside_out()), &[], "--samples 16");
        assert_within(&open[26..27], 0.95..=1.0);
    }
}

#[test]
fn flipping_faces_or_whole_parts_changes_no_value() {
    let [room, table] = furnished_room();
    let stool = block([3.0, 0.0, 3.0], [3.3, 0.5, 3.3]);
    let right = bake(&room.clone().and(table.clone()).and(stool.clone()), &[], "");
    let mut mixed = room.and(table).and(stool);
    // Each quad keeps its first corner, and so its diagonal.
    [1, 4, 7, 8].into_iter().chain(12..18).for_each(|face| mixed.faces[face][1..].reverse());
    let open = bake(&mixed, &[], "");
    assert!(open.iter().zip(&right).all(|(a, b)| (a - b).abs() < 0.02), "{open:?} {right:?}");
}

#[test]
fn a_floor_that_is_mostly_covered_keeps_its_side() {
    let car = block([0.1, 0.02, 0.1], [0.9, 0.5, 0.9]);
    assert_within(&bake(&Shape::floor(0.0).and(car), &[], "")[..4], 0.3..=0.8);
}

#[test]
fn ground_that_faces_down_is_baked_from_above_where_the_vertical_is_known() {
    let scene = Shape::floor(0.0).inside_out().and(block([0.3, 0.0, 0.3], [0.7, 0.5, 0.7]));
    assert_within(&bake(&scene, &[], "--up y --distance inf")[..4], 0.5..=0.9);
}

#[test]
fn a_small_sheet_shows_whichever_side_is_in_the_open() {
    // A card that is folded over: one half has its front to the wall, and the other its back.
    let mut card =
        Shape::polygon([[0.0, 0.0, 0.01], [0.0, 0.5, 0.01], [0.5, 0.5, 0.01], [0.5, 0.0, 0.01]]);
    card.vertices.extend(
        [[0.6, 0.5, 0.06], [0.6, 0.0, 0.06], [0.0, 1.5, 0.1], [0.0, 1.0, 0.1]].map(DVec3::from),
    );
    card.faces.extend([vec![3, 2, 4, 5], vec![5, 4, 6, 7]]);
    let wall =
        Shape::polygon([[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [9.0, 9.0, 0.0], [-9.0, 9.0, 0.0]]);
    let open = bake(&card.and(wall), &[], "");
    assert_within(&[open[0], open[6]], 0.6..=1.0);
}

#[test]
fn each_side_of_a_two_sided_sheet_looks_its_own_way() {
    let sheet = Shape::floor(0.0).and(Shape::floor(0.0).inside_out());
    let open = bake(&sheet, &[("sun.csv", "0,1,0,1\n0,-1,0,10\n")], "--directions sun.csv");
    assert_eq!(open, [[1.0; 4], [10.0; 4]].concat());
}
