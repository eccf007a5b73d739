//! Gathers slivers into bundles, each a subtree of oriented nodes.
//!
//! The sides of a diagonal pipe, or the triangles of a fan, all have nearly the same large AABB, and
//! pre-splitting would need dozens of references to each. In a frame along them they lie apart. This
//! follows Woop and others, "Exploiting Local Orientation Similarity for Efficient Ray Traversal of
//! Hair and Fur" (2014).
//!
//! One tree is built over all [`slivers`]: each node [`fit`]s a frame and [`split`]s within it. The subtrees
//! that lower the SAH cost are kept, and the plain BVH takes each as one reference.

mod fit;
mod slivers;
mod split;

use super::quads::Quad;
use crate::bvh::{Arena, Child, Frame, ORIENTED_COST, Reference, Subtree, padded};
use obvhs::aabb::Aabb;
use rayon::prelude::*;
use slivers::Sliver;

/// Where slivers are few, a bundle must cost this many times less than its quads would without it.
/// A whole wave then waits for the oriented step of one lane.
const LEAST_GAIN_OF_FEW: f64 = 3.0;
/// The most levels of a bundle, which leaves the plain BVH enough for any number of references.
const MAX_HEIGHT: u32 = 8;
/// Deeper nodes split into equal parts, which bounds the work on any input.
const MAX_DEPTH: u32 = 48;

#[derive(Default)]
pub(super) struct Bundles<'a> {
    pub subtrees: Vec<Subtree<'a>>,
    /// Whether each quad is in one. It is empty if none is.
    pub is_bundled: Vec<bool>,
    /// How many are.
    pub quads: usize,
    /// The SAH cost that they save.
    saving: f64,
}

impl<'a> Bundles<'a> {
    /// The bundles that pay. Pre-splitting would cut a quad into AABBs of half area `split_area`.
    pub fn find(quads: &[Quad], split_area: f64, arena: &'a Arena) -> Self {
        // A scene that has any oriented node is a few per cent slower throughout. So the bundles must
        // hold a fair share of the quads, or save a fair share of all their cost.
        let matter = |count: usize, saving: f64| {
            16 * count > quads.len() || 10.0 * saving > split_area * quads.len() as f64
        };
        let mut slivers = slivers::accompanied(quads);
        let least_gain = if 4 * slivers.len() < quads.len() { LEAST_GAIN_OF_FEW } else { 1.0 };
        let builder = Builder { quads, split_area, least_gain };
        let mut bundles = Self::default();
        let plain_cost = slivers.iter().map(|it| builder.plain_cost(&it.bounds)).sum();
        if matter(slivers.len(), plain_cost) {
            bundles.gather(builder.tree(&mut slivers, 0), quads, arena);
        }
        if matter(bundles.quads, bundles.saving) { bundles } else { Self::default() }
    }

    fn gather(&mut self, tree: Tree, quads: &[Quad], arena: &'a Arena) {
        if tree.is_bundle {
            self.is_bundled.resize(quads.len(), false);
            self.saving += tree.plain_cost - tree.best_cost;
            let (Aabb { min, max }, height) = (tree.world_bounds, tree.height);
            let bounds = padded(min.as_dvec3(), max.as_dvec3(), (max - min).max_element());
            let root = self.child(tree, bounds, quads, arena);
            self.subtrees.push(Subtree { root, height });
        } else if let Content::Node(_, children) = tree.content {
            children.into_iter().for_each(|(_, child)| self.gather(child, quads, arena));
        }
    }

    /// A tree as the encoder takes it.
    fn child(&mut self, tree: Tree, bounds: Aabb, quads: &[Quad], arena: &'a Arena) -> Child<'a> {
        match tree.content {
            Content::Quad(primitive) => {
                self.is_bundled[primitive as usize] = true;
                self.quads += 1;
                let area = quads[primitive as usize].area() as f32;
                Child::leaf(&[Reference { bounds, area, cost: 1.0, primitive }])
            }
            Content::Node(frame, children) => {
                let child = |(bounds, tree)| self.child(tree, bounds, quads, arena);
                Child::oriented(bounds, *frame, children.into_iter().map(child).collect(), arena)
            }
        }
    }
}

/// A subtree over slivers. Its costs are the SAH's: the work of each test, times the area that leads to it.
struct Tree {
    content: Content,
    world_bounds: Aabb,
    height: u32,
    /// The cost of the oriented nodes and quads under its root.
    inner_cost: f64,
    /// The cost of its quads in a plain BVH, without their nodes.
    plain_cost: f64,
    /// The cost with the bundles that pay.
    best_cost: f64,
    is_bundle: bool,
}

enum Content {
    Quad(u32),
    /// Each child comes with its AABB in the frame.
    Node(Box<Frame>, Vec<(Aabb, Tree)>),
}

struct Builder<'a> {
    quads: &'a [Quad],
    split_area: f64,
    least_gain: f64,
}

impl Builder<'_> {
    fn tree(&self, slivers: &mut [Sliver], depth: u32) -> Tree {
        const WORTH_A_THREAD: usize = 1024;
        if let [Sliver { quad, .. }] = *slivers {
            return self.leaf(quad);
        }
        let quad = |sliver: &Sliver| &self.quads[sliver.quad as usize];
        let world_bounds =
            slivers.iter().fold(Aabb::empty(), |all, it| all.union(&quad(it).bounds()));
        let frame = Frame::new(fit::rotation(slivers, self.quads), &world_bounds);
        for sliver in &mut *slivers {
            sliver.bounds = frame.bounds(quad(sliver).vertices);
        }
        let is_large = slivers.len() >= WORTH_A_THREAD;
        let parts = split::parts(slivers, depth < MAX_DEPTH);
        let child =
            |part: split::Part| (frame.padded(&part.bounds), self.tree(part.slivers, depth + 1));
        let children: Vec<(Aabb, Tree)> = match is_large {
            true => parts.into_par_iter().map(child).collect(),
            false => parts.into_iter().map(child).collect(),
        };
        Tree::node(frame, world_bounds, children, self.least_gain)
    }

    /// That of a pre-split quad. Cut into n parts, a diagonal's AABBs each have 1 / n² of the area.
    fn plain_cost(&self, bounds: &Aabb) -> f64 {
        let area = f64::from(bounds.half_area());
        (area * area.min(self.split_area)).sqrt()
    }

    fn leaf(&self, quad: u32) -> Tree {
        let world_bounds = self.quads[quad as usize].bounds();
        let cost = self.plain_cost(&world_bounds);
        Tree {
            content: Content::Quad(quad),
            world_bounds,
            height: 0,
            inner_cost: 0.0,
            plain_cost: cost,
            best_cost: cost,
            is_bundle: false,
        }
    }
}

impl Tree {
    fn node(
        frame: Frame,
        world_bounds: Aabb,
        children: Vec<(Aabb, Tree)>,
        least_gain: f64,
    ) -> Self {
        let (mut height, mut inner_cost, mut plain_cost, mut apart) = (0, 0.0, 0.0, 0.0);
        for (bounds, child) in &children {
            let test = if child.height == 0 { 1.0 } else { f64::from(ORIENTED_COST) };
            height = height.max(child.height + 1);
            inner_cost += f64::from(bounds.half_area()) * test + child.inner_cost;
            plain_cost += child.plain_cost;
            apart += child.best_cost;
        }
        // A full plain node joins four children.
        let area = f64::from(world_bounds.half_area());
        apart += area * (children.len() - 1) as f64 / 3.0;
        // A bundle's root may need a plain node over it.
        let bundled = area * (f64::from(ORIENTED_COST) + 1.0) + inner_cost;
        let is_bundle = height <= MAX_HEIGHT && bundled < apart.min(plain_cost / least_gain);
        Self {
            content: Content::Node(Box::new(frame), children),
            world_bounds,
            height,
            inner_cost,
            plain_cost,
            best_cost: if is_bundle { bundled } else { apart },
            is_bundle,
        }
    }
}
