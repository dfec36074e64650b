/* Several robots as one model: a gripper on an arm, an arm on a base, two arms at a table. Part of <leeway/leeway.h>.
 */
#ifndef LEEWAY_MOUNT_H
#define LEEWAY_MOUNT_H

#include <leeway/model.h>

LW_BEGIN_C

/* A model to mount, and its place. */
typedef struct LwMountDef {
    size_t size;
    const LwModel *part; /* it is copied, and may be mounted again */
    const char *prefix;  /* such as "left/"; it goes before the names of the part's links, joints and shapes */
    const char *link;    /* the link that carries it; default the root, which in an empty model is a new link "world" */
    float pose[7];       /* of the part's root link, in that link's frame */
    /* LW_JOINT_FIXED, LW_JOINT_PLANAR or LW_JOINT_FLOATING. The joint is named after the part's root link, as in
     * "left/base_mount". */
    uint32_t type;
} LwMountDef;

/* Adds a copy of another model. Its joints follow the model's own in a configuration, in the order that the part has
 * them, and named configurations of one name are joined. Each part keeps its own rules for pairs. Every pair of links
 * across parts is checked, even next to a joint, unless the two are rigidly connected or you ignore the pair. */
LW_API LwStatus lw_model_mount(LwModel *model, const LwMountDef *def, LwError *error);

LW_END_C

#endif
