/* Small robots for the tests of robot files and MoveIt scenes. Each test's models and robots are released for it. */
#pragma once

#include "scratch.h"

#define ROBOT_SUITE(name) TestSuite(name, .init = scratch_enter, .fini = robot_scratch_leave)
void robot_scratch_leave(void);

#define BALL_OF(radius) "<collision><geometry><sphere radius='" #radius "'/></geometry></collision>"
#define URDF_LINK(name, inside) "<link name='" name "'>" inside "</link>"
#define URDF_JOINT(name, type, parent, child, inside) \
    "<joint name='" name "' type='" type "'><parent link='" parent "'/><child link='" child "'/>" inside "</joint>"
/* A joint with the name of its child, which slides along x. */
#define SLIDER(parent, child) URDF_JOINT(child, "prismatic", parent, child, "<limit lower='-5' upper='5'/>")
/* Four balls of radius 0.1, each of which slides on the one before. Without an SRDF, a-c, a-d and b-d are checked. */
#define FOUR_BALLS               \
    URDF_LINK("a", BALL_OF(0.1)) \
    URDF_LINK("b", BALL_OF(0.1)) \
    URDF_LINK("c", BALL_OF(0.1)) URDF_LINK("d", BALL_OF(0.1)) SLIDER("a", "b") SLIDER("b", "c") SLIDER("c", "d")

/* An LwWarn that appends to `warnings`. */
void note_warning(void *context, const char *message);

/* These empty `warnings` first. try_model gives NULL, and last_error, if the files are refused. */
LwModel *try_model(LwModelDef def);
LwModel *load_model(LwModelDef def);
/* Each text is the inside of a <robot>. They are saved as robot.urdf and robot.srdf; `srdf` may be NULL. */
LwModel *model_from(const char *urdf, const char *srdf);
/* The model after a trip through its bytes. */
LwModel *reopened(const LwModel *model);
LwRobot *robot_from(const LwModel *model);

typedef struct Clearances {
    float world, self;
} Clearances;

/* `world` may be NULL for an empty one, and `base_pose` for the origin. */
Clearances clearances_of(const LwModel *model, const LwWorld *world, const float *config, const float *base_pose);
/* Which pairs of FOUR_BALLS are checked, such as "ac ad bd", found by bringing each pair together in turn. */
const char *checked_pairs(const LwModel *model);
/* Likewise under a world's rules. */
const char *checked_pairs_in(const LwModel *model, const LwWorld *world);
