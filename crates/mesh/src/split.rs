//! Turns values at triangle corners into values at vertices.

use foldhash::HashMap;

/// Vertices with one value each. The old ones keep their numbers, and copies follow them.
pub(crate) struct Split {
    /// The old vertex that each copy repeats.
    pub copies: Vec<u32>,
    pub values: Vec<f32>,
    pub triangles: Vec<[u32; 3]>,
}

impl Split {
    /// Copies a vertex for each further value among its corners. One without corners gets `unused`.
    /// Indices must be below `vertices`.
    pub fn new(vertices: usize, triangles: &[[u32; 3]], corners: &[[f32; 3]], unused: f32) -> Self {
        let (mut values, mut is_set) = (vec![unused; vertices], vec![false; vertices]);
        let (mut copies, mut known) = (Vec::new(), HashMap::default());
        let mut triangles = triangles.to_vec();
        for (vertex, &value) in triangles.as_flattened_mut().iter_mut().zip(corners.as_flattened())
        {
            let old = *vertex as usize;
            if !std::mem::replace(&mut is_set[old], true) {
                values[old] = value;
            } else if values[old] != value {
                *vertex = *known.entry((*vertex, value.to_bits())).or_insert_with(|| {
                    copies.push(old as u32);
                    values.push(value);
                    values.len() as u32 - 1
                });
            }
        }
        Self { copies, values, triangles }
    }

    /// The old vertex behind each new one.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        let old = self.values.len() - self.copies.len();
        (0..old).chain(self.copies.iter().map(|&vertex| vertex as usize))
    }
}
