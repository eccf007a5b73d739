// Pairs triangles that share an edge into quads, the tightest AABBs first.
//
// Edges are matched by index and not by position, since a refit may part vertices that were equal.
// EDGES hashes them, and OFFERS gives a triangle an offer for each neighbour, which holds the same
// offer. Two triangles pair if it is the best of both. Each pass of MATCH withdraws the offers of those
// that have paired, and QUADS makes a reference in the place of each pair's first triangle.
//
// An offer is the pair's tightness, above the XOR of the two indices. Zero is no offer.

#include "mesh.hlsli"

#define INDEX_MASK ((1u << OCCLUDE_PRIMITIVE_BITS) - 1u)

[[vk::binding(2)]] StructuredBuffer<uint> indices;

uint3 load_triangle(uint index) {
    uint3 at = 3u * index + uint3(0, 1, 2);
    [branch] if (launch.is_indexed != 0u) {
        at = uint3(indices[at.x], indices[at.y], indices[at.z]);
    }
    return at;
}

// A triangle that repeats an index can never block a ray. One that only repeats a position may open.
bool is_usable(uint index, uint3 corners) {
    if (any(corners >= launch.vertex_count)) {
        report(OCCLUDE_STATE_BAD_TRIANGLE, index);
        return false;
    }
    return all(corners != corners.yzx);
}

uint3 starting_at(uint3 corners, uint corner) {
    return corner == 0u ? corners : (corner == 1u ? corners.yzx : corners.zxy);
}

#if defined(EDGES) || defined(OFFERS)
// Four words for each triangle, in all three. An edge is 4 times its triangle, plus 1, plus the opposite corner.
[[vk::binding(3)]] RWStructuredBuffer<uint> offers;
[[vk::binding(4)]] RWStructuredBuffer<uint> edge_table;
[[vk::binding(5)]] RWStructuredBuffer<uint4> edge_slots;

#define NO_SLOT 0xffffffffu

// The edge's triangle, with the opposite corner first.
uint3 triangle_at(uint edge) {
    return starting_at(load_triangle(edge / 4u), edge % 4u - 1u);
}
#endif

#ifdef EDGES
// The table is at most three quarters full, so all but one edge in a hundred million find a slot.
#define MOST_PROBES 64u

// Returns the slot of all edges with these ends. It keeps the least of them, whichever came first.
uint insert_edge(uint edge, uint2 ends) {
    uint size = 4u * launch.primitives, low = min(ends.x, ends.y), high = max(ends.x, ends.y);
    // Probes start near the vertices' place, so a coherent mesh stays in the cache, and then spread.
    uint home = uint((float(low) + float(high)) / 2.0 / float(launch.vertex_count) * float(size));
    uint hash = low * 0x85ebca6bu + high;
    [loop] for (uint probe = 0u; probe < MOST_PROBES; ++probe) {
        hash = ((hash ^ hash >> 15) + probe) * 0x9e3779b1u;
        uint window_bits = min(4u + 2u * probe, 30u), slot = (home + (hash >> (32u - window_bits))) % size, found;
        InterlockedCompareExchange(edge_table[slot], 0u, edge, found);
        if (found == 0u) {
            return slot;
        }
        uint3 other = triangle_at(found);
        if (min(other.y, other.z) == low && max(other.y, other.z) == high) {
            [branch] if (edge < found) {
                InterlockedMin(edge_table[slot], edge);
            }
            return slot;
        }
    }
    return NO_SLOT;
}

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint index = thread.x;
    if (index >= launch.primitives) {
        return;
    }
    uint3 corners = load_triangle(index);
    uint4 slots = (uint4)NO_SLOT;
    if (is_usable(index, corners)) {
        [unroll] for (uint corner = 0u; corner < 3u; ++corner) {
            slots[1u + corner] = insert_edge(4u * index + 1u + corner, starting_at(corners, corner).yz);
        }
    }
    edge_slots[index] = slots;
}
#endif

#ifdef OFFERS
// From 1 to 127, or 0 where two AABBs are hit less often than one, as along a sharp crease.
uint tightness(float3 a, float3 b, float3 c, float3 d) {
    const float worst = 1.25, best = 0.5;
    Aabb first = triangle_bounds(a, b, c), second = triangle_bounds(d, b, c), both = join(first, second);
    float scale = unit_scale(both);
    float apart = half_area((first.hi - first.lo) * scale) + half_area((second.hi - second.lo) * scale);
    float ratio = half_area((both.hi - both.lo) * scale) / max(apart, occlude_pow2(-60));
    return uint(saturate((worst - ratio) / (worst - best)) * 127.0);
}

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint index = thread.x;
    if (index >= launch.primitives) {
        return;
    }
    uint3 corners = load_triangle(index);
    uint4 slots = edge_slots[index];
    [unroll] for (uint corner = 0u; corner < 3u; ++corner) {
        uint edge = 4u * index + 1u + corner, least = edge;
        [branch] if (slots[1u + corner] != NO_SLOT) {
            least = edge_table[slots[1u + corner]];
        }
        [branch] if (least != edge) {
            uint3 own = starting_at(corners, corner);
            uint rank = tightness(load_vertex(own.x), load_vertex(own.y), load_vertex(own.z), load_vertex(triangle_at(least).x));
            uint offer = rank == 0u ? 0u : rank << OCCLUDE_PRIMITIVE_BITS | (index ^ least / 4u);
            offers[edge] = offer;
            InterlockedMax(offers[least], offer);
        }
    }
}
#endif

#if defined(MATCH) || defined(QUADS)
[[vk::binding(3)]] StructuredBuffer<uint4> offers;

uint best_offer(uint index) {
    uint4 own = offers[index];
    return max(max(own.y, own.z), own.w);
}

// A triangle that has not paired is its own partner.
uint partner_of(uint index) {
    uint offer = best_offer(index), other = index ^ (offer & INDEX_MASK);
    return best_offer(other) == offer ? other : index;
}
#endif

#ifdef MATCH
[[vk::binding(4)]] RWStructuredBuffer<uint4> remaining;

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint index = thread.x;
    if (index >= launch.primitives) {
        return;
    }
    uint4 own = offers[index];
    [branch] if (partner_of(index) == index) {
        [unroll] for (uint edge = 1u; edge < 4u; ++edge) {
            uint other = index ^ (own[edge] & INDEX_MASK);
            own[edge] = partner_of(other) == other ? own[edge] : 0u;
        }
    }
    remaining[index] = own;
}
#endif

#ifdef QUADS
[[vk::binding(4)]] RWStructuredBuffer<Reference> references;
[[vk::binding(5)]] RWStructuredBuffer<uint4> quads;
[[vk::binding(6)]] RWStructuredBuffer<uint2> quad_ids;
[[vk::binding(7)]] RWStructuredBuffer<uint> present;

#include "references.hlsli"

// The primitive ID table's entry for a triangle whose vertices are stored in this order.
uint id_entry(uint index, uint3 corners, uint3 stored) {
    uint second = corners.y == stored.x ? 0u : (corners.y == stored.y ? 1u : 2u);
    bool reversed = starting_at(stored, second).y != corners.z;
    return index | second << OCCLUDE_PRIMITIVE_ID_BITS | (reversed ? OCCLUDE_ENTRY_REVERSED : 0u);
}

Reference quad_reference(uint4 quad) {
    float3 a = load_vertex(quad.x), b = load_vertex(quad.y), c = load_vertex(quad.z), d = load_vertex(quad.w);
    Aabb box = padded(quad_bounds(a, b, c, d));
    float scale = unit_scale(box);
    float3 shared_edge = (c - b) * scale;
    float area = (length(cross((a - b) * scale, shared_edge)) + length(cross((d - b) * scale, shared_edge))) / 2.0;
    Reference reference = {box.lo, hit_probability(area, half_area((box.hi - box.lo) * scale)), box.hi, 1.0};
    return reference;
}

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint index = thread.x, partner = 0u;
    uint3 own = (uint3)0u;
    bool leads = false;
    if (index < launch.primitives) {
        own = load_triangle(index);
        partner = partner_of(index);
        leads = is_usable(index, own) && index <= partner;
    }
    Reference reference = (Reference)0;
    if (leads) {
        uint3 other = load_triangle(partner);
        uint4 quad;
        quad.xyz = starting_at(own, all(other != own.y) ? 1u : (all(other != own.z) ? 2u : 0u));
        // A lone triangle repeats vertex 2.
        quad.w = partner == index ? quad.z : other.x ^ other.y ^ other.z ^ quad.y ^ quad.z;
        uint first_id = id_entry(index, own, quad.xyz);
        reference = quad_reference(quad);
        quads[index] = quad;
        quad_ids[index] = uint2(first_id, partner == index ? first_id : id_entry(partner, other, quad.wyz));
    }
    add_reference(index, lane, leads, reference);
}
#endif
