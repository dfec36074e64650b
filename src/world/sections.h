/* Writes the records of a committed environment: one, a leaf, a group or a whole section at a time.
 *
 * A table of more than FLAT_BOXES is sorted in space, so that each leaf and each group of leaves is compact. In an
 * environment with spare records, such a table is a whole number of groups, and has vacant records in every leaf. Any
 * other section is a plain list in the order of the slots. One lane only. */
#pragma once

#include "broadphase/drift.h"
#include "world/pack.h"

/* What sorting puts in a table that has spare records. */
enum { LEAF_FILL = 14, GROUP_FILL = LEAF_FILL * BLOCK_BOXES };

static inline uint32_t divide_up(size_t count, uint32_t unit)
{
    return (uint32_t)((count + unit - 1) / unit);
}

static inline uint32_t section_start(const Env *env, int section)
{
    return env->packed.section_starts[section];
}

static inline uint32_t section_room(const Env *env, int section)
{
    return section_start(env, section + 1) - section_start(env, section);
}

static inline bool section_is_sorted(const Env *env, int section)
{
    return section != DISABLED_SECTION && section_room(env, section) > FLAT_BOXES;
}

/* The records of the section that are in use or vacant. */
static inline uint32_t *section_used(const Packer *packer, int section)
{
    return section == DISABLED_SECTION ? &packer->env->packed.disabled_used : &packer->params->tables[section].count;
}

static inline AabbBlock *section_blocks(const EnvParams *params, int checker)
{
    return AT_OFFSET(AabbBlock, params, params->tables[checker].blocks);
}

static inline ObstacleProxy *record_proxy(const EnvParams *params, uint32_t record)
{
    return AT_OFFSET(ObstacleProxy, params, params->proxies) + record;
}

/* Its slot is -1 if the record is vacant. */
static inline Detail *record_detail(const EnvParams *params, uint32_t record)
{
    return (Detail *)record_proxy(params, params->record_count) + record;
}

static inline LocalPose *record_local_pose(const EnvParams *params, uint32_t record)
{
    return AT_OFFSET(LocalPose, params, params->local_poses) + record;
}

/* ---- records.c ---- */

/* Adds bytes of the committed environment to packer->written. */
void note_written(const Packer *packer, const void *first, size_t bytes);

/* The proxy of the obstacle at this index, at its latest pose. */
ObstacleProxy obstacle_proxy(const Env *env, size_t index);

void empty_boxes(AabbBlock *blocks, uint32_t first, uint32_t end);

/* These two write a record of the section, and its AABB, but none of the AABBs above it. */
void write_record(const Packer *packer, int section, uint32_t record, uint32_t index);
void vacate_record(const Packer *packer, int section, uint32_t record);

/* Refits the AABBs above a leaf of a sorted table. `as_sorted` makes their sizes those that drift is measured from. */
void refit_above_leaf(const Packer *packer, int checker, uint32_t leaf, bool as_sorted);
/* Likewise above every leaf, as sorted. It is needed whenever the table's count has changed. */
void refit_table(const Packer *packer, int checker);

/* Some obstacles, in the ordering's room. */
typedef struct Members {
    Ranked *items; /* each `index` is an obstacle's */
    size_t count;
} Members;

/* The obstacles that have the records from `first` to before `end`. */
Members members_of_records(const Packer *packer, uint32_t first, uint32_t end);

/* ---- sections.c ---- */

/* Reorders the members in space so that they fall into `parts` compact runs of equal length. */
void cut_evenly(const Packer *packer, Members members, uint32_t parts);
Members even_part(Members members, uint32_t parts, uint32_t part);

/* These two leave the AABBs above the leaves to be refitted. write_group takes members that were already cut. */
void write_leaf(const Packer *packer, int checker, uint32_t leaf, Members members);
void write_group(const Packer *packer, int checker, uint32_t group, Members members);
void write_section(const Packer *packer, int section, Members members);

/* ---- insert.c ---- */

/* Gives a record to the obstacle at this index. The environment must have spare records. */
void insert_record(const Packer *packer, size_t index);
/* Writes a section again from the obstacles that it holds, and the one at index `extra` unless that is -1. */
void rewrite_section(const Packer *packer, int section, ptrdiff_t extra);
