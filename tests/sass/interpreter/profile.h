/* Where the executed instructions came from. LEEWAY_SASS_PROFILE lists the views that are wanted, with commas. */
#pragma once

#include "kernel.h"

namespace sass
{

bool profile_wanted();
/* Prints the wanted views to standard output. */
void print_profile(const Kernel &kernel);

} // namespace sass
