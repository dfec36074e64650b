/* Distances, costs and collisions of configurations. */
#include "figure.h"

Test(robots, match_brute_force_with_every_checker)
{
    Trial trial = trial_of(random_figure(6, 2), random_room(1, 8, LW_CLOUD, 0.7, 0.4), 37, 1);
    check_trial(&trial);
}

Test(robots, match_brute_force_with_each_checker_alone)
{
    for (LwKind kind = LW_MESH; kind <= LW_CLOUD; kind++) {
        Trial trial = trial_of(random_figure(4, 3), room_of(random_thing(kind, 0.3, 0.6)), 6, 3);
        check_trial(&trial);
    }
}

Test(robots, match_brute_force_among_many_obstacles_and_in_none)
{
    Trial trial = trial_of(random_figure(7, 3), random_room(1, 150, LW_CYLINDER, 1.2, 0.12), 33, 1);
    check_trial(&trial);
    trial.room = (Room){0};
    check_trial(&trial);
}

Test(robots, batches_around_lanes_and_warps_are_right)
{
    const Figure *figure = random_figure(3, 2);
    Room room = random_room(1, 5, LW_PLANE, 0.5, 0.4);
    const int batches[] = {0, 1, 3, 4, 5, 8, 9, 15, 17, 32, 65, 513};
    for (int i = 0; i < LENGTH(batches); i++) {
        Trial trial = trial_of(figure, room, batches[i], 1);
        check_trial(&trial);
    }
}

Test(robots, max_distance_and_an_activation_of_zero_are_obeyed)
{
    Trial trial = trial_of(random_figure(6, 3), random_room(1, 5, LW_PLANE, 0.8, 0.4), 60, 1);
    trial.query.max_distance = 0.05f;
    trial.query.activation = trial.query.self_activation = 0;
    check_trial(&trial);
}

Test(robots, environments_switches_and_masks_pick_the_obstacles)
{
    Trial trial = trial_of(random_figure(5, 4), random_room(3, 9, LW_PLANE, 0.5, 0.4), 15, 3);
    for (int i = 0; i < trial.room.count; i++)
        trial.room.things[i].def.groups = (uint32_t)random_below(4);
    trial.input.sphere_mask = (const uint32_t *)random_indices(trial.figure->sphere_count, 4);
    trial.input.enable_obs_env = (const uint8_t[]){0, 1, 0, 1, 1, 0, 0, 0};
    trial.input.enable_env_count = 2;
    trial.input.enable_slot_count = 4;
    check_trial(&trial);
}

Test(robots, bases_and_attachments_differ_between_environments)
{
    Trial trial = trial_of(random_figure(6, 2), random_room(4, 5, LW_PLANE, 0.6, 0.4), 50, 1);
    trial_furnish(&trial);
    check_trial(&trial);
    for (int i = 0; i < trial.room.count; i++)
        trial.room.things[i].def.groups = (uint32_t)random_below(4);
    trial.input.sphere_mask = (const uint32_t *)random_indices(trial.figure->sphere_count + 3, 4);
    check_trial(&trial);
}

Test(robots, locked_and_reordered_joints_keep_their_gradients)
{
    Figure *figure = random_figure(6, 2);
    const int columns[] = {3, -1, 0, -1, 2, 1};
    for (Part *part = figure->parts; part < figure->parts + figure->part_count; part++) {
        part->column = part->column < 0 ? -1 : columns[part->column];
        part->locked_at = 0.1f;
    }
    figure->joint_count = 4;
    Trial trial = trial_of(figure, random_room(1, 5, LW_PLANE, 0.6, 0.4), 30, 1);
    check_trial(&trial);
}

Test(robots, one_without_joints_is_its_spheres)
{
    Trial trial = trial_of(random_figure(0, 5), random_room(3, 5, LW_PLANE, 0.2, 0.3), 5, 1);
    check_trial(&trial);
}

Test(robots, swept_gradients_match_finite_differences_with_and_without_speed)
{
    Room room = random_room(3, 4, LW_CYLINDER, 0.5, 0.4);
    room_add(&room, random_thing(LW_CLOUD, 0.3, 0.5));
    Trial trial = trial_of(random_figure(4, 2), room, 6, 3);
    trial.input.flags = LW_ROBOT_SWEPT;
    check_trial(&trial);
    trial_furnish(&trial);
    trial.input.dt = (const float[]){0.1f, 0.2f, 0.3f, 0.4f, 0.5f, 0.6f};
    check_trial(&trial);
}

Test(robots, sweeps_meet_meshes_and_fields)
{
    for (LwKind kind = LW_MESH; kind <= LW_VOXELS; kind++) {
        Trial trial = trial_of(random_figure(3, 1), room_of(random_thing(kind, 0.3, 0.6)), 6, 2);
        trial.input.flags = LW_ROBOT_SWEPT;
        check_trial(&trial);
    }
}

Test(robots, a_tree_of_60_joints_and_1000_spheres_matches_brute_force)
{
    Trial trial = trial_of(random_figure(60, 16), random_room(1, 3, LW_CYLINDER, 0.6, 0.4), 1, 1);
    cr_assert(trial.figure->sphere_count >= 1000);
    check_trial(&trial);
}

static void check_only_odd_rows_are_bad(const Trial *trial)
{
    const float worst[] = {-INFINITY, INFINITY, 1};
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, trial, LW_WANT_PARTS | LW_WANT_GRADIENT | LW_WANT_CONTACTS);
        for (Question question = 0; question < QUESTIONS; question++) {
            run_question(&run, trial, question);
            for (int row = 1; row < trial->input.batch; row += 2) {
                NEAR(run.out->value[row], worst[question], 0);
                NEAR(run.out->world_contact[2 * row + 1], LW_BAD_INPUT, 0);
                NEAR(run.out->gradient[row * trial->figure->joint_count], 0, 0);
                NEAR(run.out->value[row - 1], question == ASK_DISTANCE ? 9.5 : 0, ACCURACY);
            }
        }
        run_end(run);
    }
}

Test(robots, bad_numbers_and_indices_are_never_free_and_spare_their_neighbours)
{
    Figure *figure = ARRAY(Figure, 1);
    figure_add(figure, -1, (LwLinkDef){0});
    figure_add(
        figure, 0,
        (LwLinkDef){
            .type = LW_JOINT_CONTINUOUS, .axis = {0, 0, 1}, .sphere_count = 1, .spheres = (float[]){1, 0, 0, 0.5f}});
    figure_add(figure, 0, (LwLinkDef){.type = LW_JOINT_CONTINUOUS, .axis = {0, 0, 1}}); /* it moves no sphere */
    Room room = {0};
    for (int env = 0; env < 2; env++)
        room_add(&room, (Thing){{.kind = LW_PLANE, .pose = {0, 0, -10}}, env});
    const Trial good = trial_of(figure, room, 6, 1);
    Trial trial = good;
    trial.input.configs = (float[]){0, 0, NAN, 0, 1, 1, 0, NAN, 2, 2, -INFINITY, 0};
    check_only_odd_rows_are_bad(&trial);

    trial = good;
    trial.input.batch_env_idx = (int32_t[]){0, -1, 1, 2, 0, INT32_MAX};
    check_only_odd_rows_are_bad(&trial);

    trial.input.batch_env_idx = (int32_t[]){0, 1, 0, 1, 0, 1};
    trial.input.base_poses = (float[]){0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, NAN, 0, 0};
    trial.input.base_count = 2;
    check_only_odd_rows_are_bad(&trial);

    trial.input.base_count = 1;
    float held[] = {0, 0, 0, -1, 0, 0, 0, 0.1f};
    int32_t links[] = {0, 3};
    trial.input.attachments = LW_DEF(LwAttachments, .spheres = held, .links = links, .env_count = 2, .count = 1);
    check_only_odd_rows_are_bad(&trial);
    links[1] = 1;
    held[5] = NAN;
    check_only_odd_rows_are_bad(&trial);
}

Test(robots, attaching_and_detaching_is_writing_the_arrays)
{
    float held[] = {0, 0, -4, -1};
    Trial trial = trial_of(random_figure(2, 1), room_of((Thing){{.kind = LW_PLANE, .pose = {0, 0, -4}}}), 1, 1);
    trial.input.attachments =
        LW_DEF(LwAttachments, .spheres = held, .links = (int32_t[]){0}, .env_count = 1, .count = 1);
    for (Devices on = {0}; next_back_end(&on);) {
        Run run = run_start(on.device, &trial, LW_WANT_PARTS);
        for (int i = 0; i < 4; i++) {
            held[3] = i % 2 ? 0.1f : -1;
            run_question(&run, &trial, ASK_COLLIDE);
            NEAR(run.out->value_world[0], i % 2, 0);
        }
        run_end(run);
    }
}
