// The bytes of a packed scene. Addresses count units of 16 bytes from its start.
//
//   0     the header: tag, bound on a traversal's iterations, largest coordinate,
//         address of the primitive ID table or 0
//   1..3  compact storage's grid on x, y and z: base, step, how far a vertex moved
//   4..7  the root node, and after it the rest of the BVH
//
// A node is four units. The first three hold the x, y and z intervals of the AABBs in its
// four slots. The last is the node's origin and (link << LINK_SHIFT | slots that are nodes).
// The low bits of the origin's x mark the quads: bit 4 k + s is quad k of slot s.
//
// An interval is one word. Read as a float, it is the centre, measured from the
// node's origin. Shifted left by BOX_SHIFT it is the half-size, but for its sign.
// So 0x3fc03f00 has centre 1.50192 and half-size 0x3f000000, which is 0.5.
//
// In exact storage, nodes lie at multiples of their size.
// The node in slot s lies at link + NODE_UNITS s. Quads lie before the link, that of the
// highest bit nearest. A record is three units: x, y and z of the vertices 0 to 3 of a quad,
// which is the triangles (0, 1, 2) and (3, 1, 2). In compact storage, the low and the high
// 16 bits of each word hold the grid cells of two quads.
//
// The primitive ID table has a word for each triangle of each quad, indexed by the record's address
// over three. Its low bits are the caller's triangle index. Above them, two bits each say which of
// the stored triangle's vertices are the caller's second and third.
#ifndef OCCLUDE_BVH_LAYOUT_HLSLI
#define OCCLUDE_BVH_LAYOUT_HLSLI

/// The version of the layout. It changes whenever the layout does.
#define OCCLUDE_LAYOUT_VERSION 1u
/// The first word of a scene in exact storage.
#define OCCLUDE_TAG_EXACT (0x0cc10000u + 2u * OCCLUDE_LAYOUT_VERSION)
/// The first word of a scene in compact storage.
#define OCCLUDE_TAG_COMPACT (OCCLUDE_TAG_EXACT + 1u)

/// The address of the grid.
#define OCCLUDE_GRID 1u
/// The address of the root.
#define OCCLUDE_ROOT 4u
/// The size of a node.
#define OCCLUDE_NODE_UNITS 4u
/// The size of a record of vertices.
#define OCCLUDE_RECORD_UNITS 3u
/// The shift that turns an interval into its half-size. It leaves both about 8 bits, which gives the tightest boxes.
#define OCCLUDE_BOX_SHIFT 16u
/// The shift that makes room for four slots under a link.
#define OCCLUDE_LINK_SHIFT 4u
/// The most quads in a slot in compact storage. Exact storage has one.
#define OCCLUDE_COMPACT_LEAF_QUADS 3u
/// The bits under a link, which are also those that mark quads in exact storage.
#define OCCLUDE_SLOT_BITS 15u
/// The bits that mark quads in compact storage.
#define OCCLUDE_COMPACT_QUAD_BITS ((1u << (4u * OCCLUDE_COMPACT_LEAF_QUADS)) - 1u)
/// The most nodes on a path from the root, which bounds the stack.
#define OCCLUDE_TREE_DEPTH 24u
/// The slab test adds 2 to minus this of the largest coordinate to each component of the ray's span, so that its inverse is finite.
#define OCCLUDE_STEP_RANGE 101u
/// It adds at least 2 to minus this.
#define OCCLUDE_LEAST_STEP 120u
/// The bits of a primitive ID table's entry that hold the triangle's index.
#define OCCLUDE_MAP_TRIANGLE_BITS 28u
/// The mask of those bits.
#define OCCLUDE_MAP_TRIANGLE_MASK ((1u << OCCLUDE_MAP_TRIANGLE_BITS) - 1u)

/// The answer for a ray that hits nothing.
#define OCCLUDE_OPEN 0u
/// The answer for a ray that is blocked.
#define OCCLUDE_BLOCKED 1u
/// In place of an answer or a triangle: the bytes are not of this release, they lack
/// the primitive ID table that a closest hit needs, or the driver cut the traversal short.
#define OCCLUDE_UNFINISHED 0xfffffffeu
/// The triangle of a closest-hit query that misses.
#define OCCLUDE_NO_TRIANGLE 0xffffffffu

/// The threads in a group of the BVH's entry points, one for each ray.
#define OCCLUDE_TREE_GROUP 64u

#endif
