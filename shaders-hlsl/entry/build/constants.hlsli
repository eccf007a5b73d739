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
/// All the words.
#define OCCLUDE_STATE_WORDS 21u

#endif
