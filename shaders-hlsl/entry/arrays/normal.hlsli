// The geometric normal of a traversal's closest hit.
#ifndef OCCLUDE_ARRAYS_NORMAL_HLSLI
#define OCCLUDE_ARRAYS_NORMAL_HLSLI

// The power of two that brings three vectors near length 1, so that their products stay in range.
float common_normalizer(float3 a, float3 b, float3 c) {
    return occlude_normalizer(max(max(occlude_largest_bits(a), occlude_largest_bits(b)), occlude_largest_bits(c)));
}

// Zero for a vector without length.
float3 unit(float3 v) {
    uint largest = occlude_largest_bits(v);
    return largest < OCCLUDE_LEAST_NORMAL_BITS ? (float3)0.0 : normalize(v * occlude_normalizer(largest));
}

// The inverse transpose, up to a positive factor. Its cofactors exist for a flat transform too.
float3 normal_to_world(uint rows, float3 normal) {
    float3 x = asfloat(occlude_load(rows).xyz), y = asfloat(occlude_load(rows + 1u).xyz), z = asfloat(occlude_load(rows + 2u).xyz);
    float scale = common_normalizer(x, y, z);
    x *= scale;
    y *= scale;
    z *= scale;
    float3 turned = float3(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal));
    return unit(dot(x, cross(y, z)) < 0.0 ? -turned : turned);
}

// The unit normal by the caller's winding, in world space. The storage must be exact.
float3 hit_normal(OccludeTraversal traversal, uint mesh, OccludePrimitive primitive) {
    OccludeRecord record = {traversal.hit_record, 0u};
    OccludeVertices stored = occlude_vertices(mesh, false, record, uint3(0, 1, 2), 0u);
    float3 a = traversal.id_entry % 2u == 0u ? occlude_vertex_of(stored, 0u) : occlude_vertex_of(stored, 3u);
    precise float3 ab = occlude_vertex_of(stored, 1u) - a;
    precise float3 ac = occlude_vertex_of(stored, 2u) - a;
    float scale = common_normalizer(ab, ac, ac);
    float3 normal = unit(occlude_exact_cross(ab * scale, ac * scale, 0u));
    normal = (primitive.entry & OCCLUDE_ENTRY_REVERSED) != 0u ? -normal : normal;
    if (traversal.instanced) {
        normal = normal_to_world(occlude_transform_address(traversal.scene, traversal.hit_instance), normal);
    }
    return normal;
}

#endif
