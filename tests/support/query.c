#include "support/query.h"

SphereQuery query_of_spheres(const float *spheres, int64_t count)
{
    return (SphereQuery){.input = {.spheres = spheres, .batch = count}, .query = {.activation = 0.08f, .weight = 1.5f}};
}

SphereQuery query_swept(const float *spheres, int batch, int horizon, int per_step)
{
    SphereQuery query = query_of_spheres(spheres, batch);
    query.input.horizon = horizon;
    query.input.sphere_count = per_step;
    query.input.flags = LW_BUFFER_SWEPT;
    return query;
}

SphereQuery query_lattice(int steps, float spacing)
{
    int side = 2 * steps + 1, count = side * side * side;
    float *spheres = ARRAY(float, 4 * count);
    for (int i = 0; i < count; i++) {
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= side)
            spheres[4 * i + axis] = (float)(rest % side - steps) * spacing;
        spheres[4 * i + 3] = 0.03125f;
    }
    return query_of_spheres(spheres, count);
}

int64_t query_count(const SphereQuery *query)
{
    const LwBufferDef *input = &query->input;
    return input->batch * (input->horizon ? input->horizon : 1) * (input->sphere_count ? input->sphere_count : 1);
}

static const void *resident(const LwDevice *device, const void *array, int64_t bytes)
{
    return array ? device_array(device, array, (size_t)bytes) : NULL;
}

LwBufferDef resident_input(const LwDevice *device, const SphereQuery *query)
{
    LwBufferDef def = query->input;
    def.size = sizeof def;
    def.memory = LW_MEMORY_DEVICE;
    int64_t masks = def.mask_count ? def.mask_count : def.sphere_count ? def.sphere_count : 1;
    def.spheres = resident(device, def.spheres, 16 * query_count(query));
    def.batch_env_idx = resident(device, def.batch_env_idx, 4 * def.batch);
    def.enable_obs_env = resident(device, def.enable_obs_env, def.enable_env_count * def.enable_slot_count);
    def.sphere_mask = resident(device, def.sphere_mask, 4 * masks);
    def.dt = resident(device, def.dt, 4 * def.batch);
    return def;
}

LwStatus run_query(const LwWorld *world, LwCollisionBuffer *buffer, QueryMode mode, const LwQueryDef *def)
{
    return (mode == QUERY_DISTANCE ? lw_query_distance
            : mode == QUERY_COST   ? lw_query_cost
                                   : lw_query_collide)(world, buffer, def, &last_error);
}

/* Bytes of 0xff are a NaN, and 0xfefefefe is no slot, so what is left unwritten fails every check. */
enum { GUARD_WORDS = 16 };

static void *poisoned(int64_t words, int byte)
{
    return memset(ARRAY(float, words + GUARD_WORDS), byte, sizeof(float) * (size_t)(words + GUARD_WORDS));
}

static bool guard_holds(const void *array, int64_t words, unsigned char byte)
{
    const unsigned char *guard = (const unsigned char *)array + sizeof(float) * (size_t)words;
    return guard[0] == byte && memcmp(guard, guard + 1, sizeof(float) * GUARD_WORDS - 1) == 0;
}

QueryResults query_results(const LwWorld *world, const SphereQuery *query, QueryMode mode)
{
    int64_t count = query_count(query);
    QueryResults results = {.count = count};
    LwBufferDef input = query->input;
    LwQueryDef def = query->query;
    input.size = sizeof input;
    def.size = sizeof def;
    const LwOutput **outputs[VIEWS] = {&input.out_buffer, &input.out_buffer_prim, &input.out_buffer_mesh,
                                       &input.out_buffer_voxel, &input.out_buffer_cloud};
    int views = query->per_checker ? VIEWS : 1;
    for (int i = 0; i < views; i++) {
        results.view[i] = (LwOutput){sizeof(LwOutput), poisoned(count, 0xff), poisoned(3 * count, 0xff),
                                     poisoned(3 * count, 0xff), poisoned(count, 0xfe)};
        *outputs[i] = results.view + i;
    }
    LwCollisionBuffer *buffer = lw_buffer_create(world, &input, &last_error);
    OK(run_query(world, buffer, mode, &def));
    lw_buffer_release(buffer);
    for (const LwOutput *out = results.view; out < results.view + views; out++)
        cr_assert(guard_holds(out->value, count, 0xff) && guard_holds(out->gradient, 3 * count, 0xff) &&
                  guard_holds(out->gradient_next, 3 * count, 0xff) && guard_holds(out->obstacle, count, 0xfe));
    return results;
}

float distance_at(const LwWorld *world, float x, float y, float z)
{
    const float sphere[] = {x, y, z, 0};
    SphereQuery query = query_of_spheres(sphere, 1);
    return query_results(world, &query, QUERY_DISTANCE).view[0].value[0];
}

bool same_bits(const QueryResults *a, const QueryResults *b)
{
    const LwOutput *x = a->view, *y = b->view;
    size_t bytes = sizeof(float) * (size_t)a->count;
    return !memcmp(x->value, y->value, bytes) && !memcmp(x->obstacle, y->obstacle, bytes) &&
           !memcmp(x->gradient, y->gradient, 3 * bytes) && !memcmp(x->gradient_next, y->gradient_next, 3 * bytes);
}
