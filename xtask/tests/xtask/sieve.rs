//! The watertight kernels' sieve may save work, but never change an answer.

use crate::custom::{compiled, run};
use fastrand::Rng;
use glam::Vec3;
use occlude_shaders::{Fetch, Kernel, Lanes};
use occlude_vk::pack::flat::Packets;
use occlude_vk::pack::{Indices, Positions, Ray, Triangles};
use occlude_vk::testing::with_device;

const UNSIEVED: &str = "#include \"occlude/flat/watertight.hlsli\"
    bool blocks_vertices(OccludeWatertightRay ray, OccludePacket packet) {
        return occlude_lane_blocks(ray, packet, 0);
    }";

fn soup(vertices: &[[f32; 3]]) -> Triangles<'_> {
    Triangles::new(Positions::F32(vertices), Indices::None).unwrap()
}

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| 2.0 * rng.f32() - 1.0))
}

/// A ray at a corner of a lone triangle, where the last bit decides. Some run along an axis or
/// nearly so, and some start very far away.
fn grazing_ray(rng: &mut Rng, vertices: &[[f32; 3]], size: f32) -> Ray {
    let target = Vec3::from(vertices[rng.usize(..vertices.len())]);
    let squash = Vec3::from([(); 3].map(|()| [1.0, 1.0, 1.0, 1e-3, 1e-12, 0.0][rng.usize(..6)]));
    let direction = vector(rng) * squash;
    Ray::new((target - direction * size * 10f32.powi(rng.i32(-1..5))).into(), direction.into())
}

#[test]
fn sieved_and_unsieved_answers_are_the_same() {
    let set = compiled("unsieved.hlsl", UNSIEVED).unwrap();
    let unsieved = set.kernels().into_iter().find(|it| it.test == "unsieved").unwrap();
    assert_eq!(unsieved.layout.lanes, Lanes::X1);
    let mut kernels = Kernel::all();
    kernels.retain(|it| it.test == "watertight" && it.layout.fetch == Fetch::Storage);
    kernels.retain(|it| it.layout.lanes == Lanes::X4);
    let rng = &mut Rng::with_seed(1);
    with_device(|device| {
        for (size, offset) in [(1.0, 0.0), (1e-12, 3.0), (1e12, 100.0), (0.3, 1e5)] {
            let centre = vector(rng) * offset;
            let vertices = [(); 6].map(|()| ((centre + vector(rng)) * size).to_array());
            for kernel in &kernels {
                let packets = Packets::pack(&soup(&vertices), kernel.layout).unwrap();
                let snapped = vertices.map(|vertex| packets.snap(vertex));
                let rays: Vec<_> = (0..50_000).map(|_| grazing_ray(rng, &snapped, size)).collect();
                let expected = run(device, &set, &unsieved, &soup(&snapped), &rays);
                assert!(expected.contains(&true) && expected.contains(&false));
                assert!(
                    run(device, &set, kernel, &soup(&vertices), &rays) == expected,
                    "{kernel} at {size}"
                );
            }
        }
    });
}
