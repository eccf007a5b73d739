//! Alpha masks are right to the texel.

use crate::support::*;
use glam::{Vec2, Vec3};
use occlude_pack::{AlphaMask, Cutout, Cutouts, Ray, Scene, Wrap};
use occlude_vk::Tracer;

const SIZE: [u32; 2] = [7, 5];

fn texel(at: i32, size: u32, wrap: Wrap) -> usize {
    let size = size as i32;
    let at = match wrap {
        Wrap::Repeat => at.rem_euclid(size),
        Wrap::Clamp => at.clamp(0, size - 1),
        Wrap::Mirror => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
    };
    at as usize
}

#[test]
fn every_query_sees_each_texel_under_every_wrap_mode() {
    // A card whose UVs are its x and y, with each triangle starting elsewhere, over an opaque floor.
    let [a, b, c, d] = [[-2.0, -2.0], [3.0, -2.0], [3.0, 3.0], [-2.0, 3.0]].map(Vec2::from);
    let card = [[b, c, a], [d, c, a]];
    let floor =
        [Vec3::new(-9.0, -9.0, -1.0), Vec3::new(30.0, -9.0, -1.0), Vec3::new(-9.0, 30.0, -1.0)];
    let model =
        soup(card.map(|triangle| triangle.map(|v| v.extend(0.0))).into_iter().chain([floor]));
    let [first, second] = card.map(|triangle| Cutout::new(0, triangle.map(Into::into)));
    // Some texels equal the cutoff, and those block.
    let texels = seeded(35, |rng| [0, 101, 102, 103, 255][rng.usize(..5)]);
    let places = seeded(4000, |rng| {
        let cell = SIZE.map(|size| rng.i32(-2 * size as i32..3 * size as i32));
        (cell, [(); 2].map(|()| [0.001, rng.f32().clamp(0.001, 0.999), 0.999][rng.usize(..3)]))
    });
    let down = |(cell, within): &([i32; 2], [f32; 2])| {
        let [x, y] = [0, 1].map(|axis| (cell[axis] as f32 + within[axis]) / SIZE[axis] as f32);
        Ray::new([x, y, 1.0], [0.0, 0.0, -1.0])
    };
    let rays = Vec::from_iter(places.iter().map(down));
    let short = Vec::from_iter(rays.iter().map(|it| it.with_range(0.0, 1.5)));
    with_device(|device| {
        for wrap in
            [[Wrap::Repeat, Wrap::Mirror], [Wrap::Mirror, Wrap::Clamp], [Wrap::Clamp, Wrap::Repeat]]
        {
            let masks = [AlphaMask { size: SIZE, texels: &texels, wrap, cutoff: 0.4 }];
            let cutouts = Cutouts { masks: &masks, triangles: &[first, second, Cutout::OPAQUE] };
            let scene =
                Scene::with_cutouts(&model.triangles().unwrap(), cutouts, Default::default());
            let tracer = Tracer::new(device, &scene.unwrap()).unwrap();
            let solid = Vec::from_iter(places.iter().map(|([x, y], _)| {
                texels[texel(*y, SIZE[1], wrap[1]) * SIZE[0] as usize + texel(*x, SIZE[0], wrap[0])]
                    >= 102
            }));
            assert!(tracer.occluded(&short).unwrap() == solid, "{wrap:?}");
            let on_card =
                tracer.closest(&rays).unwrap().into_iter().map(|hit| hit.unwrap().triangle < 2);
            assert!(on_card.eq(solid.iter().copied()));
            assert!(
                tracer
                    .count(&rays)
                    .unwrap()
                    .into_iter()
                    .eq(solid.iter().map(|&it| 1 + u32::from(it)))
            );
            let [above, on_floor] = [1.0, -1.0]
                .map(|z| Vec::from_iter(rays.iter().map(|it| [it.origin[0], it.origin[1], z])));
            assert!(
                tracer
                    .visible(&above, &on_floor)
                    .unwrap()
                    .into_iter()
                    .eq(solid.iter().map(|&it| !it))
            );
        }
    });
}

#[test]
fn vertex_alpha_fades_a_mask() {
    let model = soup([[Vec3::ZERO, Vec3::X, Vec3::Y]]);
    let masks = [AlphaMask { size: [1, 1], texels: &[255], wrap: [Wrap::Repeat; 2], cutoff: 0.5 }];
    let triangles = [Cutout { alphas: [0, 255, 0], ..Cutout::new(0, [[0.0; 2]; 3]) }];
    let cutouts = Cutouts { masks: &masks, triangles: &triangles };
    let scene =
        Scene::with_cutouts(&model.triangles().unwrap(), cutouts, Default::default()).unwrap();
    let rays = [0.49, 0.51].map(|x| Ray::new([x, 0.1, 1.0], [0.0, 0.0, -1.0]));
    with_device(|device| {
        assert_eq!(Tracer::new(device, &scene).unwrap().occluded(&rays), Ok(vec![false, true]))
    });
}
