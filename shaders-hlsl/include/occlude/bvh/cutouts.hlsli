// The alpha test, on masks that are packed into the scene.
#ifndef OCCLUDE_BVH_CUTOUTS_HLSLI
#define OCCLUDE_BVH_CUTOUTS_HLSLI

#include "primitives.hlsli"

// The texel that holds a coordinate, along one side of a mask.
uint occlude_texel(float coordinate, uint side) {
    uint wrap = side >> OCCLUDE_WRAP_SHIFT, size = side & ((1u << OCCLUDE_WRAP_SHIFT) - 1u);
    float mirrored = 1.0 - abs(2.0 * frac(0.5 * coordinate) - 1.0);
    float wrapped = wrap == OCCLUDE_WRAP_REPEAT ? frac(coordinate) : (wrap == OCCLUDE_WRAP_MIRROR ? mirrored : coordinate);
    return min(uint(saturate(wrapped) * float(size)), size - 1u);
}

// The address of a mesh's cut-outs within its scene, or 0.
uint occlude_cutouts(uint mesh) {
    return occlude_load(mesh + OCCLUDE_GRID).w;
}

// Whether a triangle of a mesh that has cut-outs blocks at these barycentrics.
bool occlude_alpha_test(uint scene, uint mesh, uint triangle_index, float2 barycentrics) {
    uint record = scene + occlude_cutouts(mesh) + 2u * triangle_index;
    uint4 last = occlude_load(record + 1u);
    bool solid = true;
    [branch] if (last.z != 0u) {
        uint4 mask = occlude_load(scene + last.z);
        float4 uvs = asfloat(occlude_load(record));
        float2 uv = uvs.xy + barycentrics.x * (uvs.zw - uvs.xy) + barycentrics.y * (asfloat(last.xy) - uvs.xy);
        uint width = mask.x & ((1u << OCCLUDE_WRAP_SHIFT) - 1u);
        uint texel = occlude_texel(uv.y, mask.y) * width + occlude_texel(uv.x, mask.x);
        uint alpha = occlude_word(scene + mask.z, texel / 4u) >> 8u * (texel % 4u) & 255u;
        // From differences, so that equal alphas interpolate exactly.
        int3 at_vertices = int3(last.www >> uint3(0, 8, 16) & 255u);
        float at_hit = float(at_vertices.x) + dot(barycentrics, float2(at_vertices.yz - at_vertices.xx));
        solid = float(alpha) * at_hit >= asfloat(mask.w);
    }
    return solid;
}

#endif
