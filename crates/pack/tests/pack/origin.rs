//! Where an `f64` mesh gets its origin.

use crate::meshes::*;
use glam::{DVec3, Vec3};
use occlude_pack::{Error, Indices, Positions, Scene, Triangles};

const SITE: DVec3 = DVec3::new(500_000.0, 5_000_000.0, 30.0);

/// On a grid of 2^-20, so that the offsets here add exactly.
fn placed(triangles: &[Triangle], scale: f64, at: DVec3) -> Vec<[f64; 3]> {
    let snap = |v: DVec3| (v * 1_048_576.0).round() / 1_048_576.0;
    let place = |&v: &[f32; 3]| (snap(Vec3::from(v).as_dvec3() * scale) + at).into();
    triangles.as_flattened().iter().map(place).collect()
}

fn scene(vertices: &[[f64; 3]]) -> Scene {
    let triangles = Triangles::new(Positions::F64(vertices), Indices::None).unwrap();
    Scene::pack(&triangles, Default::default()).unwrap()
}

const GROUND: [Triangle; 1] = [[[-2.0, -1.0, 0.0], [2.0, -1.0, 0.0], [0.0, 2.0, 0.0]]];

#[test]
fn a_far_mesh_packs_to_the_same_bytes_wherever_it_lies() {
    for stray in [&[][..], &GROUND] {
        let at = |at| scene(&[placed(&hills(20), 1.0, at), placed(stray, 1.0, at - SITE)].concat());
        let first = at(SITE);
        for place in [DVec3::X * 1e5, DVec3::new(0.125, 7.0, -3e6), DVec3::splat(4e9)] {
            let moved = at(place);
            assert!(moved.bytes() == first.bytes(), "{place}");
            assert_eq!(DVec3::from(moved.origin()) - place, DVec3::from(first.origin()) - SITE);
        }
    }
}

#[test]
fn the_model_has_the_origin_and_a_stray_object_its_own() {
    let model = placed(&hills(4), 1.0, SITE);
    let alone = scene(&model).origin();
    assert!(SITE.distance(alone.into()) < 1.0);
    // This ground has more triangles than the model.
    let ground = placed(&hills(10), 2e7, DVec3::new(-1e7, -1e7, 0.0));
    let strays = [DVec3::ZERO, -SITE, SITE * 1e6];
    let all = strays.map(|at| placed(&GROUND, 1.0, at)).concat();
    assert_eq!(scene(&[&ground[..], &model].concat()).origin(), alone);
    let scene = scene(&[all, model].concat());
    assert_eq!((scene.origin(), scene.origin_for(SITE.into())), (alone, alone));
    for at in strays {
        assert!(at.distance(scene.origin_for(at.into()).into()) < 1.0, "{at}");
    }
}

#[test]
fn many_models_on_a_finely_divided_continent_each_get_an_origin() {
    let ground = placed(&hills(300), 5e5, DVec3::new(-7e6, -7e6, 0.0));
    let places = Vec::from_iter((-50..50).map(|step| SITE * f64::from(step) / 40.0));
    let models = places.iter().flat_map(|&at| placed(&GROUND, 1.0, at));
    let vertices = Vec::from_iter(ground.into_iter().chain(models));
    let triangles = Triangles::new(Positions::F64(&vertices), Indices::None).unwrap();
    for at in places {
        assert!(at.distance(triangles.origin_for(at.into()).into()) < 1.0, "{at}");
    }
}

#[test]
fn ordinary_meshes_and_all_in_f32_stay_in_place() {
    let room = placed(&GROUND, 5000.0, DVec3::ZERO);
    for vertices in [
        placed(&hills(20), 0.1, DVec3::splat(0.3)),
        placed(&GROUND, 1.0, DVec3::Z * 100.0),
        [room, placed(&hills(20), 0.1, DVec3::splat(3000.0))].concat(),
        [placed(&hills(20), 1.0, DVec3::ZERO), placed(&GROUND, 1.0, SITE)].concat(),
    ] {
        assert_eq!(scene(&vertices).origin(), [0.0; 3]);
    }
    let far = moved(&hills(4), |vertex| vertex + SITE.as_vec3());
    let far = pack(&far, Default::default());
    assert_eq!([far.origin(), far.origin_for(SITE.into())], [[0.0; 3]; 2]);
}

#[test]
fn an_origin_that_is_not_finite_is_an_error() {
    let vertices = placed(&GROUND, 1.0, SITE);
    let error = Triangles::with_origin(&vertices, Indices::None, [f64::NAN; 3]).unwrap_err();
    assert!(matches!(error, Error::OriginNotFinite { .. }));
    let instanced =
        occlude_pack::Scene::instanced_f64(&[], &[], Some([f64::NAN; 3]), Default::default());
    assert!(matches!(instanced, Err(Error::OriginNotFinite { .. })));
}
