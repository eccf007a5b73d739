//! Divides the space around connected triangles into regions, and tells solid from air.
//!
//! Edges alone cannot tell a doubled shell from the party walls around an inner room.

use super::sets::Sets;
use crate::Triangles;
use crate::rounding::wide;
use crate::scene::edges::Edges;
use glam::DVec3;

/// Whether each triangle lies between solid and air. `known` has the answers so far.
/// A region that those leave open is solid.
pub(super) fn boundary(
    known: &[(u32, Option<bool>)],
    mesh: &Triangles,
    edges: &Edges,
) -> Vec<bool> {
    // Side 2 i is the front of triangle i, and the next its back. One more stands for air.
    let air = 2 * known.len() as u32;
    let fronts = (0..air).step_by(2);
    let vertices = |side: u32| mesh.get(known[side as usize / 2].0 as usize).map(wide);
    let mut states = States(Sets::new(2 * (air as usize + 1)));

    let own_edges = |(&(triangle, _), front): (&(u32, _), u32)| {
        let keys = edges.vertex_keys(triangle);
        [0, 1, 2].map(|at| {
            let [opposite, from, to] = [0, 1, 2].map(|next| vertices(front)[(at + next) % 3]);
            let is_reversed = keys[(at + 1) % 3] > keys[(at + 2) % 3];
            let (from, to) = if is_reversed { (to, from) } else { (from, to) };
            // Adding zero turns -0.0 into 0.0, which would get another basis.
            let (u, v) = (to - from + 0.0).normalize().any_orthonormal_pair();
            let angle = (opposite - from).dot(v).atan2((opposite - from).dot(u));
            // The side that faces the next triangle around the edge.
            (edges.key(3 * triangle + at as u32), angle, front + u32::from(is_reversed))
        })
    };
    let mut around: Vec<_> = known.iter().zip(fronts.clone()).flat_map(own_edges).collect();
    around.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for fan in around.chunk_by(|a, b| a.0 == b.0) {
        for (this, next) in fan.iter().zip(fan.iter().cycle().skip(1)) {
            states.relate(this.2, next.2 ^ 1, false);
        }
    }

    // Only the outer region's sides face outwards, so only they enclose a positive volume.
    let (origin, mut volumes) = (vertices(0)[0], vec![0.0; 2 * air as usize]);
    for side in 0..air {
        let [a, b, c]: [DVec3; 3] = vertices(side).map(|vertex| vertex - origin);
        volumes[states.0.root(2 * side) as usize] +=
            a.dot(b.cross(c)) * [1.0, -1.0][side as usize % 2];
    }
    let outer = (0..2 * air).max_by(|&a, &b| volumes[a as usize].total_cmp(&volumes[b as usize]));
    states.relate(outer.unwrap_or(0) / 2, air, false);

    for (&(_, bounds), front) in known.iter().zip(fronts.clone()) {
        if let Some(bounds) = bounds {
            states.relate(front, front + 1, bounds);
        }
    }
    let behind_air: Vec<_> = (0..air).filter(|side| states.are_alike(side ^ 1, air)).collect();
    for side in behind_air.into_iter().chain(0..air) {
        states.relate(side, air, true);
    }
    fronts.map(|front| !states.are_alike(front, front + 1)).collect()
}

/// Member 2 i stands for the state of side i, and the next for its opposite.
struct States(Sets);

impl States {
    fn are_alike(&mut self, a: u32, b: u32) -> bool {
        self.0.root(2 * a) == self.0.root(2 * b)
    }

    /// Makes two states differ or not, unless the contrary is known.
    fn relate(&mut self, a: u32, b: u32, differ: bool) {
        let (a, b) = (2 * a, 2 * b + u32::from(differ));
        if self.0.root(a) != self.0.root(b ^ 1) {
            self.0.join(a, b);
            self.0.join(a ^ 1, b ^ 1);
        }
    }
}
