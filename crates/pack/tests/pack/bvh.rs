//! The builder writes valid bytes for any mesh.

use crate::meshes::*;
use glam::Vec3;
use occlude_pack::{BvhStats, Scene, SceneOptions, Storage, Triangles, validate};
use occlude_shaders::layout::BVH_DEPTH;

/// Packs and validates, with and without the primitive ID table.
#[track_caller]
pub fn validated(triangles: &[Triangle], storage: Storage) -> BvhStats {
    let triangles = checked(triangles);
    let [with, without] = [true, false].map(|triangle_map| {
        let scene = Scene::pack(&triangles, SceneOptions { storage, triangle_map }).unwrap();
        assert_eq!(validate(scene.bytes(), &triangles), Ok(()), "{:?}", scene.options());
        BvhStats::measure(scene.bytes()).unwrap()
    });
    assert_eq!(with, without);
    with
}

#[test]
fn every_triangle_is_reached_inside_its_aabbs() {
    let mut shuffled = hills(30);
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    let rim = |step: u32| Vec3::from((glam::Vec2::from_angle(step as f32 / 80.0), 0.0)).into();
    let meshes = [
        (0..500).map(|step| [[0.0, -0.0, 1.0], rim(step), rim(step + 1)]).collect(),
        moved(&shuffled, |vertex| vertex.with_z(0.0)),
        moved(&shuffled, |vertex| vertex + Vec3::new(1e5, -1e6, 0.0)),
        moved(&shuffled, |vertex| (vertex * 3.0).round()),
        shuffled,
        // Compact storage leaves the first an AABB with no slack, and the second is collinear.
        vec![
            [[0.0; 3], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]],
            [5.0, 6.0, 7.0].map(|x| [x, 0.0, 0.0]),
            [[6.0, 6.0, 0.0]; 3],
        ],
        soup(1000, -40..=40),
        soup(1000, 60..=60),
        soup(1000, -149..=-120),
    ];
    for storage in STORAGES {
        for triangles in meshes.iter().cloned().chain((0..20).map(|count| soup(count, 0..=0))) {
            validated(&triangles, storage);
        }
    }
}

#[test]
fn a_bvh_that_would_be_deeper_stops_at_the_size_of_the_stack() {
    assert_eq!(validated(&soup(2000, -60..=60), Storage::Exact).depth, BVH_DEPTH);
}

#[test]
fn evenly_spaced_and_identical_aabbs_make_shallow_bvhs() {
    let slat = |z: f32| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
    for spacing in [1.0, 0.0] {
        let slats: Vec<_> = (0..20_000).map(|index| slat(index as f32 * spacing)).collect();
        for storage in STORAGES {
            // A balanced BVH4 would have eight levels.
            let depth = validated(&slats, storage).depth;
            assert!(depth <= 12, "{depth} levels at a spacing of {spacing}");
        }
    }
}

#[test]
fn padding_far_from_the_origin_causes_no_pre_splitting() {
    let far = moved(&hills(10), |vertex| vertex + Vec3::new(1e5, -1e6, 0.0));
    let quads = validated(&far, Storage::Exact).quads;
    assert!(quads <= far.len(), "{quads} references to {} triangles", far.len());
}

#[test]
fn a_surface_takes_at_most_60_bytes_a_triangle_or_21_in_compact_storage() {
    let (vertices, indices) = indexed_hills(100);
    let triangles = Triangles::indexed(&vertices, &indices).unwrap();
    for (storage, limit) in [(Storage::Exact, 60), (Storage::Compact, 21)] {
        let pack = |triangle_map| Scene::pack(&triangles, SceneOptions { storage, triangle_map });
        let size = pack(false).unwrap().bytes().len();
        assert!(size <= limit * indices.len(), "{size} bytes for {} triangles", indices.len());
        assert_eq!(pack(true).unwrap().occlusion_size(), size);
    }
}
