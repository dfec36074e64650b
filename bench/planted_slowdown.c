/* Preloaded by bench/counts.py, to show that it notices a small slowdown: one edge query in twelve runs twice. */
#include <leeway/leeway.h>

#include <dlfcn.h>

LwStatus lw_robot_edges(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    static __typeof__(lw_robot_edges) *real;
    static unsigned calls;
    if (!real)
        real = (__typeof__(real))dlsym(RTLD_NEXT, "lw_robot_edges");
    if (++calls % 12 == 0)
        real(world, buffer, def, error);
    return real(world, buffer, def, error);
}
