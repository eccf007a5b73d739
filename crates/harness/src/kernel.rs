//! The kernels that a benchmark can choose from.

use occlude_pack::Storage;
use occlude_shaders::Kernel as FlatKernel;

/// What parts a kernel's name from its variant's.
pub const VARIANT_MARK: char = '@';

/// Something that a benchmark can run.
#[derive(Clone, PartialEq)]
pub enum Kernel {
    Flat(FlatKernel),
    Bvh(Storage, Query),
    /// The BVH's include, called from a plain shader with one ray to a thread.
    Include,
    /// The same as WGSL, under the benchmark's [`WgslRuntime`](crate::WgslRuntime).
    Wgsl,
    /// The any-hit traversal of a BVH that was made on the device.
    OnDevice {
        refitted: bool,
    },
    Driver(Query),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    Occlusion,
    Closest,
    Count,
    Visible,
}

impl Kernel {
    pub const TREE: Self = Self::Bvh(Storage::Exact, Query::Occlusion);
    pub const COMPACT: Self = Self::Bvh(Storage::Compact, Query::Occlusion);
    pub const BUILT: Self = Self::OnDevice { refitted: false };

    /// Everything but the flat kernels and the WGSL.
    pub const SUITE: [Self; 12] = [
        Self::TREE,
        Self::COMPACT,
        Self::Include,
        Self::BUILT,
        Self::OnDevice { refitted: true },
        Self::Driver(Query::Occlusion),
        Self::Bvh(Storage::Exact, Query::Closest),
        Self::Bvh(Storage::Compact, Query::Closest),
        Self::Driver(Query::Closest),
        Self::Bvh(Storage::Exact, Query::Count),
        Self::Bvh(Storage::Compact, Query::Count),
        Self::Bvh(Storage::Exact, Query::Visible),
    ];

    pub fn name(&self) -> String {
        let stem = match self {
            Self::Flat(flat) => return flat.to_string(),
            Self::Bvh(Storage::Exact, _) => "tree",
            Self::Bvh(Storage::Compact, _) => "tree-compact",
            Self::Include => "tree-include",
            Self::Wgsl => "tree-wgsl",
            Self::OnDevice { refitted: false } => "tree-built",
            Self::OnDevice { refitted: true } => "tree-refitted",
            Self::Driver(_) => "driver",
        };
        let suffix = match self.query() {
            Query::Occlusion => "",
            Query::Closest => "-closest",
            Query::Count => "-count",
            Query::Visible => "-visible",
        };
        format!("{stem}{suffix}")
    }

    pub fn query(&self) -> Query {
        match self {
            Self::Bvh(_, query) | Self::Driver(query) => *query,
            Self::Flat(_) | Self::Include | Self::Wgsl | Self::OnDevice { .. } => Query::Occlusion,
        }
    }

    pub fn is_flat(&self) -> bool {
        matches!(self, Self::Flat(_))
    }

    pub fn is_bvh(&self) -> bool {
        matches!(self, Self::Bvh(..) | Self::Include | Self::OnDevice { .. })
    }

    pub fn takes_instances(&self) -> bool {
        !matches!(self, Self::Flat(_) | Self::Bvh(Storage::Compact, _))
    }

    /// Whether an answer beyond the rounding bound is a fault of occlude's.
    pub fn promises_the_bound(&self) -> bool {
        match self {
            Self::Flat(kernel) => kernel.test == "watertight",
            Self::Bvh(..) | Self::Include | Self::Wgsl | Self::OnDevice { .. } => true,
            Self::Driver(_) => false,
        }
    }

    /// The driver's form of the same query, if it has one and this is not it.
    pub fn rival(&self) -> Option<Self> {
        Some(Self::Driver(self.query()))
            .filter(|rival| rival != self && Self::SUITE.contains(rival))
    }

    /// Kernels with the same key read the same bytes.
    pub fn storage_key(&self) -> Self {
        match self {
            Self::Flat(kernel) => Self::Flat(FlatKernel { test: String::new(), ..*kernel }),
            Self::Bvh(storage, _) => Self::Bvh(*storage, Query::Occlusion),
            Self::Include | Self::Wgsl => Self::TREE,
            Self::OnDevice { .. } => self.clone(),
            Self::Driver(_) => Self::Driver(Query::Occlusion),
        }
    }
}
