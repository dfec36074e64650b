/* Bulk data that only scenes in cuRobo's form ask for. As in scene.h, it is lent until the reading ends. */
#pragma once

#include "io/scene/scene.h"

/* The kinds that only scenes have. Each makes a mesh. */
#define HEIGHTFIELD "heightfield"
#define OCTOMAP "octomap"

/* `up_axis` is as in LwMeshFileDef. */
LwStatus scene_mesh_from_turned_file(SceneReader *reader, const char *name, const char *up_axis, Known **known,
                                     LwError *error);
/* The convex hull of all the soup's vertices, whether or not a face uses them. */
LwStatus scene_hull_from_soup(SceneReader *reader, const Soup *soup, Known **known, LwError *error);
LwStatus scene_octomap_from_file(SceneReader *reader, const char *name, Known **known, LwError *error);
