// One copy of the traversal, for the kind of scene that OCCLUDE_TAG names. Include it in a namespace.
#include "occlude/bvh/traversal.hlsli"
#undef OCCLUDE_BVH_TRAVERSAL_HLSLI
#undef OCCLUDE_LEVELS
#undef OCCLUDE_TAG
