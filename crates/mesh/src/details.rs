//! What a file holds beside its shape. Readers gather it only for a [`crate::Model`].

use crate::Part;
use serde_json::Value;

#[derive(Default)]
pub(crate) struct Details {
    /// While a file is read, each part's range holds only its start.
    pub parts: Vec<Part>,
    /// The number of triangles so far.
    pub triangles: usize,
    /// The sRGB colours of the first vertices, from 0 to 1.
    pub colours: Vec<[f32; 3]>,
    pub obj: ObjDetails,
}

#[derive(Default)]
pub(crate) struct ObjDetails {
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// Indices into both for each corner: of the faces at first, and of the triangles in the end.
    /// One that is out of range stands for none.
    pub corners: Vec<[u32; 2]>,
    /// The names after `usemtl`, each once.
    pub materials: Vec<String>,
    /// What follows each `mtllib`. It is gathered for every reader, to tell inputs from outputs.
    pub libraries: Vec<String>,
}

/// A model's UVs in one set.
pub(crate) struct Uvs<'a> {
    pub at_corners: Vec<Option<[[f32; 2]; 3]>>,
    /// The `KHR_texture_transform` that leads from the stored UVs to these, if they differ.
    pub transform_of_part: Vec<Option<&'a Value>>,
}

impl Details {
    /// The faces that follow belong to a new part, which differs from the last as `change` says.
    pub fn begin_part(&mut self, change: impl FnOnce(&mut Part)) {
        let mut part = self.parts.last().cloned().unwrap_or_default();
        change(&mut part);
        part.triangles = self.triangles..self.triangles;
        self.parts.push(part);
    }

    /// Lets each part end where the next begins, and drops the empty ones.
    pub fn close_parts(&mut self) {
        self.parts.insert(0, Part::default());
        let mut end = self.triangles;
        for part in self.parts.iter_mut().rev() {
            part.triangles.end = end;
            end = part.triangles.start;
        }
        self.parts.retain(|part| !part.triangles.is_empty());
    }

    /// Colours a vertex. Earlier ones that have no colour become white.
    pub fn set_colour(&mut self, vertex: usize, colour: [f32; 3]) {
        self.colours.resize(vertex, [1.0; 3]);
        self.colours.push(colour);
    }
}

impl ObjDetails {
    /// In image space, where v runs down.
    pub fn uvs_of(&self, triangle: usize) -> Option<[[f32; 2]; 3]> {
        self.of_corners(triangle, |[uv, _]| {
            let [u, v] = *self.uvs.get(uv as usize)?;
            finite([u, 1.0 - v])
        })
    }

    pub fn normals_of(&self, triangle: usize) -> Option<[[f32; 3]; 3]> {
        self.of_corners(triangle, |[_, normal]| {
            Some(glam::Vec3::from(*self.normals.get(normal as usize)?).try_normalize()?.into())
        })
    }

    fn of_corners<T>(
        &self,
        triangle: usize,
        get: impl Fn([u32; 2]) -> Option<T>,
    ) -> Option<[T; 3]> {
        all(self.corners.as_chunks().0.get(triangle)?.map(get))
    }
}

pub(crate) fn finite(uv: [f32; 2]) -> Option<[f32; 2]> {
    uv.iter().all(|x| x.is_finite()).then_some(uv)
}

/// A triangle has an attribute only if all its corners do.
pub(crate) fn all<T>([a, b, c]: [Option<T>; 3]) -> Option<[T; 3]> {
    Some([a?, b?, c?])
}
