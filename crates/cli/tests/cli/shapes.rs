//! Meshes for the tests, as OBJ text.

use glam::{DAffine3, DQuat, DVec3};

/// Polygons of indices, counting from 0.
#[derive(Clone)]
pub struct Shape {
    pub vertices: Vec<DVec3>,
    pub faces: Vec<Vec<usize>>,
}

impl Shape {
    /// One face.
    pub fn polygon(corners: impl IntoIterator<Item = impl Into<DVec3>>) -> Self {
        let vertices: Vec<_> = corners.into_iter().map(Into::into).collect();
        Self { faces: vec![(0..vertices.len()).collect()], vertices }
    }

    /// A regular polygon about the y axis, facing up.
    pub fn disc(sides: u32, radius: f64, y: f64) -> Self {
        let angles = (0..sides).map(|i| std::f64::consts::TAU * f64::from(i) / f64::from(sides));
        Self::polygon(angles.map(|angle| [radius * angle.sin(), y, radius * angle.cos()]))
    }

    /// A square from 0 to 1 in x and z, facing up.
    pub fn floor(y: f64) -> Self {
        Self::polygon([[0.0, y, 0.0], [0.0, y, 1.0], [1.0, y, 1.0], [1.0, y, 0.0]])
    }

    /// Closes one face with a cone whose apex lies behind it.
    pub fn cone(mut self, apex: [f64; 3]) -> Self {
        let n = self.vertices.len();
        self.vertices.push(apex.into());
        self.faces.extend((0..n).map(|i| vec![n, (i + 1) % n, i]));
        self
    }

    /// The unit cube, wound outward.
    pub fn cube() -> Self {
        let corner = |i: u32| DVec3::from([1, 2, 4].map(|bit| f64::from(i & bit != 0)));
        let faces =
            [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        Self { vertices: (0..8).map(corner).collect(), faces: faces.map(Vec::from).into() }
    }

    pub fn moved(mut self, by: DAffine3) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = by.transform_point3(*vertex));
        self
    }

    pub fn inside_out(mut self) -> Self {
        self.faces.iter_mut().for_each(|face| face.reverse());
        self
    }

    /// Every face with vertices of its own.
    pub fn split(&self) -> Self {
        let own = |face: &Vec<usize>| Self::polygon(face.iter().map(|&i| self.vertices[i]));
        self.faces.iter().map(own).reduce(Self::and).unwrap()
    }

    pub fn and(mut self, other: Self) -> Self {
        let first = self.vertices.len();
        self.faces.extend(other.faces.iter().map(|f| f.iter().map(|i| first + i).collect()));
        self.vertices.extend(other.vertices);
        self
    }

    pub fn obj(&self) -> String {
        let vertices = self.vertices.iter().map(|v| format!("v {:e} {:e} {:e}\n", v.x, v.y, v.z));
        let corners =
            |face: &[usize]| face.iter().map(|i| format!(" {}", i + 1)).collect::<String>();
        vertices.chain(self.faces.iter().map(|face| format!("f{}\n", corners(face)))).collect()
    }
}

/// A box between two corners, wound outward.
pub fn block(min: [f64; 3], max: [f64; 3]) -> Shape {
    let (min, max) = (DVec3::from(min), DVec3::from(max));
    Shape::cube().moved(DAffine3::from_scale_rotation_translation(max - min, DQuat::IDENTITY, min))
}
