/* leeway: how far robots and spheres are from collision, and which way to move.
 *
 * Lengths are metres, arrays are C-ordered float32, and poses are [x y z qw qx qy qz].
 * docs/concepts.md defines the results; docs/c-api.md says what may run at the same time.
 */
#ifndef LEEWAY_LEEWAY_H
#define LEEWAY_LEEWAY_H

#include <leeway/base.h>
#include <leeway/fit.h>
#include <leeway/geometry.h>
#include <leeway/joints.h>
#include <leeway/kinds.h>
#include <leeway/map.h>
#include <leeway/model.h>
#include <leeway/mount.h>
#include <leeway/query.h>
#include <leeway/render.h>
#include <leeway/robot.h>
#include <leeway/rules.h>
#include <leeway/world.h>

#endif
