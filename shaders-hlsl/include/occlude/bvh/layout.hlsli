// The bytes of a packed scene. Addresses count units of 16 bytes from its start.
//
// A mesh, in exact or compact storage:
//
//   0     the header: tag, bound on a traversal's iterations, largest coordinate,
//         address of the primitive ID table or 0
//   1..3  compact storage's grid on x, y and z: base, step, how far a vertex moved
//   4..7  the root node, and after it the rest of the BVH
//
// A node is four units. The first three hold the x, y and z intervals of the AABBs in its
// four slots. The last is the node's origin and (link << LINK_SHIFT | slots that are nodes).
// The low bits of the origin's x mark the leaves: bit 4 k + s is quad k of slot s.
//
// An interval is one word. Read as a float, it is the centre, measured from the
// node's origin. Shifted left by BOX_SHIFT it is the half-size, but for its sign.
// So 0x3fc03f00 has centre 1.50192 and half-size 0x3f000000, which is 0.5.
//
// In exact storage, nodes lie at multiples of NODE_ALIGNMENT.
// The node in slot s lies at link + NODE_UNITS s. Quads lie before the link, that of the
// highest bit nearest. A record is three units: x, y and z of the vertices 0 to 3 of a quad,
// which is the triangles (0, 1, 2) and (3, 1, 2). In compact storage, the low and the high
// 16 bits of each word hold the grid cells of two quads.
//
// In a lone mesh in exact storage, an odd link leads to oriented nodes, whose AABBs are in a frame of their
// own. That of slot s lies at link + ORIENTED_UNITS s. It is a node and three more units: for j = x, y, z,
// column j of the frame's matrix and component j of its origin, from which the intervals are measured. In place
// of the node's origin are the bits that mark the leaves, and the reach, which bounds the distance from the
// frame's origin to each vertex below, on each world axis.
//
// The primitive ID table has an entry for each triangle of each quad, indexed by the record's
// address over three. Its low bits are the caller's triangle index. The next two say which stored
// vertex is the caller's second. Then come ENTRY_REVERSED and ENTRY_TWIN.
// The last word of unit 2 is not 0 if the builder did not look for twins, which `contains` needs.
//
// A pre-split quad has several references, and each owns a cell. The cells of one quad partition
// all of space. Such a reference's entries hold ENTRY_CELL and the address of two units: the cell's
// least corner with the first triangle's true entry, and its greatest corner with the second's.
// A cell holds its least faces and not its greatest. A side without a bound is the largest float.
//
// An instanced scene is a top-level BVH with the same header and nodes. Its grid is zero, and the
// header's last word is the address of the transforms: for each instance, the three rows of its
// object-to-world matrix. Its meshes lie within it, whole, in exact storage and with their primitive
// ID tables, at multiples of NODE_UNITS. In place of a quad's record, a leaf is INSTANCE_UNITS long:
//
//   0..2  for j = x, y, z: column j of an inverse of the matrix, and component j of the translation
//   3     the mesh's address, the mask, the instance's index, the margins
//
// The inverse need not be good: the margins, one for each axis of the mesh, cover what it lacks
// (docs/numerics.md). Each is MARGIN_BITS of a float from its exponent down, x highest and z lowest.
//
// In an instanced scene, the last word of a mesh's unit 1 is 0 or the address of its cut-outs. Their
// addresses count from the instanced scene. Each of the caller's triangles has two units:
//
//   0     u and v of its first vertex, and of its second
//   1     u and v of its third, the address of its alpha mask or 0 if it is opaque,
//         and the alpha of each vertex as a byte, the first lowest
//
// An alpha mask is one unit: (wrap << WRAP_SHIFT | width), the same for the height, the address of its
// texels, which are bytes in rows from v = 0, and the least product of a texel and a vertex alpha that blocks.
#ifndef OCCLUDE_BVH_LAYOUT_HLSLI
#define OCCLUDE_BVH_LAYOUT_HLSLI

/// The version of the layout. It changes whenever the layout does.
#define OCCLUDE_LAYOUT_VERSION 2u
/// The first word of a scene in exact storage.
#define OCCLUDE_TAG_EXACT (0x0cc10000u + 4u * OCCLUDE_LAYOUT_VERSION)
/// The first word of a scene in compact storage.
#define OCCLUDE_TAG_COMPACT (OCCLUDE_TAG_EXACT + 1u)
/// The first word of an instanced scene.
#define OCCLUDE_TAG_INSTANCED (OCCLUDE_TAG_EXACT + 2u)

/// The address of the grid.
#define OCCLUDE_GRID 1u
/// The address of the root.
#define OCCLUDE_ROOT 4u
/// The size of a node.
#define OCCLUDE_NODE_UNITS 4u
/// Nodes start at multiples of this. With 4, one load of a wave would reach only a quarter of the cache's banks.
#define OCCLUDE_NODE_ALIGNMENT 2u
/// The size of an oriented node.
#define OCCLUDE_ORIENTED_UNITS 7u
/// The size of a record of vertices.
#define OCCLUDE_RECORD_UNITS 3u
/// The size of an instance's leaf.
#define OCCLUDE_INSTANCE_UNITS 4u
/// The size of an instance's object-to-world matrix.
#define OCCLUDE_TRANSFORM_UNITS 3u
/// The shift that turns an interval into its half-size. It leaves both about 8 bits, which gives the tightest boxes.
#define OCCLUDE_BOX_SHIFT 16u
/// The shift that makes room for four slots under a link.
#define OCCLUDE_LINK_SHIFT 4u
/// The most quads in a slot in compact storage. Exact storage has one.
#define OCCLUDE_COMPACT_LEAF_QUADS 3u
/// The bits under a link, which are also those that mark quads in exact storage.
#define OCCLUDE_SLOT_BITS 15u
/// The bit above those, the link's lowest, which is set where it leads to oriented nodes.
#define OCCLUDE_ORIENTED_BIT (1u << OCCLUDE_LINK_SHIFT)
/// The bits that mark quads in compact storage.
#define OCCLUDE_COMPACT_QUAD_BITS ((1u << (4u * OCCLUDE_COMPACT_LEAF_QUADS)) - 1u)
/// The most nodes on a path from the root of one BVH, which bounds the stack.
#define OCCLUDE_BVH_DEPTH 24u
/// The slab test adds 2 to minus this of the largest coordinate to each component of the ray's span, so that its inverse is finite.
#define OCCLUDE_STEP_RANGE 101u
/// It adds at least 2 to minus this.
#define OCCLUDE_LEAST_STEP 120u
/// The bits of a primitive ID table's entry that hold the triangle's index.
#define OCCLUDE_PRIMITIVE_ID_BITS 28u
/// The mask of those bits.
#define OCCLUDE_PRIMITIVE_ID_MASK ((1u << OCCLUDE_PRIMITIVE_ID_BITS) - 1u)
/// The bits of an entry that are both set where it points to a cell.
#define OCCLUDE_ENTRY_CELL (3u << OCCLUDE_PRIMITIVE_ID_BITS)
/// The bit of an entry that is set where the caller's third vertex is stored before its second, not after.
#define OCCLUDE_ENTRY_REVERSED (4u << OCCLUDE_PRIMITIVE_ID_BITS)
/// The bit of an entry that marks a face as a twin of another, which bounds no solid of its own.
#define OCCLUDE_ENTRY_TWIN (8u << OCCLUDE_PRIMITIVE_ID_BITS)
/// The bits of each of an instance's three margins.
#define OCCLUDE_MARGIN_BITS 10u
/// The shift that makes room for an alpha mask's size under its wrap mode.
#define OCCLUDE_WRAP_SHIFT 30u
/// The wrap mode that tiles a mask.
#define OCCLUDE_WRAP_REPEAT 0u
/// The wrap mode that extends a mask's edge.
#define OCCLUDE_WRAP_CLAMP 1u
/// The wrap mode that tiles a mask and its mirror image.
#define OCCLUDE_WRAP_MIRROR 2u

/// The mask that meets every instance whose own mask is not 0.
#define OCCLUDE_ALL_INSTANCES 0xffffffffu
/// The answer for a ray that hits nothing.
#define OCCLUDE_OPEN 0u
/// The answer for a ray that is blocked.
#define OCCLUDE_BLOCKED 1u
/// In place of an answer or a triangle: the bytes are of another release or kind, they
/// lack the primitive ID table that the query needs, or the driver cut the traversal short.
#define OCCLUDE_UNFINISHED 0xfffffffeu
/// The triangle of a closest-hit query that misses.
#define OCCLUDE_NO_TRIANGLE 0xffffffffu

/// The threads in a group of the BVH's entry points. A row is one ray for each of them.
#define OCCLUDE_TRACE_GROUP 64u
/// The most rows that a group takes, where its lanes share work. It is a power of two.
#define OCCLUDE_MOST_ROWS 8u
/// A group's rows lie this many apart, so that a costly stretch of rays is spread over as many groups.
#define OCCLUDE_ROW_STRIDE 512u
/// From a thread's ray in one row to its ray in the next.
#define OCCLUDE_RAY_STRIDE (OCCLUDE_ROW_STRIDE * OCCLUDE_TRACE_GROUP)
/// About the groups that a large GPU runs at once. So many are left for each lower number of rows, to even out the end.
#define OCCLUDE_TAIL_GROUPS 2048u

#endif
