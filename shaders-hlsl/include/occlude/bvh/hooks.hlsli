// The user's macros, each expanded once, where no name of ours can hide one of theirs.
#ifndef OCCLUDE_BVH_HOOKS_HLSLI
#define OCCLUDE_BVH_HOOKS_HLSLI

#ifndef OCCLUDE_LOAD
#error "define OCCLUDE_LOAD(i) as the i-th uint4 of your buffer before including scene.hlsli"
#endif

uint4 occlude_load(uint occlude_address) {
    return OCCLUDE_LOAD(occlude_address);
}

#ifdef OCCLUDE_FILTER
#define OCCLUDE_HAS_FILTER true
bool occlude_filter(uint occlude_instance, uint occlude_triangle, float2 occlude_weights) {
    return OCCLUDE_FILTER(occlude_instance, occlude_triangle, occlude_weights);
}
#else
#define OCCLUDE_HAS_FILTER false
#endif

#endif
