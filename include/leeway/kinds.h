/* What each kind of obstacle is like, for bindings and tools that handle every kind. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_KINDS_H
#define LEEWAY_KINDS_H

#include <leeway/world.h>

LW_BEGIN_C

/* The fields of LwObstacleDef that give an obstacle its shape, in the order of that struct. */
typedef enum LwShapeField {
    LW_FIELD_DIMS = 1,
    LW_FIELD_RADIUS = 2,
    LW_FIELD_HEIGHT = 4,
    LW_FIELD_BASE = 8,
    LW_FIELD_TIP = 16,
    LW_FIELD_SCALE = 32,
    LW_FIELD_MESH = 64,
    LW_FIELD_VOXELS = 128,
    LW_FIELD_CLOUD = 256,
    LW_FIELD_RADII = 512
} LwShapeField;

/* Bits of LwKindInfo.traits. */
typedef enum LwKindTrait {
    LW_TRAIT_CONVEX = 1,
    LW_TRAIT_BOUNDED = 2,
    LW_TRAIT_EXACT = 4 /* its distances are those to a shape, and not interpolated between samples */
} LwKindTrait;

/* What lw_kind_info returns; owned by the library. Later releases may append fields. */
typedef struct LwKindInfo {
    size_t size;
    const char *name; /* its LwKind in lower case, such as "convex_hull" */
    uint32_t fields;  /* LwShapeField bits: those that it uses */
    uint32_t traits;  /* LwKindTrait bits */
} LwKindInfo;

/* Describes an LwKind, or returns NULL if there is no such kind. Kinds are numbered from 1 without gaps. */
LW_API const LwKindInfo *lw_kind_info(uint32_t kind);

LW_END_C

#endif
