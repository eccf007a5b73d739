//! Disjoint sets that can also list their members.

use crate::DisjointSets;

pub(super) struct Sets {
    sets: DisjointSets,
    /// Each set is a ring.
    next: Vec<u32>,
}

impl Sets {
    pub fn new(count: usize) -> Self {
        Self { sets: DisjointSets::new(count), next: Vec::from_iter(0..count as u32) }
    }

    /// The least member of the set.
    pub fn root(&mut self, member: u32) -> u32 {
        self.sets.find(member)
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.sets.join(a, b);
        self.next.swap(a as usize, b as usize);
    }

    /// The members of a set, starting with `first`.
    pub fn members(&self, first: u32) -> impl Iterator<Item = u32> {
        let next = move |&member: &u32| Some(self.next[member as usize]).filter(|&it| it != first);
        std::iter::successors(Some(first), next)
    }
}
