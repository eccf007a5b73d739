// Numbers that stand for one triangle or for four, so that a test is written once for both.
#ifndef OCCLUDE_FLAT_LANES_HLSLI
#define OCCLUDE_FLAT_LANES_HLSLI

#if OCCLUDE_LANES == 1
typedef float OccludeFloat;
typedef uint OccludeBits;
#elif OCCLUDE_LANES == 4
typedef float4 OccludeFloat;
typedef uint4 OccludeBits;
#else
#error Define OCCLUDE_LANES as 1 or 4.
#endif

// A vector in each lane.
struct OccludeVector {
    OccludeFloat x;
    OccludeFloat y;
    OccludeFloat z;
};

OccludeVector occlude_vector(OccludeFloat x, OccludeFloat y, OccludeFloat z) {
    OccludeVector v = {x, y, z};
    return v;
}

// The same vector in every lane.
OccludeVector occlude_splat(float3 v) {
    return occlude_vector((OccludeFloat)v.x, (OccludeFloat)v.y, (OccludeFloat)v.z);
}

OccludeVector occlude_minus(OccludeVector a, OccludeVector b) {
    return occlude_vector(a.x - b.x, a.y - b.y, a.z - b.z);
}

OccludeVector occlude_cross(OccludeVector a, OccludeVector b) {
    return occlude_vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

OccludeFloat occlude_dot(OccludeVector a, OccludeVector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// dot(a, b) + c, nested so that it takes three multiply-adds.
OccludeFloat occlude_dot_plus(OccludeVector a, OccludeVector b, OccludeFloat c) {
    return a.x * b.x + (a.y * b.y + (a.z * b.z + c));
}

// Whether the sign bit is set in every lane: one comparison for the whole packet.
bool occlude_all_negative(OccludeBits bits) {
#if OCCLUDE_LANES == 4
    return asint(bits.x & bits.y & bits.z & bits.w) < 0;
#else
    return asint(bits) < 0;
#endif
}

// One lane's bits. Indexing by a variable could put the vector in memory.
uint occlude_lane(OccludeBits bits, uint lane) {
    uint4 four = (uint4)bits;
    return lane < 2 ? (lane == 0 ? four.x : four.y) : (lane == 2 ? four.z : four.w);
}

#endif
