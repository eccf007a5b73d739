//! Oriented nodes, whose AABBs are in a frame of their own.

use super::collapse::hit_probability;
use super::{Arena, Child, Format, Kind, Reference, padded};
use glam::{Mat3A, Vec3A};
use obvhs::aabb::Aabb;
use occlude_shaders::layout::LEAST_REACH;

/// The instructions of a visit to an oriented node, in those of a plain node or a quad.
pub(crate) const ORIENTED_COST: f32 = 1.6;

/// A point's coordinates in a frame are `matrix * (point - origin)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub matrix: Mat3A,
    pub origin: Vec3A,
    /// The farthest that its contents lie from the origin, on any world axis.
    pub reach: f32,
}

impl Frame {
    /// A frame for contents that lie within `bounds`. The matrix must be a rotation.
    pub fn new(matrix: Mat3A, bounds: &Aabb) -> Self {
        // A GPU may flush a subnormal to zero.
        let flushed = |v: Vec3A| v.map(|x| if x.is_normal() { x } else { 0.0 });
        let matrix = Mat3A::from_cols(
            flushed(matrix.x_axis),
            flushed(matrix.y_axis),
            flushed(matrix.z_axis),
        );
        let origin = flushed(bounds.center());
        let reach = (bounds.max - origin).max(origin - bounds.min).max_element().next_up();
        Self { matrix, origin, reach: reach.max(least_reach(origin)) }
    }

    /// The AABB of some points in this frame, before [`Frame::padded`].
    pub fn bounds(&self, points: [[f32; 3]; 4]) -> Aabb {
        Aabb::from_points(&points.map(|point| self.matrix * (Vec3A::from(point) - self.origin)))
    }

    /// Pads for the rounding of [`Frame::bounds`], and of the slab test.
    pub fn padded(&self, bounds: &Aabb) -> Aabb {
        padded(bounds.min.as_dvec3(), bounds.max.as_dvec3(), self.reach)
    }
}

/// The least reach that keeps a ray's widening from vanishing, also in the scaled space of a far ray.
pub(crate) fn least_reach(origin: Vec3A) -> f32 {
    origin.abs().max_element().max(1.0) / 2f32.powi(LEAST_REACH as i32)
}

impl<'a> Child<'a> {
    /// An oriented node. `bounds` are in its parent's frame, and those of `children` in `frame`.
    pub fn oriented(bounds: Aabb, frame: Frame, children: Vec<Self>, arena: &'a Arena) -> Self {
        let frame = &*arena.get_or_default().alloc(frame);
        let node = Self::node(children, Some(frame), Format::Exact, arena);
        // Only this share of the rays through `bounds` come near its children.
        let share = hit_probability(node.bounds.half_area(), &bounds);
        let (opacity, cost) = (share * node.opacity, ORIENTED_COST + share * (node.cost - 1.0));
        Self { bounds, kind: node.kind, opacity, cost }
    }

    pub(super) fn is_oriented(&self) -> bool {
        matches!(&self.kind, Kind::Node(node) if node.frame.is_some())
    }

    pub(super) fn is_plain_node(&self) -> bool {
        matches!(&self.kind, Kind::Node(node) if node.frame.is_none())
    }
}

/// A finished subtree of oriented nodes, which the plain BVH takes in as one reference.
pub(crate) struct Subtree<'a> {
    pub root: Child<'a>,
    /// The most nodes on a path down it.
    pub height: u32,
}

impl Subtree<'_> {
    /// The primitives from this one on stand for subtrees.
    const FIRST_PRIMITIVE: u32 = 1 << 31;

    pub fn references(all: &[Self]) -> impl Iterator<Item = Reference> {
        all.iter().zip(Self::FIRST_PRIMITIVE..).map(|(Self { root, .. }, primitive)| {
            let area = root.opacity * root.bounds.half_area();
            Reference { bounds: root.bounds, area, cost: root.cost, primitive }
        })
    }

    /// The one that a reference stands for, if any.
    pub(super) fn of<'all>(all: &'all [Self], reference: &Reference) -> Option<&'all Self> {
        all.get(reference.primitive.checked_sub(Self::FIRST_PRIMITIVE)? as usize)
    }
}
