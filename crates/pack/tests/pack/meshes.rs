//! Generated meshes, as lists of triangles.

use fastrand::Rng;
use glam::Vec3;
use occlude_pack::{Indices, Positions, Scene, SceneOptions, Storage, Triangles};
use occlude_shaders::layout::{ENTRY_CELL, PRIMITIVE_ID_MASK};

pub type Triangle = [[f32; 3]; 3];

pub const STORAGES: [Storage; 2] = [Storage::Exact, Storage::Compact];

pub fn checked(triangles: &[Triangle]) -> Triangles<'_> {
    Triangles::new(Positions::F32(triangles.as_flattened()), Indices::None).unwrap()
}

pub fn pack(triangles: &[Triangle], storage: Storage) -> Scene {
    Scene::pack(&checked(triangles), SceneOptions { storage, ..Default::default() }).unwrap()
}

/// Hills on a grid of `side` by `side` cells: their vertices, and two triangles a cell.
pub fn indexed_hills(side: u32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let points = |side| (0..side).flat_map(move |row| (0..side).map(move |column| (row, column)));
    let vertex = |(row, column)| {
        let (x, y) = (row as f32 * 0.1, column as f32 * 0.1);
        [x, y, x.sin() * (1.3 * y).cos()]
    };
    let cell = |(row, column)| {
        let (near, far) = (row * (side + 1) + column, (row + 1) * (side + 1) + column);
        [[near, far, far + 1], [near, far + 1, near + 1]]
    };
    (points(side + 1).map(vertex).collect(), points(side).flat_map(cell).collect())
}

pub fn hills(side: u32) -> Vec<Triangle> {
    let (vertices, indices) = indexed_hills(side);
    indices.iter().map(|indices| indices.map(|index| vertices[index as usize])).collect()
}

/// Unconnected triangles, each as large as it is far from the origin: 2 to one of `powers`.
pub fn soup(count: usize, powers: std::ops::RangeInclusive<i32>) -> Vec<Triangle> {
    let mut rng = Rng::with_seed(count as u64);
    let triangle = |_| {
        let size = 2f64.powi(rng.i32(powers.clone())) as f32;
        let mut point = || (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size;
        let middle = point();
        [(); 3].map(|()| (middle + point()).into())
    };
    (0..count).map(triangle).collect()
}

pub fn moved(triangles: &[Triangle], to: impl Fn(Vec3) -> Vec3) -> Vec<Triangle> {
    triangles.iter().map(|triangle| triangle.map(|vertex| to(vertex.into()).into())).collect()
}

/// Changes up to three words.
pub fn damage_at_random(words: &mut [u32], rng: &mut Rng) {
    for _ in 0..rng.u32(1..4) {
        let at = rng.usize(..words.len());
        let flipped = words[at] ^ 1 << rng.u32(..32);
        words[at] = [flipped, rng.u32(..), 0, u32::MAX, 0x7f80_0000][rng.usize(..5)];
    }
}

/// The address at which the primitive ID table ends and the cells begin.
pub fn first_cell(units: &[[u32; 4]]) -> usize {
    let mut first = units.len();
    for (at, unit) in units.iter().enumerate().skip(units[0][3] as usize) {
        for entry in unit.iter().filter(|&entry| entry & ENTRY_CELL == ENTRY_CELL) {
            if at < first {
                first = first.min((entry & PRIMITIVE_ID_MASK) as usize);
            }
        }
    }
    first
}
