#include "geometry/bvh.h"

typedef struct Writer {
    const Split *split;
    BvhBlock *blocks; /* NULL while only counting */
    uint32_t block_count;
} Writer;

typedef struct Children {
    const SplitNode *nodes[BVH_WIDTH];
    int count;
} Children;

/* The nodes below this one that fill `places` children of a wide node at the least cost; see SplitNode. */
static void gather_cheapest(const SplitNode *all, const SplitNode *node, int places, int share, Children *children)
{
    if (!node->left || !share) {
        children->nodes[children->count++] = node;
        return;
    }
    const SplitNode *left = all + node->left, *right = left + 1;
    gather_cheapest(all, left, share, left->shares[share - 1], children);
    gather_cheapest(all, right, places - share, right->shares[places - share - 1], children);
}

/* The nodes `levels` below this one, which keeps the BVH shallow whatever it costs. */
static void gather_levels(const SplitNode *all, const SplitNode *node, int levels, Children *children)
{
    if (!node->left || !levels) {
        children->nodes[children->count++] = node;
        return;
    }
    gather_levels(all, all + node->left, levels - 1, children);
    gather_levels(all, all + node->left + 1, levels - 1, children);
}

static void write_frame(BvhBlock *block, int child, const Frame *frame)
{
    for (int axis = 0; axis < 3; axis++) {
        double shift = 0.0;
        for (int i = 0; i < 3; i++) {
            float component = (float)frame->axes[axis][i];
            block->rows[ROW_X_AXIS + 3 * axis + i][child] = component;
            shift -= component * frame->origin[i];
        }
        block->rows[ROW_SHIFT + axis][child] = (float)shift;
        block->rows[ROW_SIZE + axis][child] = (float)frame->size[axis];
    }
}

static void write_leaf(const Split *split, const SplitNode *leaf, BvhBlock *block)
{
    LW_ASSERT(leaf->count >= 1 && leaf->count <= BVH_WIDTH);
    Frame frame = triangle_frame(split->triangles + leaf->first);
    for (uint32_t child = 0; child < BVH_WIDTH; child++) {
        if (child && child < leaf->count)
            frame = triangle_frame(split->triangles + leaf->first + child);
        write_frame(block, (int)child, &frame);
        block->links[child] = child < leaf->count ? split->faces[leaf->first + child] : NO_LINK;
    }
}

static void write_node(Writer *writer, const SplitNode *node, uint32_t index, uint32_t depth)
{
    static const Frame nothing = {.size = {-INFINITY, -INFINITY, -INFINITY}};
    const Split *split = writer->split;
    Children children = {.count = 0};
    LW_ASSERT(depth < BVH_DEPTH); /* a traversal keeps one node for each level */
    if (depth + 1 + (node->height + 1) / 3 < BVH_DEPTH)
        gather_cheapest(split->nodes.items, node, BVH_WIDTH, node->own_share, &children);
    else
        gather_levels(split->nodes.items, node, 3, &children);

    uint32_t first_block = writer->block_count;
    writer->block_count += (uint32_t)children.count;
    LW_ASSERT(children.count <= BVH_WIDTH && index < first_block);
    LW_ASSERT(writer->block_count <= NO_LINK / 2); /* a link is a block's index and one bit */
    for (int child = 0; child < BVH_WIDTH; child++) {
        const SplitNode *below = child < children.count ? children.nodes[child] : NULL;
        uint32_t block = first_block + (uint32_t)child;
        if (below && below->left)
            write_node(writer, below, block, depth + 1);
        if (!writer->blocks)
            continue;
        if (below && !below->left)
            write_leaf(split, below, writer->blocks + block);
        Frame frame = below ? box_frame(split->triangles + below->first, below->count) : nothing;
        write_frame(writer->blocks + index, child, &frame);
        writer->blocks[index].links[child] = below ? 2 * block + !below->left : NO_LINK;
    }
}

size_t bvh_write(const Split *split, BvhBlock *blocks)
{
    Writer writer = {split, blocks, 1};
    write_node(&writer, split->nodes.items, 0, 0);
    return writer.block_count;
}
