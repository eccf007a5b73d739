//! Union-find that can also list a set's members.

pub(super) struct Sets {
    parents: Vec<u32>,
    /// Each set is a ring.
    next: Vec<u32>,
}

impl Sets {
    pub fn new(count: usize) -> Self {
        let parents = Vec::from_iter(0..count as u32);
        Self { next: parents.clone(), parents }
    }

    /// The least member of the set.
    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
        self.next.swap(a as usize, b as usize);
    }

    /// The members of a set, starting with `first`.
    pub fn members(&self, first: u32) -> impl Iterator<Item = u32> {
        let next = move |&member: &u32| Some(self.next[member as usize]).filter(|&it| it != first);
        std::iter::successors(Some(first), next)
    }
}
