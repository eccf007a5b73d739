// What all of the builder's kernels share. docs/architecture.md gives their order.
//
// No kernel reads what another workgroup of the same dispatch writes, but through atomics, and none
// uses a wave intrinsic. Dispatches are sized for the most references, so threads past the count idle.
#ifndef OCCLUDE_BUILD_COMMON_HLSLI
#define OCCLUDE_BUILD_COMMON_HLSLI

#include "constants.hlsli"
#include "occlude/bvh/layout.hlsli"
#include "occlude/numerics.hlsli"

struct Launch {
    uint primitives; // Triangles or instances.
    uint pass_index; // For a kernel that is dispatched several times.
    uint is_build;   // 0 in a refit.
    uint tag;
    uint iterations; // The header's bound.
    uint transforms; // Their address, in an instanced scene.
    uint twins_unknown;
    uint vertex_count;
    uint vertex_stride; // In words.
    uint is_indexed;
    uint build_number;
    // For a mesh within an instanced scene: its address, that of its cut-outs or 0, and the first word of its shape.
    uint address;
    uint cutouts;
    uint shape;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

[[vk::binding(0)]] RWStructuredBuffer<uint> state;

#define FIRST_FREE_UNIT (OCCLUDE_ROOT + OCCLUDE_NODE_UNITS)
#define MAX_COORDINATE_BITS ((127u + OCCLUDE_MAX_COORDINATE_EXPONENT) << 23)

struct Aabb {
    float3 lo, hi;
};

// A quad or an instance, as the hierarchy sees it.
struct Reference {
    float3 lo;
    float opacity; // The probability that a ray which hits the AABB is blocked in it.
    float3 hi;
    float cost; // The work of testing it, in nodes or quads.
};

// A node of the BVH2. A child over one reference is that reference's index.
struct BinaryNode {
    uint left, right;
    uint split;      // The references on the left. Above them, its slots out of three, and then out of four.
    uint priorities; // The high halves of two floats, the left one lower. Any-hit rays go to the greater first.
};

// A node of the BVH4. Leaves are numbered from left to right, so each subtree is a range of them.
struct WideNode {
    uint4 first, count; // By slot.
};

// Where a node's children lie, and where to find its own address.
struct NodeLink {
    uint link;
    uint name;
};

struct Leaf {
    uint reference;
    uint address;
};

float largest_of(float3 v) {
    return max(max(v.x, v.y), v.z);
}

Aabb make_aabb(float3 lo, float3 hi) {
    Aabb box = {lo, hi};
    return box;
}

Aabb empty_aabb() {
    return make_aabb(occlude_pow2(62).xxx, -occlude_pow2(62).xxx);
}

bool is_empty(Aabb box) {
    return box.lo.x > box.hi.x;
}

Aabb join(Aabb a, Aabb b) {
    return make_aabb(min(a.lo, b.lo), max(a.hi, b.hi));
}

float half_area(float3 size) {
    return (size.x + size.y) * size.z + size.x * size.y;
}

// The power of two that takes an AABB's size to about 1, where areas neither overflow nor vanish.
float unit_scale(Aabb box) {
    return occlude_normalizer(occlude_largest_bits(box.hi - box.lo)) / 4.0;
}

// The SAH's probability that a ray through one convex shape hits another inside it.
float hit_probability(float inner_area, float outer_area) {
    return min(inner_area / max(outer_area, occlude_pow2(-120)), 1.0);
}

// Pads for the rounding of the slab test and of the triangle test: see docs/numerics.md.
Aabb padded(Aabb box) {
    precise float3 padding = largest_of(box.hi - box.lo) * occlude_gamma(OCCLUDE_VERTEX_ERROR)
                           + max(abs(box.lo), abs(box.hi)) * occlude_gamma(OCCLUDE_COORDINATE_PADDING);
    precise float3 lo = box.lo - padding, hi = box.hi + padding;
    return make_aabb(lo, hi);
}

// Bits that order as the floats do, and are above zero.
uint3 ordered_bits(float3 v) {
    return asuint(v) ^ (asuint(asint(v) >> 31) | 0x80000000u);
}

float3 from_ordered_bits(uint3 bits) {
    return asfloat(bits ^ (asuint(asint(~bits) >> 31) | 0x80000000u));
}

// Grows an AABB that is kept in six words, which are zero while it is empty.
#define raise_bounds(words, at, box) { \
        uint3 below = ordered_bits(-(box).lo), above = ordered_bits((box).hi); \
        [unroll] for (uint axis = 0u; axis < 3u; ++axis) { \
            InterlockedMax(words[(at) + axis], below[axis]); \
            InterlockedMax(words[(at) + 3u + axis], above[axis]); \
        } \
    }

Aabb state_bounds(uint at) {
    uint3 below = uint3(state[at], state[at + 1u], state[at + 2u]);
    uint3 above = uint3(state[at + 3u], state[at + 4u], state[at + 5u]);
    if (below.x == 0u) {
        return make_aabb((float3)0.0, (float3)0.0);
    }
    return make_aabb(-from_ordered_bits(below), from_ordered_bits(above));
}

bool has_bad_input() {
    return (state[OCCLUDE_STATE_BAD_POSITION] | state[OCCLUDE_STATE_BAD_TRIANGLE]) != 0u;
}

void report(uint fault, uint index) {
    InterlockedMax(state[fault], ~index);
}

#endif
