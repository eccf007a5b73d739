// The types to declare a buffer of packets with.
//
// An element is what one fetch reads: four numbers, which are one row of a lone triangle
// or one number of four triangles. In q10 it is one vertex of each lane.
#ifndef OCCLUDE_FLAT_STORED_HLSLI
#define OCCLUDE_FLAT_STORED_HLSLI

#include "grid.hlsli"

#if OCCLUDE_RECORD != OCCLUDE_EDGES && OCCLUDE_RECORD != OCCLUDE_PLANES && OCCLUDE_RECORD != OCCLUDE_VERTICES
#error Define OCCLUDE_RECORD as OCCLUDE_EDGES, OCCLUDE_PLANES or OCCLUDE_VERTICES.
#elif OCCLUDE_LANES == 1 || OCCLUDE_PRECISION == OCCLUDE_Q10
#define OCCLUDE_ROW_ELEMENTS 1
#elif OCCLUDE_RECORD == OCCLUDE_PLANES
#define OCCLUDE_ROW_ELEMENTS 4
#else
#define OCCLUDE_ROW_ELEMENTS 3
#endif
#define OCCLUDE_PACKET_ELEMENTS (3 * OCCLUDE_ROW_ELEMENTS)

// Both compilers take a texel's format from its type, which is wrong for 16 bits.
#ifdef __hlsl_dx_compiler
#define OCCLUDE_RGBA16F [[vk::image_format("rgba16f")]]
#define OCCLUDE_RGBA16UI [[vk::image_format("rgba16ui")]]
#else
#define OCCLUDE_RGBA16F [[spv::format_rgba16f]]
#define OCCLUDE_RGBA16UI [[spv::format_rgba16ui]]
#endif

// OCCLUDE_TEXELS is the type of a tbuffer.
#if OCCLUDE_PRECISION == OCCLUDE_F32
typedef uint4 OccludeElement;
#define OCCLUDE_ELEMENT_WORDS 4
#define OCCLUDE_TEXELS Buffer<float4>
#elif OCCLUDE_PRECISION == OCCLUDE_F16
typedef uint2 OccludeElement;
#define OCCLUDE_ELEMENT_WORDS 2
#define OCCLUDE_TEXELS OCCLUDE_RGBA16F Buffer<float4>
#elif OCCLUDE_PRECISION == OCCLUDE_Q16
typedef uint2 OccludeElement;
#define OCCLUDE_ELEMENT_WORDS 2
#define OCCLUDE_TEXELS OCCLUDE_RGBA16UI Buffer<uint4>
#elif OCCLUDE_PRECISION == OCCLUDE_Q10
typedef OccludeBits OccludeElement;
#define OCCLUDE_ELEMENT_WORDS OCCLUDE_LANES
#define OCCLUDE_TEXELS Buffer<OccludeBits>
#else
#error Define OCCLUDE_PRECISION as OCCLUDE_F32, OCCLUDE_F16, OCCLUDE_Q16 or OCCLUDE_Q10.
#endif

// A packet in a StructuredBuffer.
struct OccludeStoragePacket {
    OccludeElement elements[OCCLUDE_PACKET_ELEMENTS];
};

// A packet in a cbuffer, where an array's items are 16 bytes apart.
#define OCCLUDE_CBUFFER_PACKET_ROWS ((OCCLUDE_PACKET_ELEMENTS * OCCLUDE_ELEMENT_WORDS + 3) / 4)
struct OccludeCbufferPacket {
    uint4 rows[OCCLUDE_CBUFFER_PACKET_ROWS];
};

#endif
