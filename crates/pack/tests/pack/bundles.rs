//! Bundles of slivers get oriented nodes, which `validate` checks as it does the others.

use crate::bvh::validated;
use crate::meshes::*;
use crate::validate::{Units, fault, units};
use glam::{Quat, Vec2, Vec3};
use occlude_pack::ValidationError::*;
use occlude_pack::*;
use occlude_shaders::layout::*;

fn turned(triangles: &[Triangle], angle: f32) -> Vec<Triangle> {
    let turn = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), angle);
    moved(triangles, |vertex| turn * vertex)
}

fn rim(step: u32, steps: u32) -> Vec3 {
    Vec2::from_angle((step % steps) as f32 / steps as f32 * std::f32::consts::TAU).extend(0.0)
}

pub fn pipe() -> Vec<Triangle> {
    let side = |step: u32| {
        let ([a, b], along) = ([step, step + 1].map(|it| 0.02 * rim(it, 64)), Vec3::Z);
        [[a, b, b + along], [a, b + along, a + along]].map(|it| it.map(Into::into))
    };
    turned(&Vec::from_iter((0..64).flat_map(side)), 1.3)
}

fn fan(count: u32) -> Vec<Triangle> {
    let wedge = |step| [Vec3::ZERO, rim(step, count), rim(step + 1, count)].map(Into::into);
    (0..count).map(wedge).collect()
}

/// Ribbons that point every way.
fn tangle() -> Vec<Triangle> {
    let ribbon = |[a, b, _]: Triangle| {
        let [a, b, across] = [a.into(), b.into(), 0.002 * Vec3::ONE];
        let b = a.lerp(b, 0.3);
        [[a, b, b + across], [a, b + across, a + across]].map(|it| it.map(Into::into))
    };
    soup(2000, 0..=0).into_iter().flat_map(ribbon).collect()
}

#[test]
fn pipes_and_fans_cost_a_few_steps_in_any_order_and_at_any_scale() {
    let mut shuffled = pipe();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    // These cross at their middles, so that only their directions tell them apart.
    let centred = moved(&pipe(), |vertex| vertex - Vec3::from(pipe()[0][2]) / 2.0);
    let crossed = [0.0, 2.0, 4.0].map(|angle| turned(&centred, angle)).concat();
    for (mesh, limit) in
        [(shuffled, 3.0), (crossed, 6.0), (fan(4000), 25.0), (turned(&fan(4000), 1.0), 10.0)]
    {
        for scale in [0, -40, 59].map(|power| 2f32.powi(power)) {
            let stats = validated(&moved(&mesh, |vertex| vertex * scale), Storage::Exact);
            assert!(stats.sah_cost < limit, "{stats:?} at {scale}");
        }
    }
}

#[test]
fn bundles_are_valid_at_the_ends_of_the_range() {
    let mesh = [pipe(), fan(500)].concat();
    for power in [-140, -100, -70, 0] {
        for offset in [0.0, 1e3, 1e6] {
            validated(&moved(&mesh, |it| (it + offset) * 2f64.powi(power) as f32), Storage::Exact);
        }
    }
    validated(&vec![pipe()[0]; 5000], Storage::Exact);
}

#[test]
fn bundles_at_the_bottom_of_the_deepest_bvh_fit_the_stack() {
    let small = moved(&[pipe(), fan(2000)].concat(), |vertex| vertex * 2f32.powi(-55));
    let stats = validated(&[soup(2000, -60..=60), small].concat(), Storage::Exact);
    assert!(stats.oriented_nodes > 0 && stats.depth >= BVH_DEPTH - 2, "{stats:?}");
}

#[test]
fn other_meshes_and_other_storage_get_no_oriented_nodes() {
    let with_a_pin = [hills(60), moved(&pipe(), |vertex| 0.1 * vertex)].concat();
    for mesh in [turned(&hills(30), 1.0), tangle(), with_a_pin] {
        assert_eq!(validated(&mesh, Storage::Exact).oriented_nodes, 0);
    }
    assert_eq!(validated(&pipe(), Storage::Compact).oriented_nodes, 0);
}

#[test]
fn bundles_are_kept_for_their_share_of_the_cost_or_of_the_quads() {
    let nested = [10.0, 10.1, 10.2].map(|scale| moved(&pipe(), |vertex| scale * vertex)).concat();
    let floor = [[0.0; 3], [1e6, 0.0, 0.0], [0.0, 1e6, 0.0]];
    for mesh in [[hills(60), nested].concat(), [pipe(), vec![floor]].concat()] {
        assert!(validated(&mesh, Storage::Exact).oriented_nodes > 0);
    }
}

#[test]
fn an_instanced_mesh_may_not_have_oriented_nodes() {
    let (mesh, instances) = (pipe(), [Instance::new(0, IDENTITY)]);
    let meshes = [Geometry { triangles: &checked(&mesh), cutouts: None }];
    let scene = Scene::instanced(&meshes, &instances, Default::default()).unwrap();
    assert_eq!(validate_instanced(scene.bytes(), &meshes, &instances), Ok(()));
    // The one leaf follows the root.
    let mut scene: Units = bytemuck::cast_slice(scene.bytes()).to_vec();
    scene.truncate(scene[(ROOT + NODE_UNITS) as usize + 3][0] as usize);
    scene.extend(units(&mesh, Storage::Exact, true));
    let fault = validate_instanced(bytemuck::cast_slice(&scene), &meshes, &instances);
    assert_eq!(fault, Err(InMesh(0, WrongKind.into())));
}

#[test]
fn damage_to_an_oriented_node_is_named() {
    let mesh = pipe();
    let sound = units(&mesh, Storage::Exact, true);
    let fault = |damage: &dyn Fn(&mut Units)| fault(&mesh, &sound, damage);
    let node = (sound[ROOT as usize + 3][3] >> LINK_SHIFT) as usize;
    let (last, frame) = (node + 3, node + NODE_UNITS as usize);
    for (unit, word, value) in [
        (frame, 0, 2.5),
        (frame + 1, 2, f32::NAN),
        (frame + 2, 1, 1e-40),
        (frame, 3, 1e30),
        (last, 1, 1e-30),
        (last, 1, f32::INFINITY),
    ] {
        assert_eq!(fault(&|it| it[unit][word] = f32::to_bits(value)), BadFrame(node as i64));
    }
    assert_eq!(fault(&|it| it[node][0] = 1e3f32.to_bits()), BadAabb(node as i64));
    // The reach, the matrix, the origin, and a half-size.
    for (unit, word, less) in
        [(last, 1, 4), (frame, 1, 1 << 19), (frame, 3, 1 << 16), (node + 1, 0, 2)]
    {
        let fault = fault(&|it| it[unit][word] -= less);
        assert!(matches!(fault, UncoveredTriangle(_)), "{fault}");
    }
}

#[test]
fn random_clusters_of_pipes_and_fans_are_valid() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut oriented_nodes = 0;
    for _ in 0..100 {
        let (power, mut mesh) = (rng.i32(-100..35), soup(rng.usize(..50), 0..=0));
        for _ in 0..rng.u32(1..6) {
            let part = if rng.bool() { pipe() } else { fan(rng.u32(3..1000)) };
            let stretch = Vec3::from([(); 3].map(|()| 2f32.powi(rng.i32(-6..6))));
            let offset = Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2f32.powi(rng.i32(-4..20));
            let angle = if rng.bool() { 0.0 } else { 6.0 * rng.f32() };
            mesh.extend(moved(&turned(&part, angle), |vertex| vertex * stretch + offset));
        }
        let mesh = moved(&mesh, |vertex| vertex * 2f32.powi(power));
        oriented_nodes += validated(&mesh, Storage::Exact).oriented_nodes;
    }
    assert!(oriented_nodes > 500, "{oriented_nodes}");
}
