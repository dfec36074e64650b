/* What the files that read a MoveIt planning scene share. The rules are those of moveit_core's PlanningScene. */
#pragma once

#include "io/scene/scene.h"
#include "io/text/document_walk.h"

/* A collision object, after the operations that have been read so far. */
typedef struct SceneObject {
    const char *id;
    const cJSON *message;
    Pose frame;       /* in the planning frame; its subframes and other objects may be given in it */
    Pose shape_frame; /* likewise; the poses of its shapes are given in it */
    bool removed;
} SceneObject;

typedef struct PlanningScene {
    SceneReader *reader;
    const cJSON *message;
    const LwModel *model; /* NULL if the scene is read without its robot */
    Layout layout;        /* of the model */

    const char *planning_frame; /* the frame of the world; NULL while nothing has named it */
    bool frame_is_guessed;      /* only an object's header named it, and not as "world" */
    bool has_unframed_object;   /* some object names no frame, and so is in the planning frame */
    Pose urdf_root, base;       /* the URDF's root link and the model's, in the planning frame */
    Pose *link_poses;           /* in the model's root link, in the scene's joint state; NaN where that lacks a joint */

    LIST(SceneObject) objects; /* has room for all from the start, since objects_by_id points into it */
    void *objects_by_id;       /* a tsearch tree of those that are not removed */
} PlanningScene;

/* ---- Parts of messages (moveit_message.c) ---- */

/* A list of numbers, or an object with x, y, z and, if `count` is 4, w. */
LwStatus moveit_read_vector(const cJSON *value, const char *name, double *numbers, int count, LwError *error);
/* A Pose or a Transform, whose quaternion is x, y, z, w. NULL is the identity. */
LwStatus moveit_read_pose(const cJSON *value, Pose *pose, LwError *error);
/* A frame's name without its leading slash; NULL if it is absent or empty. */
LwStatus moveit_read_frame(const cJSON *value, const char **frame, LwError *error);
/* The same, from a message's header. */
LwStatus moveit_read_header(const cJSON *message, const char **frame, LwError *error);
/* Sets *list to a member that may be absent. Refuses one that is no list, is too long, or was cut short by ROS. */
LwStatus moveit_read_list(const cJSON *message, const char *key, int most, const cJSON **list, LwError *error);
/* Says that the scene holds something that is not applied: as a warning, or if nobody would hear one, as an error. */
PRINTF_LIKE(3) LwStatus moveit_not_applied(const PlanningScene *scene, LwError *error, const char *format, ...);

/* ---- Frames (moveit_frames.c, moveit_state.c) ---- */

bool moveit_is_identity(Pose pose);
/* Sets urdf_root and, with a model, link_poses from a RobotState, which may be NULL. */
LwStatus moveit_read_state(PlanningScene *scene, const cJSON *state, LwError *error);
/* Finds the planning frame, and places the robot's base and links. */
LwStatus moveit_read_frames(PlanningScene *scene, LwError *error);
/* The pose, in the planning frame, of the frame that a message's header names. */
LwStatus moveit_place_header(PlanningScene *scene, const cJSON *message, Pose *pose, LwError *error);
/* Likewise for the name of a frame, which may be NULL. */
LwStatus moveit_place_frame(PlanningScene *scene, const char *frame, Pose *pose, LwError *error);

/* ---- Objects (moveit.c, moveit_shapes.c) ---- */

/* NULL if there is none by now. */
SceneObject *moveit_find_object(const PlanningScene *scene, const char *id);
/* Refuses a message that is not the ADD of an object with shapes. */
LwStatus moveit_check_new_object(const cJSON *message, LwError *error);
/* Counts an object's shapes. Sets *only_pose to the pose of the shape if there is just one, and it has a pose. */
LwStatus moveit_count_shapes(const cJSON *object, int *count, const cJSON **only_pose, LwError *error);
/* Adds an obstacle for each shape of an object. `shape_frame` is in the frame of the environment, or for an attached
 * object in that of its link. `common` has the fields that its shapes share: a size, and how they are held. */
LwStatus moveit_add_shapes(SceneReader *reader, const SceneObject *object, Pose shape_frame,
                           const LwObstacleDef *common, LwError *error);

/* ---- The robot (moveit_robot.c, moveit_matrix.c) ---- */

/* Reads attached objects, link padding and scale, and the collision matrix. The obstacles must be added by now. */
LwStatus moveit_read_robot(PlanningScene *scene, LwError *error);
/* Needs a model. */
LwStatus moveit_read_matrix(const PlanningScene *scene, const cJSON *message, LwError *error);
/* Moves *pose from a shape's frame to that of its plane c[0] x + c[1] y + c[2] z + c[3] = 0. */
LwStatus moveit_plane_pose(const LoadContext *load, const char *id, const float c[4], Pose *pose, LwError *error);
