/* Reading a scene. Its environments are built aside, and enter the world only if all are good. */
#pragma once

#include "base/pose.h"
#include "io/mesh/soup.h"
#include "io/scene/scene_robot.h"
#include "io/text/document.h"
#include "world/rule_edits.h"

/* A cache entry: geometry that the scene has already loaded, found by its path or its content. */
typedef struct Known {
    uint64_t hash;
    char *key; /* NULL in an empty place */
    size_t key_bytes;
    LwMesh *mesh; /* one of these three */
    LwCloud *cloud;
    LwVoxels *voxels;
    bool warned_size, warned_open;
} Known;

typedef struct SceneReader {
    LoadContext load;
    LwWorld *world;
    LIST(Env) envs;
    Known *known; /* a hash table */
    size_t known_places, known_count;
    bool warned_far;

    SceneRobot robot;
    size_t base_count; /* of the environments, from the first that is read, for which the caller takes a base pose */
    LIST(Pose) bases;  /* one for each of those that has been read */

    /* See scene_rules.h. */
    RuleList rules;                 /* for the last environment, until they are applied */
    LIST(const char *) link_names;  /* of the model, once a name has been checked against them */
    LIST(const char *) touch_links; /* of the obstacle that is being read */
} SceneReader;

/* These lend the geometry until the reading ends. */
LwStatus scene_mesh_from_file(SceneReader *reader, const char *name, Known **known, LwError *error);
LwStatus scene_mesh_from_soup(SceneReader *reader, const Soup *soup, Known **known, LwError *error);
LwStatus scene_cloud_from_soup(SceneReader *reader, const Soup *soup, Known **known, LwError *error);
LwStatus scene_cloud_from_file(SceneReader *reader, const char *name, Known **known, LwError *error);
LwStatus scene_heights_from_file(SceneReader *reader, const char *name, double cell_size, Known **known,
                                 LwError *error);
/* `def` has all but the shape and the values. */
LwStatus scene_voxels_from_file(SceneReader *reader, const char *name, LwVoxelsDef def, Known **known, LwError *error);
void scene_forget_known(SceneReader *reader);

/* Each takes a list of rows, or one flat list. */
LwStatus read_points(const cJSON *list, const char *name, Soup *soup, LwError *error);
LwStatus read_faces(const cJSON *list, const char *name, Soup *soup, LwError *error);

static inline Env *scene_last_env(const SceneReader *reader)
{
    return reader->envs.items + reader->envs.count - 1;
}

/* Adds to the last of reader->envs, with warnings about what looks unintended. `known` may be NULL. */
LwStatus scene_add(SceneReader *reader, int32_t slot, const LwObstacleDef *def, Known *known, LwError *error);
/* The same, in the next slot. */
static inline LwStatus scene_append(SceneReader *reader, const LwObstacleDef *def, Known *known, LwError *error)
{
    return scene_add(reader, (int32_t)scene_last_env(reader)->next_slot, def, known, error);
}

/* Takes the pose of the robot's root link in the frame of the last environment's file. Returns the pose of that frame
 * in the environment: the identity if the caller takes the base pose, and else what puts the robot at the origin. */
Pose scene_place_base(SceneReader *reader, Pose base);

/* cuRobo's format, and MoveIt's. Both add to the last of reader->envs. */
LwStatus scene_read_kinds(SceneReader *reader, const cJSON *world, LwError *error);
bool is_planning_scene(const cJSON *root);
LwStatus scene_read_planning_scene(SceneReader *reader, const cJSON *root, LwError *error);

/* URDF, MJCF, and MoveIt's .scene text. Each reads a whole file into the last of reader->envs. */
LwStatus scene_read_urdf(SceneReader *reader, const char *text, LwError *error);
LwStatus scene_read_mjcf(SceneReader *reader, const char *text, LwError *error);
bool is_scene_text(const char *path, const char *text);
LwStatus scene_read_text(SceneReader *reader, const char *contents, LwError *error);
