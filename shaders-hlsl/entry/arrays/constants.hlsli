// What the array kernels and the code that dispatches them agree on.
#ifndef OCCLUDE_ARRAYS_CONSTANTS_HLSLI
#define OCCLUDE_ARRAYS_CONSTANTS_HLSLI

/// The format of an operand that is an array of `f32`.
#define OCCLUDE_FORMAT_F32 0u
/// The format of an array of `f64`.
#define OCCLUDE_FORMAT_F64 1u
/// The format of an operand whose one value lies in the push constants.
#define OCCLUDE_FORMAT_CONSTANT 2u
/// The bits of each operand's format.
#define OCCLUDE_FORMAT_BITS 8u
/// The threads in a workgroup of the gather, one for each element.
#define OCCLUDE_GATHER_GROUP 256u

#endif
