/* The readers of robot descriptions. Messages give the place and the cause; the caller names the file. */
#pragma once

#include "io/text/load_context.h"
#include "robot/model.h"

/* Into an empty model. */
LwStatus urdf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error);
LwStatus mjcf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error);
LwStatus srdf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error);

/* Takes the result of reading `text`. If that is or may be xacro, it adds how to expand it to the message. */
LwStatus explain_xacro(LwStatus status, const LoadContext *load, const char *text, LwError *error);
/* One warning names the links that can be seen but, having no collision geometry, are never checked. */
void warn_of_visual_links(const LoadContext *load, LwModel *model);

/* A URDF's shape. `size` is a box's extents, a radius and a length along z, or a mesh's scale. */
LwObstacleDef urdf_shape(LwKind kind, Pose origin, const float size[3]);

/* Reads the meshes that the solids name and do not have yet. One that cannot be read fails only model_need_meshes,
 * since the link may yet be left out of a fit. */
LwStatus model_load_meshes(LwModel *model, LwWarn *warn, void *warn_context, LwError *error);

typedef LwStatus ModelReader(const LoadContext *load, const char *text, LwModel *model, LwError *error);
/* Opens load->path unless `text` is given, and puts the path before any message. */
LwStatus model_read_file(const LoadContext *load, const char *text, ModelReader *read, LwModel *model, LwError *error);
