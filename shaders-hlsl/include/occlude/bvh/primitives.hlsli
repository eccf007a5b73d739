// From a stored triangle back to the caller's: the primitive ID table.
#ifndef OCCLUDE_BVH_PRIMITIVES_HLSLI
#define OCCLUDE_BVH_PRIMITIVES_HLSLI

#include "hooks.hlsli"
#include "layout.hlsli"

struct OccludePrimitive {
    uint entry;
    uint cell; // The address of a pre-split reference's cell, or 0.
};

uint occlude_word(uint address, uint index) {
    return occlude_load(address + index / 4u)[index % 4u];
}

// `mesh` is the address of a mesh that has the table.
OccludePrimitive occlude_primitive(uint mesh, uint id_entry) {
    OccludePrimitive primitive = {occlude_word(mesh + occlude_load(mesh).w, id_entry), 0u};
    [branch] if ((primitive.entry & OCCLUDE_ENTRY_CELL) == OCCLUDE_ENTRY_CELL) {
        primitive.cell = mesh + (primitive.entry & OCCLUDE_PRIMITIVE_ID_MASK);
        primitive.entry = occlude_load(primitive.cell + id_entry % 2u).w;
    }
    return primitive;
}

uint occlude_triangle_index(OccludePrimitive primitive) {
    return primitive.entry & OCCLUDE_PRIMITIVE_ID_MASK;
}

// The weights of the caller's second and third vertex, from those of the stored three.
float2 occlude_barycentrics(OccludePrimitive primitive, float3 weights) {
    uint second = primitive.entry >> OCCLUDE_PRIMITIVE_ID_BITS & 3u;
    float3 from_second = second == 0u ? weights : (second == 1u ? weights.yzx : weights.zxy);
    return (primitive.entry & OCCLUDE_ENTRY_REVERSED) != 0u ? from_second.xz : from_second.xy;
}

// Whether this reference to a pre-split quad is the one that owns a point.
bool occlude_owns(OccludePrimitive primitive, float3 position) {
    float3 least = asfloat(occlude_load(primitive.cell).xyz), greatest = asfloat(occlude_load(primitive.cell + 1u).xyz);
    return all(least <= position) && all(position < greatest);
}

#endif
