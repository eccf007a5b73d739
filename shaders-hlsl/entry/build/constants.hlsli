// What the builder's kernels and the code that dispatches them agree on.
#ifndef OCCLUDE_BUILD_CONSTANTS_HLSLI
#define OCCLUDE_BUILD_CONSTANTS_HLSLI

/// The logarithm of the threads in a workgroup.
#define OCCLUDE_GROUP_BITS 8u
/// The threads in a workgroup, one for each item.
#define OCCLUDE_GROUP (1u << OCCLUDE_GROUP_BITS)
/// The bits of a primitive's index.
#define OCCLUDE_PRIMITIVE_BITS 25u
/// The sorted runs that one pass of the merge sort joins.
#define OCCLUDE_MERGE_WAYS 4u
/// The clusters that a workgroup of PLOC leaves for the next pass.
#define OCCLUDE_SURVIVORS 32u
/// The steps of 1 in the fixed-point SAH cost.
#define OCCLUDE_SAH_STEPS 256u
/// The steps of 1 in the fixed-point logarithm of an area.
#define OCCLUDE_LOG_STEPS 64u

// A shape is what the top level needs to know of a mesh, as words that the packer or shape.hlsl writes.

/// The mesh's address.
#define OCCLUDE_SHAPE_ADDRESS 0u
/// The expected number of nodes and quads that a ray tests in an instance.
#define OCCLUDE_SHAPE_COST 1u
/// Three words: the largest magnitude on each axis.
#define OCCLUDE_SHAPE_EXTENT 2u
/// Three words: the area that blocks rays across each axis, over the product of the other two extents.
#define OCCLUDE_SHAPE_BLOCKING 5u
/// Six words: the local origin of its vertices, as three f64.
#define OCCLUDE_SHAPE_ORIGIN 8u
/// Not 0 if the mesh was built from bad input.
#define OCCLUDE_SHAPE_IS_BAD 14u
/// Upper bounds on the support function: by axis, sign, and the next two components of a direction whose largest is 1 or -1.
#define OCCLUDE_SHAPE_SUPPORT 15u
/// The cells from the centre of a face of that cube map to its edge. With 4, a sphere grows by at most 1.6%, and a box not at all.
#define OCCLUDE_SUPPORT_CELLS 4u
/// The samples across a face.
#define OCCLUDE_SUPPORT_SIDE (2u * OCCLUDE_SUPPORT_CELLS + 1u)
/// The samples on all six faces.
#define OCCLUDE_SUPPORT_SAMPLES (6u * OCCLUDE_SUPPORT_SIDE * OCCLUDE_SUPPORT_SIDE)
/// All the words.
#define OCCLUDE_SHAPE_WORDS (OCCLUDE_SHAPE_SUPPORT + OCCLUDE_SUPPORT_SAMPLES)
/// The iterations that entering and leaving an instance add to a traversal.
#define OCCLUDE_SWITCH_ITERATIONS 2u

// The state is an array of words, which start as zero and are only added to or raised.

/// Six words: the leaves' AABB, as `raise_bounds` keeps it.
#define OCCLUDE_STATE_BOUNDS 0u
/// The complement of the first vertex or instance that is not finite or out of range, or 0.
#define OCCLUDE_STATE_BAD_POSITION 6u
/// Two words: the SAH cost, and the sum of the nodes' logarithmic areas over the threads in a workgroup.
#define OCCLUDE_STATE_QUALITY 7u
/// The words that a refit resets. The rest are a build's.
#define OCCLUDE_STATE_REFIT_WORDS 9u
/// The quality just after the build.
#define OCCLUDE_STATE_BUILT_QUALITY 9u
/// The complement of the first triangle that has an index out of range, or 0.
#define OCCLUDE_STATE_BAD_TRIANGLE 11u
/// The number of references, and so of leaves.
#define OCCLUDE_STATE_REFERENCES 12u
/// The number of nodes.
#define OCCLUDE_STATE_NODES 13u
/// The units that have been allocated after the root.
#define OCCLUDE_STATE_UNITS 14u
/// Six words: the references' AABB.
#define OCCLUDE_STATE_REFERENCE_BOUNDS 15u
/// The host's number for the last build, by which it knows a copy of the state.
#define OCCLUDE_STATE_BUILD_NUMBER 21u
/// All the words.
#define OCCLUDE_STATE_WORDS 22u

#endif
