// The top level's references, and with LEAVES its leaves and transforms. docs/numerics.md derives the errors.

#include "inverse.hlsli"
#include "range_tree.hlsli"

[[vk::binding(1)]] StructuredBuffer<float4> transforms;
[[vk::binding(2)]] StructuredBuffer<uint2> instances; // The first word of its mesh's shape, and its mask.
[[vk::binding(3)]] StructuredBuffer<uint> shapes;

// The roundings of a row's reach by which its support may be short: two divisions, and the interpolation.
#define SUPPORT_ERROR 32u

float3 shape_vector(uint at) {
    return asfloat(uint3(shapes[at], shapes[at + 1u], shapes[at + 2u]));
}

// A transform that is not finite, or takes its mesh out of range, is reported and read as zero.
Placement load_placement(uint index) {
    float4 x = transforms[3u * index], y = transforms[3u * index + 1u], z = transforms[3u * index + 2u];
    float3 extent = shape_vector(instances[index].x + OCCLUDE_SHAPE_EXTENT);
    uint4 entries = max(max(asuint(x) & OCCLUDE_MAGNITUDE_BITS, asuint(y) & OCCLUDE_MAGNITUDE_BITS), asuint(z) & OCCLUDE_MAGNITUDE_BITS);
    Placement placement = make_placement(x, y, z, extent);
    [branch] if (any(entries > MAX_COORDINATE_BITS) || occlude_largest_bits(placement.terms) > MAX_COORDINATE_BITS) {
        report(OCCLUDE_STATE_BAD_POSITION, index);
        placement = make_placement((float4)0.0, (float4)0.0, (float4)0.0, extent);
    }
    return placement;
}

// An upper bound on the dot product with the mesh's vertices, from its cube map of such bounds.
float support(uint shape, float3 direction) {
    float3 size = abs(direction);
    uint axis = size.x >= max(size.y, size.z) ? 0u : (size.y >= size.z ? 1u : 2u);
    float3 d = axis == 0u ? direction : (axis == 1u ? direction.yzx : direction.zxy);
    float span = max(abs(d.x), occlude_pow2(-126));
    // Counting cells from the centre keeps the precision of a tiny component.
    float2 cells = min(abs(d.yz) / span, 1.0) * float(OCCLUDE_SUPPORT_CELLS);
    int2 inner = min(int2(cells), int(OCCLUDE_SUPPORT_CELLS) - 1);
    int2 outward = int2(d.y < 0.0 ? -int(OCCLUDE_SUPPORT_SIDE) : int(OCCLUDE_SUPPORT_SIDE), d.z < 0.0 ? -1 : 1);
    uint face = shape + OCCLUDE_SHAPE_SUPPORT + (2u * axis + (d.x < 0.0 ? 1u : 0u)) * OCCLUDE_SUPPORT_SIDE * OCCLUDE_SUPPORT_SIDE;
    int at = int(face + OCCLUDE_SUPPORT_SIDE * OCCLUDE_SUPPORT_SIDE / 2u) + inner.x * outward.x + inner.y * outward.y;
    precise float2 outer_weight = cells - float2(inner), inner_weight = 1.0 - outer_weight;
    precise float2 rows = asfloat(uint2(shapes[at], shapes[at + outward.x])) * inner_weight.y
                        + asfloat(uint2(shapes[at + outward.y], shapes[at + outward.x + outward.y])) * outer_weight.y;
    precise float bound = (rows.x * inner_weight.x + rows.y * outer_weight.x) * span;
    return bound;
}

Aabb instance_bounds(Placement placement, uint shape) {
    float3 below, above;
    [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
        float3 row = float3(placement.columns[0][axis], placement.columns[1][axis], placement.columns[2][axis]);
        // A component that is tiny beside the largest may be flushed.
        float flushed = largest_of(abs(row)) * largest_of(placement.extent) * occlude_pow2(-120);
        below[axis] = support(shape, -row) + flushed;
        above[axis] = support(shape, row) + flushed;
    }
    // The last rounding is that of adding the translation.
    precise float3 error = placement.vertex_error + placement.reach * occlude_gamma(SUPPORT_ERROR) + placement.terms * occlude_gamma(2u);
    precise float3 lo = placement.translation - (below + error), hi = placement.translation + (above + error);
    return padded(make_aabb(lo, hi));
}

#ifdef LEAVES
[[vk::binding(4)]] StructuredBuffer<Leaf> leaves;
[[vk::binding(5)]] RWStructuredBuffer<RangeEntry> ranges;
[[vk::binding(6)]] RWStructuredBuffer<uint4> scene;

#include "fit.hlsli"

// Whether it has no triangles, or is scaled to a point, as programs do to hide an instance.
bool is_point(Placement placement) {
    uint3 columns = uint3(occlude_largest_bits(placement.columns[0]), occlude_largest_bits(placement.columns[1]), occlude_largest_bits(placement.columns[2]));
    return all(min(columns, asuint(placement.extent)) == 0u);
}

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    Aabb box = empty_aabb();
    if (thread.x < launch.primitives) {
        Leaf leaf = leaves[thread.x];
        uint2 instance = instances[leaf.reference];
        Placement placement = load_placement(leaf.reference);
        Inverse inverse = invert(placement);
        [unroll] for (uint j = 0u; j < 3u; ++j) {
            scene[leaf.address + j] = asuint(float4(inverse.rows[0][j], inverse.rows[1][j], inverse.rows[2][j], placement.translation[j]));
        }
        scene[leaf.address + 3u] = uint4(shapes[instance.x + OCCLUDE_SHAPE_ADDRESS], instance.y, leaf.reference, inverse.margins);
        if (!is_point(placement)) {
            box = instance_bounds(placement, instance.x);
        }
    }
    [unroll] for (uint part = 0u; part < 3u; ++part) {
        uint row = 3u * (thread.x - lane) + part * OCCLUDE_GROUP + lane;
        if (row < 3u * launch.primitives) {
            scene[launch.transforms + row] = asuint(transforms[row]);
        }
    }
    fit_leaves(thread.x, lane, box);
}
#else
[[vk::binding(4)]] RWStructuredBuffer<Reference> references;
[[vk::binding(5)]] RWStructuredBuffer<uint> present;

#include "references.hlsli"

Reference instance_reference(uint index) {
    uint shape = instances[index].x;
    Placement placement = load_placement(index);
    Aabb box = instance_bounds(placement, shape);
    float scale = unit_scale(box);
    float3 x = placement.columns[0] * placement.extent.x * scale, y = placement.columns[1] * placement.extent.y * scale;
    float3 z = placement.columns[2] * placement.extent.z * scale;
    float3 faces = float3(length(cross(y, z)), length(cross(z, x)), length(cross(x, y)));
    float opacity = hit_probability(dot(faces, shape_vector(shape + OCCLUDE_SHAPE_BLOCKING)), half_area((box.hi - box.lo) * scale));
    Reference reference = {box.lo, opacity, box.hi, asfloat(shapes[shape + OCCLUDE_SHAPE_COST])};
    return reference;
}

// Every instance has a reference, since a refit may give it a size.
[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    Reference reference = (Reference)0;
    if (thread.x < launch.primitives) {
        reference = instance_reference(thread.x);
    }
    add_reference(thread.x, lane, thread.x < launch.primitives, reference);
}
#endif
