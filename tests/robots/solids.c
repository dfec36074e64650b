/* Robots whose links are solids, and the objects that they hold. */
#include "solid_case.h"

static const LwKind flat_kinds[] = {LW_CUBOID, LW_MESH, LW_CAPSULE, LW_CONVEX_HULL};

static SolidCase *case_among(const LwKind *obstacles, int count, int env_count, int spheres_per_link, int batch)
{
    return random_solid_case(flat_kinds, LENGTH(flat_kinds), spheres_per_link,
                             scene_of_kinds(obstacles, count, env_count), batch);
}

/* Adds an object of each kind to each environment, on the last links. Each may touch the links before its own. */
static void hold_objects(SolidCase *solid_case, const LwKind *kinds, int count)
{
    static const char *const names[] = {"held0", "held1", "held2"};
    const TestRobot *test_robot = solid_case->base.test_robot;
    const char **links = ARRAY(const char *, test_robot->link_count);
    for (int link = 0; link < test_robot->link_count; link++)
        links[link] = test_robot->parts[link].def.name;
    for (int32_t env = 0; env < solid_case->base.scene.env_count; env++) {
        for (int i = 0; i < count; i++) {
            TestObstacle object = random_obstacle(kinds[(env + i) % count], 0.12, 0.1);
            int link = test_robot->link_count - 1 - i;
            object.env = env;
            object.def.name = names[i];
            object.def.link = links[link];
            object.def.touch_links = links + link - 2;
            object.def.touch_link_count = 2;
            add_to_scene(&solid_case->base.scene, object);
        }
    }
}

/* As add_bases_and_attachments, but with spheres small enough to leave the robot some free configurations. */
static void add_bases_and_small_spheres(RobotCase *base)
{
    add_bases_and_attachments(base);
    const LwAttachments *held = base->input.attachments;
    for (int i = 0; i < held->env_count * held->count; i++)
        ((float *)held->spheres)[4 * i + 3] *= 0.2f;
}

Test(solids, links_of_flat_kinds_meet_every_kind_of_obstacle)
{
    const LwKind kinds[] = {LW_CUBOID, LW_SPHERE, LW_CAPSULE,   LW_CYLINDER,   LW_PLANE,
                            LW_MESH,   LW_CLOUD,  LW_ELLIPSOID, LW_CONVEX_HULL};
    SolidCase *solid_case = case_among(kinds, LENGTH(kinds), 2, 0, 18);
    check_solid_case(solid_case);
}

Test(solids, round_links_and_spheres_meet_each_other_and_the_world)
{
    const LwKind kinds[] = {LW_CUBOID, LW_MESH, LW_CLOUD, LW_PLANE, LW_CAPSULE};
    SolidCase *solid_case = case_among(kinds, LENGTH(kinds), 1, 1, 18);
    for (int i = 0; i < 2; i++) /* on one link, since the brute force cannot measure between them */
        solid_case->solids[solid_case->solid_count++] =
            (TestSolid){random_obstacle(i ? LW_CYLINDER : LW_ELLIPSOID, 0.05, 0.1), 6};
    check_solid_case(solid_case);
}

Test(solids, masks_switches_bases_and_held_spheres_are_obeyed)
{
    const LwKind kinds[] = {LW_CUBOID, LW_CAPSULE, LW_PLANE, LW_CYLINDER, LW_CUBOID};
    SolidCase *solid_case = case_among(kinds, LENGTH(kinds), 3, 0, 18);
    RobotCase *base = &solid_case->base;
    add_bases_and_small_spheres(base);
    for (int i = 0; i < base->scene.count; i++)
        base->scene.obstacles[i].def.groups = (uint32_t)random_below(4);
    base->input.sphere_mask = (const uint32_t *)random_indices(solid_case->solid_count + 3, 4);
    base->input.enable_obs_env = (const uint8_t[]){0, 1, 0, 1, 1, 0, 0, 0};
    base->input.enable_env_count = 2;
    base->input.enable_slot_count = 4;
    check_solid_case(solid_case);
}

Test(solids, spheres_may_face_the_world_while_solids_face_the_robot)
{
    const LwKind kinds[] = {LW_CUBOID, LW_CAPSULE, LW_PLANE};
    SolidCase *solid_case = case_among(kinds, LENGTH(kinds), 1, 2, 17);
    solid_case->spheres_for_world = true;
    hold_objects(solid_case, (LwKind[]){LW_CUBOID}, 1);
    check_solid_case(solid_case);
}

Test(solids, held_objects_meet_the_world_the_robot_and_each_other)
{
    const LwKind kinds[] = {LW_CUBOID, LW_CAPSULE, LW_PLANE, LW_MESH};
    for (int has_solids = 0; has_solids < 2; has_solids++) {
        SolidCase *solid_case = case_among(kinds, LENGTH(kinds), 3, !has_solids, 12);
        solid_case->solid_count *= has_solids;
        hold_objects(solid_case, has_solids ? (LwKind[]){LW_CYLINDER, LW_MESH, LW_SPHERE} : flat_kinds + 1, 3);
        add_bases_and_small_spheres(&solid_case->base);
        solid_case->base.input.enable_obs_env = (const uint8_t[]){1, 1, 1, 1, 0};
        solid_case->base.input.enable_env_count = 1;
        solid_case->base.input.enable_slot_count = 5;
        check_solid_case(solid_case);
    }
}

Test(solids, rules_and_padding_are_obeyed)
{
    const LwKind kinds[] = {LW_CUBOID, LW_CAPSULE, LW_PLANE, LW_CUBOID};
    const LwRuleDef rules[] = {{.a = "link6", .b = "link7", .verdict = LW_RULE_FORBID},
                               {.a = "link1", .b = "link8", .verdict = LW_RULE_ALLOW},
                               {.a = "link8", .b = "link2", .verdict = LW_RULE_ALLOW},
                               {.a = "link1", .b = "link6", .margin = 0.03f},
                               {.a = "link0", .b = "link4", .margin = 0.02f},
                               {.a = "link7", .b = "thing0", .verdict = LW_RULE_ALLOW},
                               {.a = "link6", .b = "thing1", .margin = 0.04f},
                               {.a = "held0", .b = "thing3", .verdict = LW_RULE_ALLOW},
                               {.a = "held0", .b = "held1", .margin = 0.01f},
                               {.a = "held1", .b = "link1", .margin = 0.05f},
                               {.a = "link5", .padding = 0.06f}};
    SolidCase *solid_case = case_among(kinds, LENGTH(kinds), 2, 0, 18);
    hold_objects(solid_case, (LwKind[]){LW_CUBOID, LW_CAPSULE}, 2);
    for (int i = 0; i < solid_case->base.scene.count; i += 3)
        solid_case->base.scene.obstacles[i].def.padding = 0.015f;
    memcpy(solid_case->rules, rules, sizeof rules);
    solid_case->rule_count = LENGTH(rules);
    check_solid_case(solid_case);
}
