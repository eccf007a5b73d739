//! Rays that start on a surface, lifted in Rust and in HLSL.

#![allow(unsafe_code, reason = "runs the SPIR-V under test")]

use crate::fast_math;
use crate::support::*;
use glam::Vec3;
use occlude_pack::{Ray, Scene, SceneOptions, Storage};
use occlude_shaders::ProgramId;

/// Triangles of many sizes and shapes, some of them slivers and some far out for their size.
fn triangles(scale: f32) -> Vec<[Vec3; 3]> {
    seeded(40, |rng| {
        let offset = 10f32.powi(rng.i32(-1..3)) * random_vector(rng);
        let (size, width) = (10f32.powi(rng.i32(-2..2)), 2f32.powi(-rng.i32(-12..20).max(0)));
        let [a, b, c] = [(); 3].map(|()| random_vector(rng));
        [a, b, a.midpoint(b) + width * c].map(|vertex| (vertex + offset) * size * scale)
    })
}

/// Rays in all directions, grazing ones too, and the triangle that each starts on.
fn starts(triangles: &[[Vec3; 3]]) -> Vec<(Ray, usize)> {
    seeded(2000, |rng| {
        let index = rng.usize(..triangles.len());
        let [a, b, c] = triangles[index].map(|vertex| vertex.as_dvec3());
        let from = a.lerp(b.lerp(c, rng.f64()), rng.f64());
        let along = (b - a).normalize().as_vec3();
        let direction = along + random_vector(rng) * 2f32.powi(rng.i32(-24..24).min(4));
        (ray(from.as_vec3(), direction), index)
    })
}

#[test]
fn a_lifted_ray_clears_its_triangle_and_moves_little() {
    let (exact, compact) = (Storage::Exact, Storage::Compact);
    with_vulkan(|device| {
        for (power, storage) in [(0, exact), (-40, exact), (40, exact), (0, compact)] {
            let triangles = triangles(2f32.powi(power));
            let (model, starts) = (soup(triangles.iter().copied()), starts(&triangles));
            let options = SceneOptions { storage, ..Default::default() };
            let scene = Scene::pack(&model.triangles().unwrap(), options).unwrap();
            let offset = scene.quantization().ray_offset();

            let rays: Vec<Ray> = starts.iter().map(|start| start.0).collect();
            let lift = |&(ray, own): &(Ray, usize)| scene.lift(ray, triangles[own].map(Into::into));
            let corners = starts.iter().map(|start| triangles[start.1].map(|v| v.extend(offset)));
            let corners: Vec<_> = corners.collect();
            // SAFETY: there are three corners for each ray.
            let (in_hlsl, in_cpp) = unsafe {
                let input = bytemuck::cast_slice(&corners);
                let in_hlsl = dispatch(device, ProgramId::ExampleLift, input, &rays);
                (in_hlsl, fast_math::dispatch("lift", input, &rays))
            };

            let (tracer, _) = tree(device, &model, storage);
            let self_hits = |rays: &[Ray]| {
                let hits = tracer.closest(rays).unwrap().into_iter().zip(&starts);
                hits.filter(|(hit, start)| hit.is_some_and(|hit| hit.triangle as usize == start.1))
                    .count()
            };
            assert!(self_hits(&rays) > 0, "these rays need no lift");
            let mut all = vec![("Rust", starts.iter().map(lift).collect()), ("HLSL", in_hlsl)];
            all.extend(in_cpp.map(|lifted| ("fast math", lifted)));
            for (language, lifted) in all {
                let who = format!("{language}, {storage:?} at 2^{power}");
                assert_eq!(self_hits(&lifted), 0, "{who}");
                for (after, &(before, own)) in lifted.iter().zip(&starts) {
                    let extent = triangles[own].map(|v| v.abs().max_element());
                    let allowed = offset + Vec3::from(extent).max_element() * 2f32.powi(-16);
                    let moved =
                        Vec3::from(after.origin).as_dvec3() - Vec3::from(before.origin).as_dvec3();
                    assert!(moved.length() <= allowed.into(), "{who} moves {before:?} by {moved}");
                    assert_eq!(Ray { origin: before.origin, ..*after }, before, "{who}");
                }
            }
        }
    });
}
