//! Flattening and packing a model as a file holds it.

use occlude_pack::assembly::{Assembly, Mask, Opacity, Shape};
use occlude_pack::{Cutout, Error, Instance, Wrap};

const POSITIONS: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// A triangle whose u runs from -1 to 3 over a hole and a solid texel.
fn card(wrap: Wrap) -> Assembly<'static> {
    let cutouts = vec![Cutout::new(0, [[-1.0, 0.0], [3.0, 0.0], [-1.0, 1.0]])];
    let mut mask = Mask::new([2, 1], vec![0, 255]);
    mask.wrap[0] = wrap;
    Assembly {
        masks: vec![mask],
        ..Shape { cutouts, ..Shape::new(&POSITIONS, &[[0, 1, 2]]) }.into()
    }
}

#[test]
fn holes_follow_the_wrap_mode_of_each_appended_mask() {
    let mut cards = card(Wrap::Repeat);
    [Wrap::Clamp, Wrap::Mirror].into_iter().for_each(|wrap| cards.append(card(wrap)).unwrap());
    let cards = cards.flatten().unwrap();
    for (triangle, expected) in (0..).zip([".#.#.#.#", "...#####", "#..##..#"]) {
        let is_hole = |step: u8| cards.is_hole(triangle, [(f32::from(step) + 0.5) / 8.0, 0.0]);
        let got: String = (0..8).map(|step| if is_hole(step) { '.' } else { '#' }).collect();
        assert_eq!((&*got, cards.opacity(triangle)), (expected, Opacity::Masked));
    }
}

#[test]
fn an_instance_with_a_mask_is_never_merged() {
    let mut cards = card(Wrap::Repeat);
    cards.instances.push(cards.instances[0].with_mask(2));
    let packed = cards.flatten_all().unwrap().pack(Default::default(), None).unwrap();
    let masks: Vec<_> = packed.instances().iter().map(|it| it.mask).collect();
    assert_eq!(masks, [u32::MAX, 2]);
}

#[test]
fn a_faulty_assembly_is_refused() {
    let refusal = |spoil: fn(&mut Assembly)| {
        let mut assembly = card(Wrap::Repeat);
        spoil(&mut assembly);
        assembly.flatten().unwrap_err()
    };
    assert!(matches!(refusal(|it| it.masks.clear()), Error::MaskOutOfRange { .. }));
    assert!(matches!(refusal(|it| it.shapes.clear()), Error::MeshOutOfRange { .. }));
    let error = refusal(|it| it.shapes[0].indices.to_mut()[0][1] = 3);
    assert!(matches!(error, Error::IndexOutOfRange { .. }));
    let error = refusal(|it| it.instances.push(Instance::new(0, [[f64::NAN; 4]; 3])));
    assert_eq!(error, Error::TransformNotFinite { instance: 1 });
}

/// The world vertices of each instance's first triangle. A mask keeps an instance from being merged.
fn first_triangles(positions: &[[f64; 3]], instances: Vec<Instance<f64>>) -> Vec<[[f32; 3]; 3]> {
    let assembly = Assembly { instances, ..Shape::new(positions, &[[0, 1, 2]]).into() };
    let flat = assembly.flatten().unwrap();
    let packed = flat.pack(Default::default(), None).unwrap();
    let placed = 0..packed.instances().len() as u32;
    placed.map(|instance| packed.triangle(&flat, instance, 0)).collect()
}

#[test]
fn a_merged_instance_meets_a_kept_one_at_their_seam() {
    let scale = f64::from(0.1f32);
    let tile =
        Instance::new(0, [[scale, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
    let positions = [[0.0; 3], [9.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let triangles = first_triangles(&positions, vec![tile, tile.with_mask(1)]);
    assert_eq!(triangles[0], triangles[1]);
}

#[test]
fn tiles_on_a_map_keep_their_seams_whatever_the_shape_of_their_aabb() {
    let at = |x: f64| [[1.0, 0.0, 0.0, 5e5 + x], [0.0, 1.0, 0.0, 5e6], [0.0, 0.0, 1.0, 0.0]];
    let tiles = (0..300).map(|x| Instance::new(0, at(x.into())).with_mask(1));
    let positions = [[0.0; 3], [1.0, 0.0, 0.0], [-0.37, 1.0, 0.0]];
    let instances = [Instance::new(0, at(-1.0))].into_iter().chain(tiles).collect();
    for pair in first_triangles(&positions, instances).windows(2) {
        assert_eq!(pair[0][1], pair[1][0]);
    }
}
