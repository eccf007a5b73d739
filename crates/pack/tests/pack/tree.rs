//! What a walk relies on in the packed tree.

use crate::decode::{Tree, decode};
use crate::meshes::*;
use glam::{DVec3, Vec3};
use occlude_pack::{Scene, SceneOptions, Storage, Triangles};
use occlude_shaders::layout::TREE_DEPTH;

/// A triangle's vertices, and points along its edges and inside it.
fn samples(triangle: Triangle) -> impl Iterator<Item = DVec3> {
    const STEPS: u32 = 7;
    let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex).as_dvec3());
    let weights = (0..=STEPS).flat_map(|i| (0..=STEPS - i).map(move |j| [i, j, STEPS - i - j]));
    weights.map(move |weights| {
        let [u, v, w] = weights.map(|weight| f64::from(weight) / f64::from(STEPS));
        u * a + v * b + w * c
    })
}

/// Packs and decodes. Each triangle that can block must be there as stored, covered by its boxes.
#[track_caller]
fn checked(triangles: &[Triangle], storage: Storage) -> Tree {
    let scene = pack(triangles, storage);
    let tree = decode(&scene);
    assert!(tree.depth <= TREE_DEPTH, "{} levels overflow the stack", tree.depth);
    assert!(tree.turns > tree.nodes + tree.triangles.len() as u32);

    let can_block = |[a, b, c]: Triangle| a != b && b != c && c != a;
    let stored = |index: usize| triangles[index].map(|vertex| scene.stored(vertex));
    let mut boxes = vec![Vec::new(); triangles.len()];
    for reached in tree.triangles.iter().filter(|reached| can_block(reached.vertices)) {
        let bits = |triangle: Triangle| triangle.map(|vertex| vertex.map(f32::to_bits));
        assert_eq!(bits(reached.vertices), bits(stored(reached.index)));
        boxes[reached.index].push(reached.bounds);
    }
    for (index, boxes) in boxes.iter().enumerate().filter(|it| can_block(stored(it.0))) {
        for point in samples(stored(index)) {
            let holds = |[min, max]: &[DVec3; 2]| min.cmple(point).all() && point.cmple(*max).all();
            assert!(boxes.iter().any(holds), "no box of triangle {index} holds {point}");
        }
    }
    tree
}

#[test]
fn every_triangle_is_reached_inside_its_boxes() {
    let mut shuffled = hills(30);
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    let rim = |step: u32| Vec3::from((glam::Vec2::from_angle(step as f32 / 80.0), 0.0)).into();
    let meshes = [
        (0..500).map(|step| [[0.0, -0.0, 1.0], rim(step), rim(step + 1)]).collect(),
        moved(&shuffled, |vertex| vertex.with_z(0.0)),
        moved(&shuffled, |vertex| vertex + Vec3::new(1e5, -1e6, 0.0)),
        moved(&shuffled, |vertex| (vertex * 3.0).round()),
        shuffled,
        soup(1000, -40..=40),
        soup(1000, 60..=60),
        soup(1000, -149..=-120),
    ];
    for storage in STORAGES {
        for triangles in meshes.iter().cloned().chain((0..20).map(|count| soup(count, 0..=0))) {
            checked(&triangles, storage);
        }
    }
}

#[test]
fn a_tree_that_would_be_deeper_stops_at_the_size_of_the_stack() {
    assert_eq!(checked(&soup(2000, -60..=60), Storage::Exact).depth, TREE_DEPTH);
}

#[test]
fn evenly_spaced_and_identical_boxes_make_shallow_trees() {
    let slat = |z: f32| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
    for spacing in [1.0, 0.0] {
        let slats: Vec<_> = (0..20_000).map(|index| slat(index as f32 * spacing)).collect();
        for storage in STORAGES {
            // Quartering them would take eight levels.
            let depth = checked(&slats, storage).depth;
            assert!(depth <= 12, "{depth} levels at a spacing of {spacing}");
        }
    }
}

#[test]
fn a_surface_takes_at_most_60_bytes_a_triangle_or_21_in_compact_storage() {
    let (vertices, corners) = indexed_hills(100);
    let triangles = Triangles::indexed(&vertices, &corners).unwrap();
    for (storage, limit) in [(Storage::Exact, 60), (Storage::Compact, 21)] {
        let pack = |triangle_map| Scene::pack(&triangles, SceneOptions { storage, triangle_map });
        let size = pack(false).unwrap().bytes().len();
        assert!(size <= limit * corners.len(), "{size} bytes for {} triangles", corners.len());
        assert_eq!(pack(true).unwrap().occlusion_size(), size);
    }
}
