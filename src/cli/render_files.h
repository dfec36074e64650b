/* The files of `leeway render`: the rows that it draws, and the PNG that it writes. */
#pragma once

#include "cli/cli.h"

/* Reads configurations if `def` has a robot, and else spheres, and points `def` at them. The caller frees *rows. */
LwStatus render_read_rows(const char *path, LwRenderDef *def, float **rows, LwError *error);

/* `out` is the file if it is named like one, and otherwise a folder, as for the other commands. */
LwStatus render_write_png(const LwRenderDef *def, const char *out, LwError *error);
