/* A committed world as kernels read it. Everything hangs off one WorldParams at a fixed address, so that a
 * replayed CUDA graph sees later commits. Below it, arrays are found by offsets: the same bytes serve host and GPU. */
#pragma once

#include "simd/float3.h"
#include "simd/ldg.h"

/* Every checker, in the order of LwChecker's bits: X(ENUM_SUFFIX, name). */
#define EACH_CHECKER(X) X(PRIM, prim) EACH_BULK_CHECKER(X)
/* The checkers whose obstacles have geometry of their own; each provides what shapes/distance_query.h describes. */
#define EACH_BULK_CHECKER(X) X(MESH, mesh) X(VOXEL, voxel) X(CLOUD, cloud)

#define CHECKER_ENUM(NAME, name) CHECKER_##NAME,
typedef enum Checker { EACH_CHECKER(CHECKER_ENUM) CHECKER_COUNT } Checker;

/* Lengths and coordinates beyond this, in metres, count as infinite: their squares must fit a float. */
#define LARGEST_LENGTH 1e12f

/* A posed primitive: the obstacle itself for the primitive checker, a box around it for the others. */
typedef struct LW_ALIGN(16) ObstacleProxy {
    Float4 x_axis, y_axis, z_axis; /* its axes in the world; the three w are its centre */
    Float3 size;                   /* as its shape defines it */
    uint32_t link;                 /* its Shape in the low bits; the rest is the byte offset to its Detail */
} ObstacleProxy;

enum { PROXY_SHAPE_BITS = 15 };

/* What the narrow phase needs of an obstacle beyond its proxy. */
typedef struct LW_ALIGN(16) Detail {
    const void *geometry;   /* the checker's own Params, centred on the proxy */
    float scale, per_metre; /* metres for each unit of the geometry, and its inverse */
    int32_t slot;
    uint32_t groups;
    float margin; /* metres taken off the distance */
    uint32_t solid;
} Detail;

/* What is needed only to move an obstacle. */
typedef struct LW_ALIGN(16) LocalPose {
    Float4 turn; /* the proxy's rotation (x, y, z, w) and centre in the obstacle's frame */
    Float3 offset;
    uint32_t set_on_device; /* `pose` came from device memory and outranks the host's copy */
    float pose[7];
    uint32_t unused;
} LocalPose;

enum { BLOCK_BOXES = 16 };

/* AABBs, ready to be tested side by side. Unused places hold empty ones. */
typedef struct LW_ALIGN(64) AabbBlock {
    float low[3][BLOCK_BOXES], high[3][BLOCK_BOXES];
} AabbBlock;

/* One checker's enabled obstacles in one environment. Its blocks are up to three levels, one after another:
 * an AABB for each proxy, an AABB for each block of proxies, and an AABB for each block of that middle level.
 *
 * A table of more than FLAT_BOXES may have vacant records among its `count`, but never only those. A vacant record has
 * an empty AABB, and a proxy that is infinitely far from everything. */
typedef struct LW_ALIGN(16) Table {
    uint32_t count;
    uint32_t proxies, blocks; /* byte offsets from the EnvParams */
    float packet_extent;      /* metres; spheres spread wider than this are better culled one by one */
} Table;

/* A level with no more AABBs than this has none above it. */
enum { FLAT_BOXES = 4 * BLOCK_BOXES };

LW_INLINE uint32_t blocks_for(uint32_t boxes)
{
    return (boxes + BLOCK_BOXES - 1) / BLOCK_BOXES;
}

/* The number of blocks in each level. */
typedef struct Levels {
    uint32_t low, middle, top;
} Levels;

LW_INLINE Levels levels_for(uint32_t count)
{
    Levels levels = {blocks_for(count), 0, 0};
    if (count > FLAT_BOXES)
        levels.middle = blocks_for(levels.low);
    if (levels.low > FLAT_BOXES)
        levels.top = blocks_for(levels.middle);
    return levels;
}

/* In EnvParams.needs: an obstacle has no usable pose, or a pose had no obstacle. No query can meet this need. */
#define ENV_BROKEN 0x80000000u

/* The bits of EnvParams.device_flags, which a commit clears. */
enum {
    ENV_POSED_ON_DEVICE = 1, /* poses were set from device memory */
    ENV_DRIFTED = 2          /* the obstacles have moved so far that they should be sorted again */
};

/* Followed by its arrays. An obstacle's record is its index among the proxies, the details and the local poses. Records
 * are ordered by checker, with the disabled and held ones last, and there may be unused ones after each table. */
typedef struct LW_ALIGN(64) EnvParams {
    uint32_t needs; /* a bit for each checker with obstacles here, and ENV_BROKEN */
    uint32_t record_count;
    uint32_t proxies, local_poses; /* byte offsets */
    Table tables[CHECKER_COUNT];   /* the first of them share a cache line with `needs` */
    uint32_t rules;                /* the byte offset of its RulesParams, or 0 */

    /* Only for moving obstacles. */
    uint32_t slots, slot_places;          /* the byte offset and size of an IndexMap from a slot to its record + 1 */
    uint32_t sorted_spans[CHECKER_COUNT]; /* byte offsets; see drift.h */
    uint32_t device_flags;
} EnvParams;

enum { ENV_UNIT = 64 };

/* The bits of WorldParams.extras: what some environment has beyond plain obstacles. See rule_params.h. */
enum {
    WORLD_RULED = 1,  /* rules or padding that bear on a robot's links */
    WORLD_HOLDS = 2,  /* held objects */
    WORLD_PADDED = 4, /* padded obstacles, which alone concern spheres that are no robot's */
    WORLD_EXTRA_COUNT = 3,
    WORLD_ALL_EXTRAS = (1 << WORLD_EXTRA_COUNT) - 1
};

typedef struct LW_ALIGN(16) WorldParams {
    const uint32_t *env_offsets; /* [env_count]: where each EnvParams is, in ENV_UNITs from this array */
    int32_t env_count;
    uint32_t extras;
} WorldParams;

/* What lies at a world's fixed address. Queries read only `params`. */
typedef struct WorldHeader {
    WorldParams params;
    uint32_t slot_count; /* no environment has had a slot from this one on */
    uint32_t drifted;    /* State: some environment has been marked ENV_DRIFTED */
} WorldHeader;

static_assert(sizeof(ObstacleProxy) == 64 && sizeof(LocalPose) == 64, "one cache line each");
static_assert(sizeof(Detail) == 32 && sizeof(Table) == 16 && sizeof(WorldParams) == 16, "whole 16-byte loads");
static_assert(sizeof(AabbBlock) == 6 * 64 && sizeof(EnvParams) % ENV_UNIT == 0, "blocks start on cache lines");

#define AT_OFFSET(Type, base, bytes) ((Type *)((const char *)(base) + (bytes)))

/* An environment by its index; NULL if there is none. */
LW_INLINE const EnvParams *world_env(WorldParams world, int32_t env)
{
    if ((uint32_t)env >= (uint32_t)world.env_count)
        return NULL;
    return AT_OFFSET(const EnvParams, world.env_offsets, (size_t)lw_ldg(world.env_offsets + env) * ENV_UNIT);
}

LW_INLINE const Detail *proxy_detail(const ObstacleProxy *proxy)
{
    return AT_OFFSET(const Detail, proxy, lw_ldg(&proxy->link) & ~(uint32_t)PROXY_SHAPE_BITS);
}
