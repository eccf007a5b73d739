// Sums, for each probe, the weights of the directions that are open or, with INSIDE, of those that
// first meet the inside of a solid. A thread makes and traces one ray, and threads in a row share a
// probe. The sums are integers, so their order does not matter.

[[vk::binding(0)]] StructuredBuffer<uint4> scene;
#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/scene.hlsli"

// Five for each probe: its origin, shading normal and geometric normal, and the angle of its turn.
[[vk::binding(1)]] StructuredBuffer<float2> probes;
// Five for each direction: the vector, and the low and the high word of its weight.
[[vk::binding(2)]] StructuredBuffer<uint> directions;
// Two for each probe: the low and the high word of its sum.
[[vk::binding(3)]] RWStructuredBuffer<uint> sums;
#ifdef INSIDE
// For each triangle of instance 0: its outward normal as signed bytes, or zero if it bounds no solid.
[[vk::binding(4)]] StructuredBuffer<uint> outward;
#endif

struct Launch {
    // Straight down, if the ground beyond the scene is to close directions. Otherwise zero.
    float3 nadir;
    uint first_probe;
    uint first_direction;
    uint ray_count;
    uint direction_count;
    uint is_even;
    float distance;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

// Set in a sum's high word if one of its rays is unfinished. No sum of weights reaches it.
#define UNFINISHED 0x80000000u

// The sums of this group's probes, so that each goes to memory once.
groupshared uint group_sums[2u * OCCLUDE_TRACE_GROUP];

#define ADD(words, at, term) {                                                  \
    uint before = 0u;                                                           \
    if (term.x != 0u) InterlockedAdd(words[at], term.x, before);                \
    uint high = (term.y & ~UNFINISHED) + (before + term.x < before ? 1u : 0u);  \
    if (high != 0u) InterlockedAdd(words[at + 1u], high);                       \
    if (term.y >= UNFINISHED) InterlockedOr(words[at + 1u], UNFINISHED);        \
}

// Maps (cosine, sine, share of the way to the rim) to the hemisphere about a normal, or to the sphere.
float3 even_direction(float3 lattice, float3 normal, float angle) {
    float2 turn = float2(cos(angle), sin(angle));
    float2 around = lattice.x * turn + lattice.y * float2(-turn.y, turn.x);
    if (all(normal == 0.0)) {
        return float3(around * 2.0 * sqrt(lattice.z * (1.0 - lattice.z)), 1.0 - 2.0 * lattice.z);
    }
    // Duff and others, "Building an Orthonormal Basis, Revisited" (2017).
    float side = normal.z < 0.0 ? -1.0 : 1.0;
    float a = -1.0 / (side + normal.z), b = normal.x * normal.y * a;
    float3 tangent = float3(1.0 + side * normal.x * normal.x * a, side * b, -side * normal.x);
    float3 bitangent = float3(b, side + normal.y * normal.y * a, -normal.y);
    return sqrt(lattice.z) * (around.x * tangent + around.y * bitangent) + sqrt(1.0 - lattice.z) * normal;
}

// What one ray adds to its probe's sum.
uint2 trace(uint probe, uint index) {
    uint at = 5u * probe;
    float2 second = probes[at + 1u], last = probes[at + 4u];
    float3 origin = float3(probes[at], second.x);
    float3 normal = float3(second.y, probes[at + 2u]);
    float3 face = float3(probes[at + 3u], last.x);

    at = 5u * index;
    float3 direction = asfloat(uint3(directions[at], directions[at + 1u], directions[at + 2u]));
    if (launch.is_even != 0u) {
        direction = even_direction(direction, normal, last.y);
    } else if (any(normal != 0.0) && dot(direction, normal) <= 0.0) {
        return uint2(0u, 0u);
    }
    // A shading normal tilts some rays into their own face, which would darken every facet's edge.
    direction -= 2.0 * min(dot(direction, face), 0.0) * face;

    if (dot(direction, launch.nadir) > 0.0) {
        return uint2(0u, 0u);
    }

    OccludeRay ray = { origin, 0.0, direction, launch.distance };
#ifdef INSIDE
    OccludeHit hit = occlude_closest(0, ray);
    uint answer = hit.index;
#ifdef OCCLUDE_INSTANCES
    answer = hit.instance == 0u ? answer : OCCLUDE_NO_TRIANGLE;
#endif
    bool counts = false;
    [branch] if (answer < OCCLUDE_UNFINISHED) {
        int3 bytes = asint(outward[answer].xxx << uint3(24u, 16u, 8u)) >> 24;
        counts = dot(direction, float3(bytes)) > 0.0;
    }
#else
    uint answer = occlude_query(0, ray);
    bool counts = answer == OCCLUDE_OPEN;
#endif
    if (counts) {
        return uint2(directions[at + 3u], directions[at + 4u]);
    }
    return uint2(0u, answer == OCCLUDE_UNFINISHED ? UNFINISHED : 0u);
}

[numthreads(OCCLUDE_TRACE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint own = 2u * lane;
    group_sums[own] = group_sums[own + 1u] = 0u;
    GroupMemoryBarrierWithGroupSync();

    uint ray = launch.first_direction + thread.x;
    uint probe = ray / launch.direction_count, group_probe = (ray - lane) / launch.direction_count;
    if (thread.x < launch.ray_count) {
        uint2 term = trace(launch.first_probe + probe, ray - probe * launch.direction_count);
        ADD(group_sums, 2u * (probe - group_probe), term)
    }
    GroupMemoryBarrierWithGroupSync();

    // Places beyond the group's last probe hold zeros, which touch no memory.
    uint2 sum = uint2(group_sums[own], group_sums[own + 1u]);
    ADD(sums, 2u * (launch.first_probe + group_probe + lane), sum)
}
