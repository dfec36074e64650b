/* Spheres that cover a robot or a part. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_FIT_H
#define LEEWAY_FIT_H

#include <leeway/base.h>

#endif
