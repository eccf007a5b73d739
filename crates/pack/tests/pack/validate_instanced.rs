//! `validate_instanced` names each kind of damage, and survives any bytes.

use crate::cutouts::{MASK, UVS};
use crate::instances::scattered;
use crate::meshes::*;
use occlude_pack::ValidationError::*;
use occlude_pack::*;
use occlude_shaders::layout::*;

type Units = Vec<[u32; 4]>;
type Check<'a> = &'a dyn Fn(&Units) -> Result<(), ValidationError>;

/// Runs a test on a sound scene whose one mesh has cut-outs.
fn with_scene(instances: usize, test: impl FnOnce(Units, Check)) {
    let (mesh, instances) = (hills(2), scattered(instances, 1, 1));
    let cutouts = Some(Cutouts { masks: &[MASK], triangles: &[Cutout::new(0, UVS); 8] });
    let meshes = [Geometry { triangles: &checked(&mesh), cutouts }];
    let scene = Scene::instanced(&meshes, &instances, Default::default()).unwrap();
    let check =
        |units: &Units| validate_instanced(bytemuck::cast_slice(units), &meshes, &instances);
    let sound = bytemuck::cast_slice(scene.bytes()).to_vec();
    assert_eq!(check(&sound), Ok(()));
    assert_eq!(validate(scene.bytes(), &checked(&mesh)), Err(WrongKind));
    test(sound, &check);
}

#[test]
fn each_kind_of_damage_is_named() {
    // The one leaf follows the root.
    const LEAF: usize = (ROOT + NODE_UNITS) as usize;
    with_scene(1, |sound, check| {
        let fault = |damage: &dyn Fn(&mut Units)| {
            let mut units = sound.clone();
            damage(&mut units);
            check(&units).unwrap_err()
        };
        let (transforms, mesh) = (sound[0][3] as usize, sound[LEAF + 3][0] as usize);
        let (cutouts, mask) = (sound[mesh + 1][3] as usize, sound.len() - 1);
        let in_mesh = |fault: ValidationError| InMesh(0, fault.into());
        assert!(matches!(fault(&|it| it[0][1] -= 1), IterationBound { .. }));
        assert_eq!(fault(&|it| it[0][2] -= 1 << 20), UncoveredInstance(0));
        assert_eq!(fault(&|it| it[0][3] = 0), Header("address of the transforms"));
        assert_eq!(fault(&|it| it[0][3] = 1 << 20), OutOfBounds("transform", 1 << 20));
        assert_eq!(fault(&|it| it[1][2] = 1), Header("grid"));
        assert_eq!(fault(&|it| it[LEAF - 1][0] &= !SLOT_BITS), MissingInstance(0));
        assert_eq!(fault(&|it| it[ROOT as usize][3] -= 16), UncoveredInstance(0));
        assert_eq!(fault(&|it| it[LEAF - 1][3] = 9 << LINK_SHIFT | 1), MisalignedNode(9));
        assert_eq!(fault(&|it| it[LEAF + 3][2] = 1), ForeignInstance(LEAF as i64));
        for (unit, word) in [(transforms + 2, 1), (LEAF + 1, 3), (LEAF + 3, 1)] {
            assert_eq!(fault(&|it| it[unit][word] ^= 1), WrongInstance(0));
        }
        for axis in 0..3 {
            assert_eq!(fault(&|it| it[LEAF + 3][3] -= 1 << (MARGIN_BITS * axis)), BadInverse(0));
            assert_eq!(fault(&|it| it[LEAF][axis as usize] += 1 << 16), BadInverse(0));
        }
        assert_eq!(fault(&|it| it[LEAF + 3][3] |= 1023), BadInverse(0));
        assert_eq!(fault(&|it| it[LEAF + 3][0] += 1), in_mesh(MisalignedNode(mesh as i64 + 5)));
        assert_eq!(fault(&|it| it[LEAF + 3][0] += 2), in_mesh(WrongKind));
        assert_eq!(fault(&|it| it[LEAF + 3][0] = 0), in_mesh(WrongKind));
        assert_eq!(fault(&|it| it[mesh][3] = 0), in_mesh(WrongKind));
        assert_eq!(fault(&|it| it[mesh + 1][3] = 0), in_mesh(WrongCutout(0)));
        for (unit, word) in [(cutouts, 2), (cutouts + 1, 3), (mask, 0), (mask, 3), (mask - 1, 1)] {
            assert_eq!(fault(&|it| it[unit][word] ^= 1), in_mesh(WrongCutout(0)));
        }
    });
}

#[test]
fn no_damage_makes_it_panic() {
    with_scene(9, |sound, check| {
        let mut rng = fastrand::Rng::with_seed(1);
        let is_refused = |_: &u32| {
            let mut units = sound.clone();
            damage_at_random(units.as_flattened_mut(), &mut rng);
            check(&units).is_err()
        };
        let refused = (0..5000).filter(is_refused).count();
        assert!(refused > 2500, "{refused}");
    });
}
