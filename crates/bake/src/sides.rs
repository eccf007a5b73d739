//! Which side of each patch is seen. The winding stands unless the survey speaks clearly against
//! it, and a patch turns as a whole, so that a shadow on a sheet never flips the faces under it.

use crate::Side::{self, Back, Front};
use crate::Surface;
use crate::geometry::normal;
use crate::survey::{Outlook, PatchSide};
use crate::topology::Topology;
use glam::DVec3;
use occlude_pack::assembly::Opacity;

/// A side is hidden if it is less open than this share of the other side,
const CRAMPED: f64 = 1.0 / 2.0;
/// or if it is no room and sees less than this share of the other's sky.
const ENCLOSED: f64 = 1.0 / 8.0;
/// A side that sees more sky than this lies on the outside of the model,
const OUTSIDE: f64 = 1.0 / 2.0;
/// and one that sees less than this sees it only through cracks.
const SEALED: f64 = 1.0 / 16.0;
/// With less of its area wound one way, a patch's winding says nothing.
const MAJORITY: f64 = 0.6;
/// A thing pierces a wall if it sees the far side this much as often as the near one.
const PIERCING: f32 = 1.0 / 25.0;
/// A side is out in a room if this share of its rays meet other fronts. In a corner, half of a
/// cupboard's rays start in the walls.
const EXPOSED: f32 = 1.0 / 3.0;

#[derive(Debug)]
pub struct Sides {
    /// For each triangle, the context's included: the side to bake,
    pub seen: Vec<Side>,
    /// whether its other side is the inside of a solid,
    pub hides_solid: Vec<bool>,
    /// whether it is in a small sheet, such as a leaf or a cloth, that is seen from both sides,
    pub is_two_sided: Vec<bool>,
    /// and whether its other side is the outside of a room.
    pub is_room_wall: Vec<bool>,
    /// How many of the mesh's own patches have a face that is baked from its back.
    pub turned_patches: usize,
}

/// The survey, with the questions that it can answer.
struct Evidence<'a> {
    surface: &'a Surface<'a>,
    topology: &'a Topology,
    outlooks: &'a [[Outlook; 2]],
}

impl Sides {
    pub fn choose(surface: &Surface, topology: &Topology, outlooks: &[[Outlook; 2]]) -> Self {
        let evidence = Evidence { surface, topology, outlooks };
        let furnished = evidence.furnished();
        let rooms = evidence.rooms(&furnished);
        let side_of = |patch| evidence.seen_side(patch, rooms[patch as usize]);
        let seen: Vec<_> = evidence.patches().map(side_of).collect();

        let count = topology.places.len();
        let mut sides = Self {
            seen: vec![Front; count],
            hides_solid: vec![false; count],
            is_two_sided: vec![false; count],
            is_room_wall: vec![false; count],
            turned_patches: 0,
        };
        for (index, patch) in topology.patches.iter().enumerate() {
            let hidden = evidence.outlook((index as u32, !seen[index]));
            let is_hidden = |(other, side): PatchSide| {
                side != seen[other as usize] || topology.patches[other as usize].has_twin
            };
            let is_opaque = |&at: &u32| surface.geometry.opacity(at) == Opacity::Opaque;
            let is_solid = hidden.sky < SEALED
                && patch.triangles.iter().any(is_opaque)
                && hidden.sees_mostly(is_hidden)
                && !furnished[index][!seen[index] as usize];
            let shown = evidence.outlook((index as u32, seen[index]));
            let is_two_sided = !(is_solid || patch.has_twin || surface.keeps_winding)
                && patch.area < (2.0 * surface.default_distance()).powi(2)
                && hidden.openness >= CRAMPED * shown.openness
                && hidden.share(|side| side.0 as usize != index && is_hidden(side))
                    < hidden.share(|side| !is_hidden(side));
            let mut is_turned = false;
            for triangle in patch.triangles.iter().map(|&triangle| triangle as usize) {
                let side = topology.places[triangle].1.flipped_if(seen[index] == Back);
                if side == Front || !surface.keeps_winding {
                    sides.seen[triangle] = side;
                    sides.hides_solid[triangle] = is_solid && is_opaque(&(triangle as u32));
                    is_turned |= side == Back && triangle < surface.own_triangles;
                }
                sides.is_two_sided[triangle] = is_two_sided;
                sides.is_room_wall[triangle] = rooms[index] && hidden.sky > OUTSIDE;
            }
            sides.turned_patches += usize::from(is_turned);
        }
        sides
    }
}

impl Evidence<'_> {
    fn patches(&self) -> std::ops::Range<u32> {
        0..self.outlooks.len() as u32
    }

    fn outlook(&self, (patch, side): PatchSide) -> &Outlook {
        &self.outlooks[patch as usize][side as usize]
    }

    /// A ray that hits one of two twins may be given either.
    fn is_front(&self, (patch, side): PatchSide) -> bool {
        side == Front || self.topology.patches[patch as usize].has_twin
    }

    /// For both sides of each patch, whether it encloses another patch that is the right way out.
    fn furnished(&self) -> Vec<[bool; 2]> {
        let is_furniture = |item: u32, (wall, side): PatchSide| {
            let [front, back] = &self.outlooks[item as usize];
            let sight_of = |side| front.share(|hit| hit == (wall, side));
            // Most of a fitted cupboard lies in the walls and the floor, and sees the sky beyond.
            item != wall
                && front.sky >= back.sky
                && front.openness >= CRAMPED * back.openness
                && front.sheltered_sky < OUTSIDE * self.outlook((wall, !side)).sky
                && sight_of(!side) <= PIERCING * sight_of(side)
        };
        let mut furnished = vec![[false; 2]; self.outlooks.len()];
        // Sight goes both ways, and a wall's few rays may all miss a small chair.
        for here in self.patches().flat_map(|patch| [(patch, Front), (patch, Back)]) {
            for &(there, _) in &self.outlook(here).hits {
                for (wall, item) in [(here, there), (there, here)] {
                    furnished[wall.0 as usize][wall.1 as usize] |=
                        self.is_front(item) && is_furniture(item.0, wall);
                }
            }
        }
        furnished
    }

    /// Whether each patch's front bounds a furnished room. An empty one cannot be told from a solid
    /// that is inside out.
    fn rooms(&self, furnished: &[[bool; 2]]) -> Vec<bool> {
        // Enough to get from the furniture round a few corners.
        const ROUNDS: usize = 4;
        let front = |patch| self.outlook((patch, Front));
        let is_room = |patch: u32| {
            furnished[patch as usize][Front as usize]
                && front(patch).sees_mostly(|side| self.is_front(side))
        };
        (0..ROUNDS).fold(self.patches().map(is_room).collect(), |rooms: Vec<bool>, _| {
            let is_known = |side: PatchSide| self.is_front(side) && rooms[side.0 as usize];
            let adjoins = |patch| rooms[patch as usize] || front(patch).sees_mostly(is_known);
            self.patches().map(adjoins).collect()
        })
    }

    /// Whether a patch is an empty shell that faces inwards and stands indoors, as a cupboard that
    /// is inside out does. No sky tells its sides apart, and a large one is not cramped.
    fn is_inverted_furniture(&self, patch: u32) -> bool {
        let [front, back] = &self.outlooks[patch as usize];
        let is_inside = |side: PatchSide| side == (patch, Front);
        let is_neighbour = |side: PatchSide| side.0 != patch && side.1 == Front;
        let is_content = |side| is_neighbour(side) && self.outlook(side).sees_mostly(is_inside);
        back.sky < SEALED
            && back.share(is_neighbour) > EXPOSED
            && front.share(is_content) == 0.0
            && self.topology.faces_inwards(self.surface, patch)
    }

    fn seen_side(&self, patch: u32, is_room: bool) -> Side {
        let [front, back] = &self.outlooks[patch as usize];
        let is_cramped = |side: &Outlook, other: &Outlook| side.openness < CRAMPED * other.openness;
        let is_enclosed = |side: &Outlook, other: &Outlook| {
            other.sky >= SEALED && side.sky < ENCLOSED * other.sky
        };
        let own = &self.topology.patches[patch as usize];
        let company = |side: &Outlook| side.share(|(other, _)| other != patch);
        if self.is_inverted_furniture(patch) {
            Back
        } else if is_room {
            Front.flipped_if(is_cramped(front, back) && back.sky <= OUTSIDE)
        } else if is_enclosed(front, back) || is_enclosed(back, front) {
            Front.flipped_if(is_enclosed(front, back))
        } else if is_cramped(front, back) || is_cramped(back, front) {
            Front.flipped_if(is_cramped(front, back))
        } else if own.agreeing_area < MAJORITY * own.area {
            Front.flipped_if(company(back) > company(front))
        } else {
            Front.flipped_if(front.hits.is_empty() && company(back) > 0.0 && self.faces_down(patch))
        }
    }

    fn faces_down(&self, patch: u32) -> bool {
        let own = &self.topology.patches[patch as usize];
        let rise = |triangle: u32, up: DVec3| {
            let front = self.topology.places[triangle as usize].1;
            normal(self.surface.triangle(triangle)).dot(up) * front.sign()
        };
        let is_level = |up| own.triangles.iter().all(|&triangle| rise(triangle, up) < -0.9);
        !own.has_twin && self.surface.up.is_some_and(is_level)
    }
}
