/* Fitting the links of a robot, or one obstacle, from solids that are in memory. */
#pragma once

#include "fit/part.h"

/* Reads the caller's definition, and checks the numbers that need no model. */
LwStatus fit_read_def(const LwFitDef *given, LwFitDef *def, LwError *error);

/* Leaves each part with proven spheres. Each comes with a name, any goal of its own, and a shape or final spheres. */
LwStatus fit_share(Part *parts, size_t count, const LwFitDef *def, Progress *progress, LwError *error);

/* Copies the parts' spheres into a new fit. */
LwStatus fit_report(const Part *parts, size_t count, LwFit **fit, LwError *error);
