// The three fetch paths, and the loop over packets.
//
// Include a test and stored.hlsli, declare your buffer, and then define
//   OCCLUDE_TEST as the test's function, and as the buffer's name one of
//   OCCLUDE_CBUFFER  (an array of OccludeCbufferPacket in a cbuffer),
//   OCCLUDE_TBUFFER  (an OCCLUDE_TEXELS) and
//   OCCLUDE_STORAGE  (a StructuredBuffer<OccludeStoragePacket>).
#ifndef OCCLUDE_FLAT_WALK_HLSLI
#define OCCLUDE_FLAT_WALK_HLSLI

#include "stored.hlsli"

#if defined(OCCLUDE_TBUFFER)
#define OCCLUDE_FETCH(packet, element) OCCLUDE_TBUFFER[packet * OCCLUDE_PACKET_ELEMENTS + element]
#elif defined(OCCLUDE_STORAGE)
#define OCCLUDE_FETCH(packet, element) OCCLUDE_STORAGE[packet].elements[element]
#elif defined(OCCLUDE_CBUFFER)
#define OCCLUDE_FETCH(packet, element) occlude_cbuffer_element(packet, element)
OccludeElement occlude_cbuffer_element(uint packet, uint element) {
    uint word = element * OCCLUDE_ELEMENT_WORDS;
    uint4 row = OCCLUDE_CBUFFER[packet].rows[word / 4];
#if OCCLUDE_ELEMENT_WORDS == 4
    return row;
#elif OCCLUDE_ELEMENT_WORDS == 2
    return uint2(row[word % 4], row[word % 4 + 1]);
#else
    return row[word % 4];
#endif
}
#else
#error Define OCCLUDE_CBUFFER, OCCLUDE_TBUFFER or OCCLUDE_STORAGE as your buffer.
#endif

#if OCCLUDE_PRECISION == OCCLUDE_Q10
OccludeRow occlude_row(uint packet, uint row) {
    return occlude_q10_row(OCCLUDE_FETCH(packet, row));
}
#else
// A tbuffer widens 16-bit numbers as it fetches them.
float4 occlude_numbers(uint packet, uint element) {
#if defined(OCCLUDE_TBUFFER) && OCCLUDE_PRECISION == OCCLUDE_Q16
    return occlude_q16_numbers(OCCLUDE_FETCH(packet, element));
#elif defined(OCCLUDE_TBUFFER)
    return OCCLUDE_FETCH(packet, element);
#elif OCCLUDE_PRECISION == OCCLUDE_F32
    return asfloat(OCCLUDE_FETCH(packet, element));
#else
    uint2 words = OCCLUDE_FETCH(packet, element);
#if OCCLUDE_PRECISION == OCCLUDE_F16
    return float4(f16tof32(words.x), f16tof32(words.x >> 16), f16tof32(words.y), f16tof32(words.y >> 16));
#else
    return occlude_q16_numbers(uint4(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16));
#endif
#endif
}

OccludeRow occlude_row(uint packet, uint row) {
    OccludeRow result;
#if OCCLUDE_LANES == 1
    float4 numbers = occlude_numbers(packet, row);
    result.xyz = occlude_splat(numbers.xyz);
    result.w = numbers.w;
#else
    uint first = row * OCCLUDE_ROW_ELEMENTS;
    result.xyz.x = occlude_numbers(packet, first);
    result.xyz.y = occlude_numbers(packet, first + 1);
    result.xyz.z = occlude_numbers(packet, first + 2);
#if OCCLUDE_ROW_ELEMENTS == 4
    result.w = occlude_numbers(packet, first + 3);
#else
    result.w = (float4)0.0;
#endif
#endif
    return result;
}
#endif

OccludePacket occlude_packet(uint index) {
    OccludePacket packet;
    packet.a = occlude_row(index, 0);
    packet.b = occlude_row(index, 1);
    packet.c = occlude_row(index, 2);
    return packet;
}

// A test that needs more than an OccludeFlatRay names its type, and overloads occlude_prepare.
#ifndef OCCLUDE_TEST_RAY
#define OCCLUDE_TEST_RAY OccludeFlatRay
#endif

// Whether a triangle in the packets from `first` up to but not including `end` blocks the ray.
bool occlude_flat_occluded(OccludeRay ray, OccludeFrame frame, uint first, uint end) {
    bool blocked = false;
    [branch] if (first < end && occlude_traceable(ray)) {
        OCCLUDE_TEST_RAY prepared;
        occlude_prepare(ray, frame, prepared);
#if defined(OCCLUDE_CBUFFER) && OCCLUDE_PRECISION == OCCLUDE_F32 && OCCLUDE_LANES == 1
        // Reading one triangle ahead hides part of a miss in the constant cache.
        OccludePacket next = occlude_packet(first);
        for (uint index = first; index < end; index++) {
            OccludePacket packet = next;
            next = occlude_packet(min(index + 1, end - 1));
#else
        for (uint index = first; index < end; index++) {
            OccludePacket packet = occlude_packet(index);
#endif
            [branch] if (OCCLUDE_TEST(prepared, packet)) {
                blocked = true;
                break;
            }
        }
    }
    return blocked;
}

#endif
