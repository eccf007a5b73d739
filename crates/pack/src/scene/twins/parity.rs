//! Decides which faces bound a solid, so that an even number of them meet at every junction.

use super::patches::Face;

pub(super) struct Parity<'a> {
    faces: &'a [Face],
    /// Whether each face bounds a solid, once that is known.
    pub bounds: Vec<Option<bool>>,
    junctions: Vec<Junction>,
}

#[derive(Clone, Copy, Default)]
struct Junction {
    undecided: u32,
    /// The XOR of the undecided faces, which is the face itself when one is left.
    last: u32,
    is_odd: bool,
}

impl<'a> Parity<'a> {
    /// Decides all that follows from the faces with one copy, and from the free edges of sheets.
    pub fn new(faces: &'a [Face], junctions: usize) -> Self {
        let mut junctions = vec![Junction::default(); junctions];
        let bounds: Vec<_> = faces.iter().map(|it| (it.copies == 1).then_some(true)).collect();
        for (index, face) in faces.iter().enumerate() {
            for &at in &face.boundary {
                let junction = &mut junctions[at as usize];
                if bounds[index].is_some() {
                    junction.is_odd ^= true;
                } else {
                    junction.undecided += 1;
                    junction.last ^= index as u32;
                }
            }
        }
        let forced = junctions.iter().filter_map(Junction::forced).collect();
        let mut parity = Self { faces, bounds, junctions };
        parity.decide(forced);
        parity
    }

    /// Makes these decisions and all that they force. The first about a face stands.
    pub fn decide(&mut self, mut decisions: Vec<(u32, bool)>) {
        while let Some((face, bounds)) = decisions.pop() {
            if self.bounds[face as usize].is_some() {
                continue;
            }
            self.bounds[face as usize] = Some(bounds);
            for &at in &self.faces[face as usize].boundary {
                let junction = &mut self.junctions[at as usize];
                junction.undecided -= 1;
                junction.last ^= face;
                junction.is_odd ^= bounds;
                decisions.extend(junction.forced());
            }
        }
    }
}

impl Junction {
    fn forced(&self) -> Option<(u32, bool)> {
        (self.undecided == 1).then_some((self.last, self.is_odd))
    }
}
