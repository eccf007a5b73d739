// The choices that make a flat layout, and the limits of the kernels that loop over one.
#ifndef OCCLUDE_FLAT_LAYOUT_HLSLI
#define OCCLUDE_FLAT_LAYOUT_HLSLI

// Values of OCCLUDE_RECORD.
#define OCCLUDE_EDGES 1
#define OCCLUDE_PLANES 2
#define OCCLUDE_VERTICES 3

// Values of OCCLUDE_PRECISION.
#define OCCLUDE_F32 1
#define OCCLUDE_F16 2
#define OCCLUDE_Q16 3
#define OCCLUDE_Q10 4

/// A `q10` vertex holds y in this many low bits, then z in as many, then x in the rest.
#define OCCLUDE_Q10_YZ_BITS 11

/// A flat kernel's workgroup is a square with this side.
#define OCCLUDE_FLAT_GROUP_SIDE 8

/// The side for `f32` from a cbuffer, which overflows NVIDIA's constant cache. Waves that start
/// together share their misses.
#define OCCLUDE_FLAT_WIDE_GROUP_SIDE 16

/// The 16-byte rows that a flat kernel's cbuffer declares: 64 KiB, as in Direct3D.
#define OCCLUDE_FLAT_CBUFFER_ROWS 4096

/// The most packets for one dispatch. Older lavapipe ends all loops after 65,535 iterations,
/// and a watertight packet can take six.
#define OCCLUDE_FLAT_MAX_PACKETS 8192

#endif
