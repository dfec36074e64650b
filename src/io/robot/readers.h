/* The readers of robot descriptions. Messages give the place and the cause; the caller names the file. */
#pragma once

#include "io/text/load_context.h"
#include "robot/model.h"

/* Into an empty model. */
LwStatus urdf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error);
LwStatus srdf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error);

typedef LwStatus ModelReader(const LoadContext *load, const char *text, LwModel *model, LwError *error);
/* Opens load->path unless `text` is given, and puts the path before any message. */
LwStatus model_read_file(const LoadContext *load, const char *text, ModelReader *read, LwModel *model, LwError *error);
