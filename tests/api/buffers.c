#include "support/query.h"

static void check_values(const float *actual, const float *expected, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        NEAR(actual[i], expected[i], 1e-6);
}

Test(buffers, can_be_bound_to_larger_and_smaller_batches)
{
    TestScene scene = random_scene(1, 8, LW_CLOUD, 0.5, 0.4);
    const int counts[] = {5, 300, 0, 17, 700};
    for (Devices on = {0}; next_back_end(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        LwCollisionBuffer *buffer = lw_buffer_create(world, NULL, &last_error);
        for (int i = 0; i < LENGTH(counts); i++) {
            SphereQuery query = query_of_spheres(random_spheres(counts[i], 0.6), counts[i]);
            query.input.size = sizeof query.input;
            OK(lw_buffer_bind(buffer, &query.input, &last_error));
            OK(lw_query_distance(world, buffer, NULL, &last_error));
            const LwOutput *out = lw_buffer_output(buffer, LW_CHECKER_COMBINED);
            LwOutput expected = query_results(world, &query, QUERY_DISTANCE).view[0];
            check_values(out->value, expected.value, counts[i]);
            check_values(out->gradient, expected.gradient, 3 * counts[i]);
            cr_assert(!out->gradient_next && !lw_buffer_output(buffer, LW_CHECKER_MESH));
        }
        lw_buffer_release(buffer);
        lw_world_release(world);
    }
}

Test(buffers, read_their_arrays_anew_and_serve_every_world_of_the_device)
{
    TestScene near = scene_of((TestObstacle){{.kind = LW_PLANE}}), far = scene_of(mesh_obstacle(cube_mesh(1)));
    for (Devices on = {0}; next_back_end(&on);) {
        float sphere[] = {0, 0, 2, 0};
        LwWorld *first = scene_world(on.device, &near), *second = scene_world(on.device, &far);
        LwCollisionBuffer *buffer = lw_buffer_create(first, LW_DEF(LwBufferDef, .spheres = sphere, .batch = 1), NULL);
        OK(lw_query_distance(first, buffer, NULL, &last_error));
        NEAR(lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value[0], 2, ACCURACY);
        lw_world_release(first);
        sphere[2] = 5;
        OK(lw_query_distance(second, buffer, NULL, &last_error));
        NEAR(lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value[0], 4, ACCURACY);
        lw_buffer_release(buffer);
        lw_world_release(second);
    }
}

/* Leaving arrays out selects other kernels. */
Test(buffers, give_the_same_values_whatever_is_omitted_and_in_either_memory)
{
    TestScene scene = random_scene(2, 16, LW_CLOUD, 0.5, 0.4);
    SphereQuery query = query_swept(random_walks(4, 3, 7, 0.6, 0.1), 4, 3, 7);
    query.input.batch_env_idx = random_indices(4, 2);
    query.query.size = sizeof query.query;
    query.per_checker = true;
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = scene_world(on.device, &scene);
        for (int round = 0; round < 2 * 2 * 4; round++) {
            QueryMode mode = round & 4 ? QUERY_COST : QUERY_DISTANCE;
            query.input.flags = round & 8 ? LW_BUFFER_SWEPT : 0;
            LwBufferDef input = resident_input(on.device, &query);
            input.out_buffer = LW_DEF(LwOutput, .omit = (uint64_t)round % 4);
            input.out_buffer_mesh = round % 3 ? NULL : LW_DEF(LwOutput, .omit = 3 - (uint64_t)round % 4);
            LwCollisionBuffer *buffer = lw_buffer_create(world, &input, &last_error);
            OK(run_query(world, buffer, mode, &query.query));
            QueryResults expected = query_results(world, &query, mode);
            for (int view = 0; view <= (input.out_buffer_mesh ? 2 : 0); view += 2) {
                const LwOutput *out = lw_buffer_output(buffer, view ? LW_CHECKER_MESH : LW_CHECKER_COMBINED);
                cr_assert(!out->gradient == !!(out->omit & LW_OMIT_GRADIENT) &&
                          !out->obstacle == !!(out->omit & LW_OMIT_OBSTACLE));
                float read[3 * 84];
                device_transfer(on.device, read, out->value, sizeof(float[84]));
                check_values(read, expected.view[view].value, 84);
                if (out->gradient) {
                    device_transfer(on.device, read, out->gradient, sizeof read);
                    check_values(read, expected.view[view].gradient, 3 * 84);
                }
            }
            lw_buffer_release(buffer);
        }
        lw_world_release(world);
    }
}

Test(buffers, a_bind_or_query_that_is_refused_leaves_them_usable)
{
    TestScene scene = scene_of((TestObstacle){{.kind = LW_PLANE}});
    const float sphere[] = {0, 0, 2, 0}, dt = 1;
    const uint32_t mask = 1;
    const uint8_t on_switch = 1;
    const struct {
        LwBufferDef def;
        const char *words;
    } binds[] = {{{.batch = 1}, "spheres is NULL"},
                 {{.spheres = sphere, .batch = -1}, "negative"},
                 {{.spheres = sphere, .batch = INT64_MAX, .horizon = 2}, "too large"},
                 {{.spheres = sphere, .batch = 1, .dt = &dt}, "LW_BUFFER_SWEPT"},
                 {{.spheres = sphere, .batch = 1, .sphere_mask = &mask, .mask_count = 2}, "mask_count"},
                 {{.spheres = sphere, .batch = 1, .enable_obs_env = &on_switch}, "enable_env_count"},
                 {{.spheres = sphere, .batch = 1, .flags = 1u << 20}, "flags"},
                 {{.spheres = sphere, .batch = 1, .memory = 2}, "memory"}};
    for (Devices on = {0}; next_back_end(&on);) {
        LwError *error = &last_error;
        LwWorld *world = scene_world(on.device, &scene), *uncommitted = lw_world_create(on.device, NULL, error);
        LwCollisionBuffer *buffer = lw_buffer_create(world, LW_DEF(LwBufferDef, .spheres = sphere, .batch = 1), error);
        for (int i = 0; i < LENGTH(binds); i++) {
            LwBufferDef def = binds[i].def;
            def.size = sizeof def;
            REFUSED(lw_buffer_bind(buffer, &def, error), LW_ERROR_ARGUMENT, binds[i].words);
        }
        REFUSED(lw_query_cost(world, buffer, LW_DEF(LwQueryDef, .activation = NAN), error), LW_ERROR_ARGUMENT,
                "activation");
        REFUSED(lw_query_cost(world, buffer, LW_DEF(LwQueryDef, .weight = -1), error), LW_ERROR_ARGUMENT, "weight");
        REFUSED(lw_query_distance(world, buffer, LW_DEF(LwQueryDef, .max_distance = NAN), error), LW_ERROR_ARGUMENT,
                "max_distance");
        REFUSED(lw_query_collide(uncommitted, buffer, NULL, error), LW_ERROR_ARGUMENT, "lw_world_commit");
        OK(lw_query_distance(world, buffer, NULL, error));
        NEAR(lw_buffer_output(buffer, LW_CHECKER_COMBINED)->value[0], 2, ACCURACY);
        lw_buffer_release(buffer);
        lw_world_release(world);
        lw_world_release(uncommitted);
    }
}
