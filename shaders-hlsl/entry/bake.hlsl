// Sums, for each probe, the weights of the directions that are open. A thread traces one ray, and
// threads in a row share a probe. The sums are whole numbers, so their order does not matter.

[[vk::binding(0)]] StructuredBuffer<uint4> scene;
#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/scene.hlsli"

// Two for each probe: its origin and its normal, with the cosine and sine of its turn.
[[vk::binding(1)]] StructuredBuffer<float4> probes;
// Five for each spoke: its direction, and the low and the high word of its weight.
[[vk::binding(2)]] StructuredBuffer<uint> spokes;
// Three for each probe: the low and the high word of its sum, and whether a ray is unfinished.
[[vk::binding(3)]] RWStructuredBuffer<uint> sums;

struct Launch {
    uint first_probe;
    uint first_spoke;
    uint ray_count;
    uint spoke_count;
    uint is_even;
    float distance;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

// The same for the probes of this group, so that each goes to memory once.
groupshared uint group_sums[3u * OCCLUDE_TREE_GROUP];

#define ADD(words, at, term) {                                          \
    uint before = 0u;                                                   \
    if (term.x != 0u) InterlockedAdd(words[at], term.x, before);        \
    uint high = term.y + (before + term.x < before ? 1u : 0u);          \
    if (high != 0u) InterlockedAdd(words[at + 1u], high);               \
    if (term.z != 0u) InterlockedOr(words[at + 2u], 1u);                \
}

// Maps (cosine, sine, share of the way to the rim) to the hemisphere about a normal, or to the sphere.
float3 even_direction(float3 spoke, float3 normal, float2 turn) {
    float2 around = spoke.x * turn + spoke.y * float2(-turn.y, turn.x);
    if (all(normal == 0.0)) {
        return float3(around * 2.0 * sqrt(spoke.z * (1.0 - spoke.z)), 1.0 - 2.0 * spoke.z);
    }
    // Duff and others, "Building an Orthonormal Basis, Revisited" (2017).
    float side = normal.z < 0.0 ? -1.0 : 1.0;
    float a = -1.0 / (side + normal.z), b = normal.x * normal.y * a;
    float3 tangent = float3(1.0 + side * normal.x * normal.x * a, side * b, -side * normal.x);
    float3 bitangent = float3(b, side + normal.y * normal.y * a, -normal.y);
    return sqrt(spoke.z) * (around.x * tangent + around.y * bitangent) + sqrt(1.0 - spoke.z) * normal;
}

// What one ray adds to its probe's three words.
uint3 trace(uint probe, uint spoke) {
    float4 origin = probes[2u * probe], normal = probes[2u * probe + 1u];
    uint at = 5u * spoke;
    float3 direction = asfloat(uint3(spokes[at], spokes[at + 1u], spokes[at + 2u]));
    if (launch.is_even != 0u) {
        direction = even_direction(direction, normal.xyz, float2(origin.w, normal.w));
    } else if (any(normal.xyz != 0.0) && dot(direction, normal.xyz) <= 0.0) {
        return uint3(0u, 0u, 0u);
    }
    OccludeRay ray = { origin.xyz, 0.0, direction, launch.distance };
    uint answer = occlude_query(0, ray);
    if (answer == OCCLUDE_OPEN) {
        return uint3(spokes[at + 3u], spokes[at + 4u], 0u);
    }
    return uint3(0u, 0u, answer == OCCLUDE_BLOCKED ? 0u : 1u);
}

[numthreads(OCCLUDE_TREE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint own = 3u * lane;
    group_sums[own] = group_sums[own + 1u] = group_sums[own + 2u] = 0u;
    GroupMemoryBarrierWithGroupSync();

    uint ray = launch.first_spoke + thread.x;
    uint probe = ray / launch.spoke_count, group_probe = (ray - lane) / launch.spoke_count;
    if (thread.x < launch.ray_count) {
        uint3 term = trace(launch.first_probe + probe, ray - probe * launch.spoke_count);
        ADD(group_sums, 3u * (probe - group_probe), term)
    }
    GroupMemoryBarrierWithGroupSync();

    // Places beyond the group's last probe hold zeros, which touch no memory.
    uint3 sum = uint3(group_sums[own], group_sums[own + 1u], group_sums[own + 2u]);
    ADD(sums, 3u * (launch.first_probe + group_probe + lane), sum)
}
