//! The triangles that are not twins bound exactly the solid.

use crate::meshes::*;
use glam::{DVec3, IVec3, Quat, Vec3};
use occlude_pack::{Scene, Storage, ValidationError, validate};
use occlude_shaders::layout::*;

type Polygon = Vec<Vec3>;

/// The faces of the unit cube at a corner: -x, +x, -y, +y, -z, +z.
fn cube(corner: [i32; 3]) -> Vec<Polygon> {
    cuboid(IVec3::from(corner).as_vec3(), Vec3::ONE)
}

fn cuboid(corner: Vec3, size: Vec3) -> Vec<Polygon> {
    let face = |index: usize| {
        let [w, u, v] = [0, 1, 2].map(|next| Vec3::AXES[(index / 2 + next) % 3] * size);
        let start = corner + w * (index % 2) as f32;
        vec![start, start + u, start + u + v, start + v]
    };
    (0..6).map(face).collect()
}

/// Each face again, from the other side, which also triangulates it differently.
fn twinned(faces: Vec<Polygon>) -> Vec<Polygon> {
    faces.into_iter().flat_map(|face| [face.iter().rev().copied().collect(), face]).collect()
}

fn block(side: i32) -> impl Iterator<Item = [i32; 3]> + Clone {
    (0..side.pow(3)).map(move |at| [at % side, at / side % side, at / side / side])
}

fn fans(faces: &[Polygon]) -> Vec<Triangle> {
    let fan = |face: &Polygon| {
        Vec::from_iter(face[1..].windows(2).map(|it| [face[0], it[0], it[1]].map(Into::into)))
    };
    faces.iter().flat_map(fan).collect()
}

fn twins(scene: &Scene) -> Vec<bool> {
    let units: &[[u32; 4]] = bytemuck::cast_slice(scene.bytes());
    let (table, cells) = (units[0][3] as usize, first_cell(units));
    let entries =
        units[table..cells].as_flattened().iter().chain(units[cells..].iter().map(|it| &it[3]));
    let mut twins = vec![false; scene.triangle_count()];
    for entry in entries.filter(|&entry| entry & ENTRY_TWIN != 0) {
        twins[(entry & PRIMITIVE_ID_MASK) as usize] = true;
    }
    twins
}

fn is_crossed(triangle: Triangle, from: DVec3, along: DVec3) -> bool {
    let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex).as_dvec3() - from);
    let volume = a.dot(b.cross(c));
    [a.cross(b), b.cross(c), c.cross(a)].iter().all(|side| side.dot(along) * volume > 0.0)
}

/// Checks a point in each unit cube from -1 to 4: as given, and shuffled and turned, with copies of both kinds.
#[track_caller]
fn assert_solid(faces: &[Polygon], is_solid: impl Fn([i32; 3]) -> bool) {
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut faces, mut turn) = (faces.to_vec(), Quat::IDENTITY);
        if seed > 0 {
            faces.iter_mut().for_each(|face| face.rotate_left(rng.usize(..3)));
        }
        if seed > 3 {
            turn = Quat::from_scaled_axis(Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 4.0);
        }
        let mut triangles = moved(&fans(&faces), |vertex| turn * vertex);
        rng.shuffle(&mut triangles);
        for x in triangles.as_flattened_mut().as_flattened_mut() {
            *x = if *x == 0.0 && rng.bool() { -0.0 } else { *x };
        }
        let scene = pack(&triangles, STORAGES[seed as usize % 2]);
        assert_eq!(validate(scene.bytes(), &checked(&triangles)), Ok(()));
        let twins = twins(&scene);
        for cell in block(6).map(|cell| cell.map(|x| x - 1)) {
            let point = (turn * (IVec3::from(cell).as_vec3() + 0.47)).as_dvec3();
            let along = DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
            let counted = triangles.iter().zip(&twins).filter(|it| !it.1);
            let crossings = counted.filter(|it| is_crossed(*it.0, point, along)).count();
            assert_eq!(crossings % 2 == 1, is_solid(cell), "{cell:?} with seed {seed}");
        }
    }
}

#[test]
fn a_solid_may_have_any_of_its_faces_doubled() {
    for doubled in 0..64 {
        let face = |(at, face): (usize, Polygon)| match doubled >> at & 1 {
            0 => vec![face],
            _ => twinned(vec![face]),
        };
        let faces: Vec<_> = cube([0; 3]).into_iter().enumerate().flat_map(face).collect();
        assert_solid(&faces, |cell| cell == [0; 3]);
    }
    let corners = [Vec3::ZERO, Vec3::X * 1.45, Vec3::Y * 1.45, Vec3::Z * 1.45];
    let faces =
        Vec::from_iter((0..4).map(|at| (1..4).map(|next| corners[(at + next) % 4]).collect()));
    assert_solid(&[&faces[..], &faces[..2]].concat(), |cell| cell == [0; 3]);
    for copies in [3, 4] {
        assert_solid(&vec![cube([0; 3]); copies].concat(), |cell| cell == [0; 3]);
    }
}

#[test]
fn the_copies_of_an_n_gon_may_be_triangulated_differently() {
    let rim =
        |step: usize, z: f32| (glam::Vec2::from_angle(step as f32 * 0.89) * 0.6 + 0.5).extend(z);
    let caps = [0.0, 1.0].map(|z| (0..7).map(|step| rim(step, z)).collect());
    let side =
        |at| vec![rim(at, 0.0), rim((at + 1) % 7, 0.0), rim((at + 1) % 7, 1.0), rim(at, 1.0)];
    assert_solid(&twinned((0..7).map(side).chain(caps).collect()), |cell| cell == [0; 3]);
}

#[test]
fn solids_may_share_walls_and_edges_whether_twinned_or_not() {
    for other in [[1, 0, 0], [1, 1, 0], [1, 1, 1]] {
        let [a, b] = [[0; 3], other].map(cube);
        let [twinned_a, twinned_b] = [a.clone(), b.clone()].map(twinned);
        for pair in [[a, b.clone()], [twinned_a.clone(), b], [twinned_a, twinned_b]] {
            assert_solid(&pair.concat(), |cell| cell == [0; 3] || cell == other);
        }
    }
    let one_wall = [cube([0; 3]), cube([1, 0, 0])[1..].to_vec()].concat();
    assert_solid(&twinned(one_wall), |cell| cell == [0; 3] || cell == [1, 0, 0]);
}

#[test]
fn a_room_that_party_walls_surround_is_solid_and_one_that_is_left_out_is_not() {
    for missing in [[9; 3], [1; 3]] {
        let cells = block(4).filter(|&cell| cell != missing);
        let is_solid = |cell| cells.clone().any(|it| it == cell);
        let plain: Vec<_> = cells.clone().flat_map(cube).collect();
        assert_solid(&plain, is_solid);
        assert_solid(&twinned(plain), is_solid);
    }
}

#[test]
fn copies_are_found_among_more_triangles_than_one_thread_matches() {
    let faces = twinned(block(6).flat_map(cube).collect());
    assert_solid(&faces, |cell| cell.iter().all(|&x| x >= 0));
}

#[test]
fn plain_and_twinned_solids_may_form_one_block() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..20 {
        let cells: Vec<_> =
            block(3).filter(|&cell| cell == [1; 3] || round % 2 == 0 || rng.u8(..4) != 0).collect();
        let solid = |&cell: &_| if rng.bool() { twinned(cube(cell)) } else { cube(cell) };
        assert_solid(&Vec::from_iter(cells.iter().flat_map(solid)), |cell| cells.contains(&cell));
    }
}

#[test]
fn a_twinned_house_may_lean_on_a_taller_terrace() {
    let tall = |x: f32| cuboid(Vec3::X * x, Vec3::new(1.0, 1.0, 2.0));
    let faces = [twinned(cube([0; 3])), tall(1.0), tall(2.0), twinned(cube([3, 0, 0]))].concat();
    assert_solid(&faces, |[x, y, z]| {
        y == 0 && (z == 0 && (0..4).contains(&x) || z == 1 && (1..3).contains(&x))
    });
}

#[test]
fn a_two_sided_sheet_bounds_nothing() {
    let floor = |[x, y, _]: [i32; 3]| cube([x + 1, y, 0]).swap_remove(4);
    let attached = twinned(block(3).take(9).map(floor).collect());
    let apart: Vec<_> =
        attached.iter().map(|it| it.iter().map(|v| v + Vec3::Z * 2.0).collect()).collect();
    let on_a_face = twinned(cube([0; 3])[..1].to_vec());
    for sheet in [attached, apart, on_a_face] {
        assert_solid(&sheet, |_| false);
        for solid in [cube([0; 3]), twinned(cube([0; 3]))] {
            assert_solid(&[solid, sheet.clone()].concat(), |cell| cell == [0; 3]);
        }
    }
}

#[test]
fn a_cavity_stays_empty() {
    let [outer, inner] = [cuboid(Vec3::ZERO, Vec3::splat(3.0)), cube([1; 3])];
    for outer in [outer.clone(), twinned(outer)] {
        for inner in [inner.clone(), twinned(inner.clone())] {
            let faces = [outer.clone(), inner].concat();
            assert_solid(&faces, |cell| cell != [1; 3] && block(3).any(|it| it == cell));
        }
    }
}

#[test]
fn a_twin_that_opens_a_closed_mesh_is_refused() {
    let triangles = fans(&cube([0; 3]));
    let scene = pack(&triangles, Storage::Exact);
    let mut words: Vec<u32> = bytemuck::cast_slice(scene.bytes()).to_vec();
    let table = scene.occlusion_size() / 4;
    *words[table..].iter_mut().find(|entry| **entry != 0).unwrap() |= ENTRY_TWIN;
    let result = validate(bytemuck::cast_slice(&words), &checked(&triangles));
    assert_eq!(result, Err(ValidationError::BadTwins));
}
