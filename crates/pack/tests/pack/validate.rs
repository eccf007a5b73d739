//! `validate` names each kind of damage, and survives any bytes.

use crate::meshes::*;
use occlude_pack::ValidationError::{self, *};
use occlude_pack::{BvhStats, Scene, SceneOptions, Storage, validate};
use occlude_shaders::layout::*;

pub type Units = Vec<[u32; 4]>;

/// The unit of the root's origin and link.
const FRAME: usize = ROOT as usize + 3;
const UNIT_TRIANGLE: Triangle = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

pub fn units(triangles: &[Triangle], storage: Storage, triangle_map: bool) -> Units {
    let scene = Scene::pack(&checked(triangles), SceneOptions { storage, triangle_map }).unwrap();
    bytemuck::cast_slice(scene.bytes()).to_vec()
}

#[track_caller]
pub fn fault(
    triangles: &[Triangle],
    units: &Units,
    damage: impl Fn(&mut Units),
) -> ValidationError {
    let check = |units: &Units| validate(bytemuck::cast_slice(units), &checked(triangles));
    assert_eq!(check(units), Ok(()));
    let mut units = units.clone();
    damage(&mut units);
    check(&units).unwrap_err()
}

#[test]
fn a_damaged_structure_is_named() {
    let mesh = hills(8);
    let sound = units(&mesh, Storage::Exact, true);
    let fault = |damage: &dyn Fn(&mut Units)| fault(&mesh, &sound, damage);
    let link_to = |address: u32| move |it: &mut Units| it[FRAME][3] = address << LINK_SHIFT | 1;
    assert_eq!(validate(&[0; 17], &checked(&mesh)), Err(Length(17)));
    assert_eq!(fault(&|it| it.clear()), OutOfBounds("header", 0));
    assert_eq!(fault(&|it| it[0][0] = 7), UnknownTag(7));
    assert!(matches!(fault(&|it| it[0][1] -= 1), IterationBound { .. }));
    assert_eq!(fault(&|it| it[0][2] |= 1 << 31), Header("largest coordinate"));
    assert!(matches!(fault(&|it| it[0][2] = 0.5f32.to_bits()), BadVertex(_)));
    assert!(matches!(fault(&|it| _ = it.pop()), OutOfBounds("primitive ID", _)));
    assert_eq!(fault(&link_to(1 << 20)), OutOfBounds("node", 1 << 20));
    assert_eq!(fault(&link_to(ROOT)), SharedNode(4));
    assert_eq!(fault(&|it| it[FRAME][1] = f32::NAN.to_bits()), BadAabb(4));
    assert_eq!(fault(&|it| it[FRAME][1] = 1e30f32.to_bits()), BadAabb(4));
    assert!(matches!(fault(&|it| it[FRAME][3] ^= 1), MissingTriangle(_)));
}

#[test]
fn a_chain_of_nodes_is_refused_once_it_outgrows_the_stack() {
    let chain = |depth: u32| {
        let link =
            |level: u32| (ROOT + NODE_UNITS * level) << LINK_SHIFT | u32::from(level < depth);
        let nodes = (1..=depth).flat_map(|level| [[0; 4], [0; 4], [0; 4], [0, 0, 0, link(level)]]);
        let header = [[TAG_EXACT, u32::MAX, 0, 0], [0; 4], [0; 4], [0; 4]];
        validate(
            bytemuck::cast_slice(&Vec::from_iter(header.into_iter().chain(nodes))),
            &checked(&[]),
        )
    };
    assert_eq!(chain(BVH_DEPTH), Ok(()));
    assert_eq!(chain(BVH_DEPTH + 1), Err(TooDeep((ROOT + NODE_UNITS * BVH_DEPTH).into())));
}

#[test]
fn a_damaged_leaf_is_named() {
    // Its one record follows the root.
    let (mesh, record) = ([UNIT_TRIANGLE], FRAME + 1);
    let fault = |storage, with_ids, damage: &dyn Fn(&mut Units)| {
        fault(&mesh, &units(&mesh, storage, with_ids), damage)
    };
    let exact = |with_ids, damage: &dyn Fn(&mut Units)| fault(Storage::Exact, with_ids, damage);
    assert_eq!(exact(false, &|it| it[FRAME][3] = 0), OutOfBounds("quad", -3));
    assert_eq!(exact(false, &|it| it[record][0] = f32::NAN.to_bits()), BadVertex(8));
    assert_eq!(exact(false, &|it| it[record][1] -= 1), ForeignTriangle(8));
    assert_eq!(exact(true, &|it| it[record][1] -= 1), WrongPrimitiveId(8));
    for bits in [1, 1 << PRIMITIVE_ID_BITS, 5 << PRIMITIVE_ID_BITS] {
        assert_eq!(exact(true, &|it| it.last_mut().unwrap()[0] ^= bits), WrongPrimitiveId(8));
    }
    let compact = |damage: &dyn Fn(&mut Units)| fault(Storage::Compact, true, damage);
    assert_eq!(compact(&|it| it[GRID as usize][1] = 0), Header("grid"));
    assert_eq!(compact(&|it| it[GRID as usize][1] += 1), InexactGrid(8));
    assert_eq!(compact(&|it| it[GRID as usize][2] -= 1), Header("displacement"));
}

#[test]
fn an_aabb_that_holds_its_triangle_without_the_padding_is_refused() {
    let mesh = [UNIT_TRIANGLE];
    // The triangle is flat in z, so this halves a half-size that is nothing but padding.
    let halve = |it: &mut Units| it[ROOT as usize + 2][3] -= 1 << (23 - BOX_SHIFT);
    assert_eq!(fault(&mesh, &units(&mesh, Storage::Exact, true), halve), UncoveredTriangle(0));
}

#[test]
fn a_pre_split_triangle_needs_all_of_its_references() {
    let diagonal = [[0.0; 3], [90.0, 100.0, 80.0], [90.0, 100.0, 81.0]];
    let mesh = [vec![diagonal], moved(&hills(4), |vertex| vertex + 20.0)].concat();
    let sound = units(&mesh, Storage::Exact, true);
    assert!(BvhStats::measure(bytemuck::cast_slice(&sound)).unwrap().quads > 17);
    for slot in 0..4 {
        let drop_child =
            |it: &mut Units| [0, 3].iter().for_each(|&at| it[FRAME][at] &= !(1 << slot));
        assert_eq!(fault(&mesh, &sound, drop_child), UncoveredTriangle(0));
    }
}

#[test]
fn cells_must_partition_space_and_lie_within_their_aabbs() {
    let diagonal = [[0.0; 3], [90.0, 100.0, 80.0], [90.0, 100.0, 81.0]];
    let mesh = [vec![diagonal], moved(&hills(4), |vertex| vertex + 20.0)].concat();
    for storage in STORAGES {
        let sound = units(&mesh, storage, true);
        let (cells, last) = (first_cell(&sound), sound.len() - 2);
        let fault = |damage: &dyn Fn(&mut Units)| fault(&mesh, &sound, damage);
        let plane = (0..3).find(|&axis| f32::from_bits(sound[last][axis]) > 1.0).unwrap();
        assert_eq!(fault(&|it| it[last][plane] += 1), BadCells(0));
        assert_eq!(fault(&|it| it[last][plane] -= 1), BadCells(0));
        assert_eq!(fault(&|it| it[cells][3] ^= ENTRY_TWIN), BadCells(0));
        // Moving every plane keeps the partition, but the AABBs stay behind.
        let shift = |unit: &mut [u32; 4]| {
            (0..3).for_each(|axis| unit[axis] = (f32::from_bits(unit[axis]) + 2.0).to_bits());
        };
        assert_eq!(fault(&|it| it[cells..].iter_mut().for_each(shift)), BadCells(0));
    }
}

#[test]
fn no_damage_makes_it_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mesh = [hills(3), soup(6, -2..=4), crate::bundles::pipe()].concat();
    let mut refused = 0;
    for (storage, with_ids) in STORAGES.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let sound = units(&mesh, storage, with_ids);
        for _ in 0..2500 {
            let mut words = sound.as_flattened().to_vec();
            damage_at_random(&mut words, &mut rng);
            let unaligned = [&[0], bytemuck::cast_slice::<_, u8>(&words)].concat();
            let is_valid = validate(&unaligned[1..], &checked(&mesh)).is_ok();
            let stats = BvhStats::measure(&unaligned[1..]);
            assert!(!is_valid || stats.is_ok_and(|it| it.sah_cost >= it.any_hit_cost));
            refused += u32::from(!is_valid);
        }
    }
    assert!(refused > 5000, "{refused}");
}
