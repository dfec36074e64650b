/* Definition structs from programs built against older or newer headers. */
#pragma once

#include "base/error.h"

#include <string.h>

/* The size that a struct had when it was first released, which no caller's can be under. A struct that is not listed
 * must have today's size, so list it when it first grows after a release. */
// clang-format off
#define FIRST_RELEASED_SIZE(Type) _Generic((Type *)0,                                                          \
    LwAttachments *: 40, LwBakeDef *: 72, LwBufferDef *: 144, LwCloudDef *: 112, LwDeviceDef *: 32,            \
    LwFitDef *: 72, LwGoals *: 56, LwHeightsDef *: 32, LwLinkDef *: 112, LwMeshDef *: 40, LwModelDef *: 64,    \
    LwModelSaveDef *: 40, LwObstacleDef *: 136, LwOutput *: 48, LwPosesDef *: 56, LwQueryDef *: 32,            \
    LwRobotBufferDef *: 128, LwRobotDef *: 24, LwRobotOutput *: 112, LwRobotQueryDef *: 40, LwSceneDef *: 56,  \
    LwVoxelValues *: 32, LwVoxelsDef *: 40, LwWorldDef *: 16, default: sizeof(Type))
// clang-format on

typedef struct DefType {
    const char *name;
    size_t size, first_released_size;
} DefType;

#define DEF_TYPE(Type) ((DefType){#Type, sizeof(Type), FIRST_RELEASED_SIZE(Type)})

/* Refuses a `size` that no release of the struct has had or could have. */
LwStatus def_check_size(DefType type, size_t given, LwError *error);
LwStatus def_read_other_size(DefType type, void *copy, const void *def, LwError *error);

static inline LwStatus def_read(DefType type, void *copy, const void *def, LwError *error)
{
    if (def && *(const size_t *)def != type.size)
        return def_read_other_size(type, copy, def, error);
    if (def)
        memcpy(copy, def, type.size);
    else
        memcpy(memset(copy, 0, type.size), &type.size, sizeof type.size);
    return LW_OK;
}

/* Copies the caller's struct, or NULL, into one of today's size. What it lacks is zero: the default. */
#define DEF_READ(Type, copy, def, error) def_read(DEF_TYPE(Type), copy, def, error)
