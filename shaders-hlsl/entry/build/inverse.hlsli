// The matrix that takes a ray to an instance's object space, and the margins that cover its error.
//
// docs/numerics.md derives them. Nothing rests on the matrix being good, only on the margins.
#ifndef OCCLUDE_BUILD_INVERSE_HLSLI
#define OCCLUDE_BUILD_INVERSE_HLSLI

#include "common.hlsli"

// The roundings of a row of the inverse times a column, of the sum of its terms' magnitudes.
#define RESIDUAL_ERROR 4u
// The roundings of a margin, which is a sum of products of positive numbers.
#define MARGIN_ERROR 32u

// A transform, and how far rounding may move its mesh.
struct Placement {
    float3 columns[3];
    float3 translation;
    float3 extent;       // The mesh's largest magnitude on each axis.
    float3 reach;        // On each world axis, the farthest that a vertex can be from the translation.
    float3 terms;        // The most that the magnitudes of a vertex's terms sum to.
    float3 vertex_error; // The most that a vertex rounds by.
    float3 total_error;  // That, and what the slab test adds in object space.
};

struct Inverse {
    float3 rows[3];
    uint margins;
};

Placement make_placement(float4 x, float4 y, float4 z, float3 extent) {
    Placement placement;
    float3 factors = (extent.x + extent.y + extent.z).xxx;
    placement.reach = (float3)0.0;
    [unroll] for (uint j = 0u; j < 3u; ++j) {
        placement.columns[j] = float3(x[j], y[j], z[j]);
        placement.reach += abs(placement.columns[j]) * extent[j];
        factors += abs(placement.columns[j]);
    }
    placement.translation = float3(x.w, y.w, z.w);
    placement.extent = extent;
    placement.terms = placement.reach + abs(placement.translation);
    // The traversal may flush a subnormal factor, product or sum to zero, and so may this kernel.
    float3 flushed = factors * occlude_pow2(-124) + occlude_pow2(-98);
    placement.vertex_error = placement.terms * occlude_gamma(OCCLUDE_TRANSFORM_ERROR) + flushed;
    placement.total_error = placement.vertex_error + largest_of(placement.reach) * occlude_gamma(OCCLUDE_INSTANCE_ERROR);
    return placement;
}

// The margin on an axis of the mesh, given that row of the inverse.
float margin_of(Placement placement, uint axis, float3 row) {
    float3 residual = float3(dot(row, placement.columns[0]), dot(row, placement.columns[1]), dot(row, placement.columns[2]));
    residual[axis] -= 1.0;
    float margin = dot(abs(residual), placement.extent)
                 + dot(abs(row), placement.total_error + placement.reach * occlude_gamma(RESIDUAL_ERROR))
                 + largest_of(placement.extent) * occlude_pow2(1 - int(OCCLUDE_MAX_COORDINATE_EXPONENT));
    return margin * (1.0 + occlude_gamma(MARGIN_ERROR)) + occlude_pow2(-120);
}

// Replaces each column that adds less thickness than rounding does by a short normal. The inverse then
// confines the ray to a flattened instance's plane. Column j is `columns[j] / scales[j]`, to keep all in range.
void thicken(Placement placement, out float3 columns[3], out float3 scales) {
    [unroll] for (uint j = 0u; j < 3u; ++j) {
        scales[j] = occlude_normalizer(occlude_largest_bits(placement.columns[j]));
        columns[j] = placement.columns[j] * scales[j];
    }
    // Gram-Schmidt, taking first the column that adds the most.
    float3 x = columns[0], y = columns[1], z = columns[2], weights = placement.extent / scales;
    float3 taken = (float3)0.0, earlier = (float3)0.0, fallback = float3(1.0, 0.0, 0.0);
    [unroll] for (uint rank = 0u; rank < 3u; ++rank) {
        float3 lengths = float3(length(x), length(y), length(z)), thickness = lengths * weights * (1.0 - taken) - taken;
        uint axis = thickness.x >= max(thickness.y, thickness.z) ? 0u : (thickness.y >= thickness.z ? 1u : 2u);
        float3 chosen = float3(uint3(0, 1, 2) == axis);
        float3 normal = (x * chosen.x + y * chosen.y + z * chosen.z) / max(dot(lengths, chosen), occlude_pow2(-60));
        bool is_lost = largest_of(thickness) <= dot(abs(normal), placement.total_error);
        normal = is_lost ? fallback : normal;
        float lost_scale = largest_of(placement.extent) / dot(abs(normal), placement.total_error);
        [unroll] for (uint replaced = 0u; replaced < 3u; ++replaced) {
            columns[replaced] = is_lost && replaced == axis ? normal : columns[replaced];
            scales[replaced] = is_lost && replaced == axis ? lost_scale : scales[replaced];
        }
        x -= normal * dot(normal, x);
        y -= normal * dot(normal, y);
        z -= normal * dot(normal, z);
        taken += chosen;
        float3 oblique = abs(normal.x) < 0.5 ? float3(1.0, 0.0, 0.0) : float3(0.0, 1.0, 0.0);
        fallback = normalize(cross(normal, rank == 1u ? earlier : oblique));
        earlier = normal;
    }
}

Inverse invert(Placement placement) {
    const uint shift = 31u - OCCLUDE_MARGIN_BITS;
    float3 columns[3], scales;
    thicken(placement, columns, scales);
    float volume = dot(columns[0], cross(columns[1], columns[2]));
    Inverse inverse;
    inverse.margins = 0u;
    [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
        uint3 bits = asuint(cross(columns[(axis + 1u) % 3u], columns[(axis + 2u) % 3u]) / volume * scales[axis]);
        // A GPU may flush a subnormal to zero.
        float3 row = asfloat(bits * uint3((bits & OCCLUDE_INFINITY_BITS) != 0u));
        float margin = margin_of(placement, axis, row);
        // Bits also tell a NaN. A row of zeros is always sound, and cannot overflow the slab test.
        [branch] if (occlude_largest_bits(row) >= MAX_COORDINATE_BITS || asuint(margin) > MAX_COORDINATE_BITS + (1u << 23)) {
            row = (float3)0.0;
            margin = margin_of(placement, axis, row);
        }
        inverse.rows[axis] = row;
        inverse.margins = inverse.margins << OCCLUDE_MARGIN_BITS | (asuint(margin) + (1u << shift) - 1u) >> shift;
    }
    return inverse;
}

#endif
