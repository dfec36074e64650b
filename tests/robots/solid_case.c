#include "solid_case.h"

#include <stdio.h>

SolidCase *random_solid_case(const LwKind *kinds, int kind_count, int spheres_per_link, TestScene scene, int batch)
{
    SolidCase *solid_case = ARRAY(SolidCase, 1);
    const TestRobot *test_robot = random_test_robot(6, spheres_per_link);
    solid_case->base = robot_case_of(test_robot, scene, batch, 1);
    solid_case->base.query.margin = 0.08;
    for (int link = 0; link < test_robot->link_count; link++)
        solid_case->solids[solid_case->solid_count++] =
            (TestSolid){random_obstacle(kinds[link % kind_count], 0.02, 0.1), link};
    return solid_case;
}

TestScene scene_of_kinds(const LwKind *kinds, int count, int env_count)
{
    TestScene scene = {.env_count = env_count};
    for (int i = 0; i < count * env_count; i++) {
        TestObstacle obstacle = random_obstacle(kinds[i % count], 0.45, 0.3);
        char *name = ARRAY(char, 24);
        snprintf(name, 24, "thing%d", i % count);
        obstacle.def.name = name;
        obstacle.env = i / count;
        /* The root would else decide every answer. */
        Point centre = point_at(obstacle.def.pose);
        obstacle.def.pose[2] += norm(centre) < 0.35 ? 0.6f : 0.0f;
        if (obstacle.def.kind == LW_PLANE)
            memcpy(obstacle.def.pose, (float[]){0, 0, -0.3f, 1, 0.03f, -0.02f, 0.4f}, sizeof obstacle.def.pose);
        add_to_scene(&scene, obstacle);
    }
    return scene;
}

static void add_solids(const SolidCase *solid_case, LwModel *model)
{
    for (const TestSolid *solid = solid_case->solids; solid < solid_case->solids + solid_case->solid_count; solid++) {
        LwObstacleDef def = solid->shape.def;
        def.size = sizeof def;
        def.mesh = obstacle_mesh(&solid->shape);
        OK(lw_model_add_shape(model, solid_case->base.test_robot->parts[solid->link].def.name, &def, &last_error));
        lw_mesh_release(def.mesh);
    }
}

LwRobot *solid_case_robot(LwDevice *device, const SolidCase *solid_case)
{
    LwModel *model = test_robot_model(solid_case->base.test_robot);
    if (!solid_case->spheres_for_world) {
        add_solids(solid_case, model);
        return robot_from(device, model);
    }
    TestRobot *bare = test_copy(solid_case->base.test_robot, sizeof *bare);
    for (TestLink *part = bare->parts; part < bare->parts + bare->link_count; part++)
        part->def.spheres = NULL, part->def.sphere_count = 0;
    LwModel *real = test_robot_model(bare);
    add_solids(solid_case, real);
    OK(lw_model_set_self_shapes(model, real, &last_error));
    lw_model_release(real);
    return robot_from(device, model);
}

LwWorld *solid_case_world(LwDevice *device, const SolidCase *solid_case)
{
    LwWorld *world = scene_world(device, &solid_case->base.scene);
    for (int i = 0; i < solid_case->rule_count; i++) {
        LwRuleDef rule = solid_case->rules[i];
        rule.size = sizeof rule;
        OK(lw_world_set_rule(world, &rule, &last_error));
    }
    OK(lw_world_commit(world, &last_error));
    return world;
}
