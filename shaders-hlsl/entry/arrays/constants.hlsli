// What the array kernels and the code that dispatches them agree on.
#ifndef OCCLUDE_ARRAYS_CONSTANTS_HLSLI
#define OCCLUDE_ARRAYS_CONSTANTS_HLSLI

/// The bit of an operand's format that marks `f64`. Without it, the numbers are `f32`.
#define OCCLUDE_FORMAT_F64 1u
/// The bit that marks an operand whose one value lies in the push constants.
#define OCCLUDE_FORMAT_CONSTANT 2u
/// The bits of each operand's format.
#define OCCLUDE_FORMAT_BITS 8u
/// The threads in a workgroup of the kernels that pack positions, one for each item.
#define OCCLUDE_GATHER_GROUP 256u

// A frame is words that start with a local origin, as three f64.

/// The bits of the distance from the origin within which all detail counts as resolved.
#define OCCLUDE_FRAME_REACH 6u
/// Whether the origin fails to resolve a part of the scene.
#define OCCLUDE_FRAME_FLAGS 7u
/// The complement of the bits of the farthest from zero that the next origin may lie.
#define OCCLUDE_FRAME_LIMIT 8u
/// All the words.
#define OCCLUDE_FRAME_WORDS 9u
/// The flag that it fails now.
#define OCCLUDE_IS_FAR_APART 1u

#endif
