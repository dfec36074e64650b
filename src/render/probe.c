#include "render/probe.h"

LwStatus probe_create(LwWorld *world, Probe **probe, LwError *error)
{
    if (!(*probe = NEW(Probe)))
        return FAIL_MEMORY(error);
    (*probe)->world = world;
    (*probe)->buffer = lw_buffer_create(world, NULL, error);
    return (*probe)->buffer ? LW_OK : error->status;
}

void probe_release(Probe *probe)
{
    if (probe)
        lw_buffer_release(probe->buffer);
    free(probe);
}

LwStatus probe_measure(Probe *probe, int count, float max_distance, LwError *error)
{
    if (count == 0)
        return LW_OK;
    LwOutput output = {
        .size = sizeof output, .value = probe->distances, .gradient = probe->gradients[0], .obstacle = probe->slots};
    TRY(lw_buffer_bind(
        probe->buffer,
        LW_DEF(LwBufferDef, .spheres = probe->spheres[0], .batch = 1, .sphere_count = count, .out_buffer = &output),
        error));
    return lw_query_distance(probe->world, probe->buffer, LW_DEF(LwQueryDef, .max_distance = max_distance), error);
}

Ray ray_through(Aabb box, Float3 origin, Float3 direction, float start)
{
    Ray ray = {
        .origin = origin, .at = start, .end = aabb_is_empty(box) ? -INFINITY : INFINITY, .slot = -1, .opening = 1.0f};
    const float from[3] = {origin.x, origin.y, origin.z}, along[3] = {direction.x, direction.y, direction.z};
    const float low[3] = {box.low.x, box.low.y, box.low.z}, high[3] = {box.high.x, box.high.y, box.high.z};
    for (int i = 0; i < 3; i++) {
        float pace = along[i] == 0.0f ? 1e-20f : along[i];
        float first = (low[i] - from[i]) / pace, second = (high[i] - from[i]) / pace;
        ray.at = fmaxf(ray.at, fminf(first, second));
        ray.end = fminf(ray.end, fmaxf(first, second));
    }
    return ray;
}

LwStatus probe_march(Probe *probe, Ray *rays, int count, Float3 direction, float touch, LwError *error)
{
    enum { PATIENT_STEPS = 64, MOST_STEPS = 1024 };
    int marching = 0;
    for (int i = 0; i < count; i++)
        if (rays[i].at < rays[i].end)
            probe->marching[marching++] = i;
    for (int step = 1; marching > 0; step++) {
        for (int i = 0; i < marching; i++)
            probe_put(probe, i, float3_step(rays[probe->marching[i]].origin, direction, rays[probe->marching[i]].at),
                      0.0f);
        TRY(probe_measure(probe, marching, INFINITY, error));
        /* A ray that grazes a surface creeps, so it is given a little more room as it goes. */
        float reach = step == MOST_STEPS ? INFINITY : touch * fmaxf(1.0f, (float)step / PATIENT_STEPS);
        int left = 0;
        for (int i = 0; i < marching; i++) {
            Ray *ray = rays + probe->marching[i];
            float distance = probe->distances[i];
            if (ray->at > 0.0f && distance < ray->opening * ray->at)
                ray->opening = fmaxf(distance, 0.0f) / ray->at;
            if (distance < reach) {
                ray->slot = probe->slots[i];
                ray->normal = unit_vector(float3_at(probe->gradients[i]));
            } else if ((ray->at += distance) < ray->end) {
                probe->marching[left++] = probe->marching[i];
            }
        }
        marching = left;
    }
    return LW_OK;
}
