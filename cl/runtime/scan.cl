/* The kernels of hepcl_pass_scan, which replace the words range.x to range.y - 1 by their exclusive
   prefix sums. A quad is four aligned words, and each group takes a tile of `tile` quads. The first
   kernel sums each tile, and the second scans it, starting from the sums of the tiles before. */

INLINE uint quad_sum(uint4 quad)
{
    return quad.x + quad.y + quad.z + quad.w;
}

INLINE bool is_within(uint2 range, uint word)
{
    return word >= range.x && word < range.y;
}

INLINE bool is_whole(uint2 range, uint quad)
{
    return 4 * quad >= range.x && quad < range.y / 4;
}

/* Words outside the range are not read, and count as 0. */
INLINE uint4 load_quad(global const uint *words, uint2 range, uint quad)
{
    if (is_whole(range, quad)) return ((global const uint4 *)words)[quad];
    uint parts[4];
#pragma unroll
    for (uint i = 0; i < 4; i++) {
        const uint value = words[clamp(4 * quad + i, range.x, range.y - 1)];
        parts[i] = is_within(range, 4 * quad + i) ? value : 0;
    }
    return vload4(0, parts);
}

INLINE void store_quad(global uint *words, uint2 range, uint quad, uint4 values)
{
    if (is_whole(range, quad)) {
        ((global uint4 *)words)[quad] = values;
        return;
    }
    const uint parts[] = {values.x, values.y, values.z, values.w};
#pragma unroll
    for (uint i = 0; i < 4; i++)
        if (is_within(range, 4 * quad + i)) words[4 * quad + i] = parts[i];
}

/* Returns the first quad of this group's tile, and the number of quads in it. */
INLINE uint2 tile_quads(uint2 range, uint tile)
{
    const uint first = range.x / 4 + (uint)get_group_id(0) * tile;
    return (uint2)(first, min(tile, (range.y - 1) / 4 + 1 - first));
}

KERNEL scan_sum_tiles(global const uint *restrict words, uint2 range, uint tile,
                      global uint *restrict sums)
{
    local group_space space;
    const uint2 quads = tile_quads(range, tile);
    uint4 item_sums = 0;
    FOR_EACH_IN_GROUP (i, quads.y) item_sums += load_quad(words, range, quads.x + i);
    const uint total = group_sum(quad_sum(item_sums), &space);
    if (ITEM == 0) sums[get_group_id(0)] = total;
}

KERNEL scan_tiles(global uint *restrict words, uint2 range, uint tile,
                  global const uint *restrict sums)
{
    local group_space space;
    const uint2 quads = tile_quads(range, tile);
    uint earlier = 0;
    FOR_EACH_IN_GROUP (i, (uint)get_group_id(0)) earlier += sums[i];
    uint carried = group_sum(earlier, &space);
    for (uint base = 0; base < quads.y; base += GROUP) {
        const uint i = base + ITEM;
        const uint4 quad = i < quads.y ? load_quad(words, range, quads.x + i) : (uint4)0;
        uint total;
        const uint start = carried + group_scan(quad_sum(quad), &space, &total);
        if (i < quads.y)
            store_quad(words, range, quads.x + i,
                       start + (uint4)(0, quad.x, quad.x + quad.y, quad.x + quad.y + quad.z));
        carried += total;
    }
}
