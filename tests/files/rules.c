/* Rules, padding and held objects in leeway's own scenes. */
#include "robot_scratch.h"

ROBOT_SUITE(scene_rules);

static const float a_metre_apart[] = {1, 1, 1};

/* With the balls a metre apart, "cup" is at 3.5. The obstacle "c" has the name of a link. */
#define OBSTACLES                                                              \
    "sphere:\n"                                                                \
    "  wall: {radius: 0.1, position: [5, 0, 0], padding: 0.25}\n"              \
    "  cup: {radius: 0.1, position: [0.5, 0, 0], link: d, touch_links: [c]}\n" \
    "  c: {radius: 0.1, position: [2, 0, 0]}\n"
#define SCENE                                                                    \
    OBSTACLES "rules:\n"                                                         \
              "- {a: c, b: c, a_kind: link, b_kind: obstacle, verdict: allow}\n" \
              "- {a: c, a_kind: obstacle, verdict: allow}\n"                     \
              "- {a: cup, b: wall, margin: 0.125}\n"                             \
              "- {a: cup, padding: 0.0625}\n"                                    \
              "- {a: a, b: b, verdict: forbid, margin: 0.5}\n"

static LwStatus read_into(LwWorld *world, LwModel *model, const char *text)
{
    LwStatus status = lw_world_read(world, LW_DEF(LwSceneDef, .text = text, .model = model), &last_error);
    return status == LW_OK ? lw_world_commit(world, &last_error) : status;
}

Test(scene_rules, are_read_with_or_without_the_robot_and_saved)
{
    LwModel *model = model_from(FOUR_BALLS, NULL);
    LwWorld *worlds[] = {read_inline(SCENE), read_inline("{}"), NULL};
    cr_assert_eq(read_into(worlds[1], model, SCENE), LW_OK, "%s", last_error.message);
    cr_assert_eq(lw_world_save(worlds[0], "saved.json", &last_error), LW_OK);
    worlds[2] = read_scene("saved.json");
    for (int i = 0; i < 3; i++) {
        Clearances found = clearances_of(model, worlds[i], a_metre_apart, NULL);
        EXPECT_NEAR(found.world, 1.5 - 0.2 - 0.25 - 0.125 - 0.0625);
        EXPECT_NEAR(found.self, 0.8 - 0.5);
        EXPECT_DISTANCE(worlds[i], 4, 0, 0, 0.9 - 0.25);
        EXPECT_DISTANCE(worlds[i], 0.5f, 0, 0, 1.4); /* a plain sphere does not see the cup */
    }
}

Test(scene_rules, one_for_every_environment_outlasts_a_read_and_one_that_ended_is_not_saved)
{
    LwModel *model = model_from(FOUR_BALLS, NULL);
    LwWorld *world = read_inline("{}");
    cr_assert_eq(lw_world_set_rule(world, LW_DEF(LwRuleDef, .a = "d", .padding = 0.5f), &last_error), LW_OK);
    cr_assert_eq(read_into(world, NULL, "sphere: {x: {radius: 0.1, position: [5, 0, 0]}}"), LW_OK);
    EXPECT_NEAR(clearances_of(model, world, a_metre_apart, NULL).world, 1.3);
    cr_assert_eq(lw_world_set_rule(world, LW_DEF(LwRuleDef, .a = "x", .b = "a", .margin = 1), &last_error), LW_OK);
    cr_assert_eq(lw_obstacle_remove(world, 0, 0, &last_error), LW_OK);
    cr_assert_eq(lw_world_save(world, "saved.json", &last_error), LW_OK);
    cr_expect(strstr(contents("saved.json"), "padding") && !strstr(contents("saved.json"), "margin"));
    read_scene("saved.json");
}

Test(scene_rules, mistakes_are_refused_with_their_place)
{
    const char *const cases[][2] = {
        {"rules: [{a: a, b: wal, verdict: allow}]", "rules[0]: there is no link, obstacle or held object \"wal\"; did"},
        {"rules: [{a: a, padding: 1}, {a: a, b: c, verdict: allow}]", "rules[1]: \"c\" is both a link and an obstacle"},
        {"rules: [{a: a, b: wall, verdict: alow}]", "did you mean \"allow\""},
        {"rules: [{a: a, b: , verdict: allow}]", "b must be text"},
        {"rules: [{a: a, b: wall, padding: 1}]", "padding for one name"},
        {"rules: [{a: a, b: wall}]", "says nothing"},
        {"rules: [{a: a, b: wall, margin: -1}]", "not negative"},
        {"rules: {a: a, padding: 1}", "must be a list"},
        {"rules: []\nrules: [{a: a, padding: 1}]", "repeated"},
        {"rule: []", "did you mean \"rules\""},
        {"cuboid: {x: {dims: [1, 1, 1], link: dd}}", "cuboid \"x\": there is no link \"dd\""},
        {"cuboid: {x: {dims: [1, 1, 1], link: d, touch_links: a}}", "list of names"},
        {"cuboid: {x: {dims: [1, 1, 1], touch_links: [a]}}", "no link that holds it"},
        {"plane: {x: {link: d}}", "cannot be held"}};
    LwModel *model = model_from(FOUR_BALLS, NULL);
    LwWorld *world = read_inline("{}");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[512];
        snprintf(text, sizeof text, OBSTACLES "%s", cases[i][0]);
        cr_expect_eq(read_into(world, model, text), LW_ERROR_INPUT, "%s", cases[i][0]);
        EXPECT_SAYS(last_error.message, cases[i][1]);
    }
}

Test(scene_rules, the_command_obeys_them_and_names_a_held_object)
{
    model_from(FOUR_BALLS, NULL);
    put("scene.yml", SCENE);
    put("q.csv", "1,1,2\n");
    cr_assert_eq(shell("$LEEWAY robot robot.urdf scene.yml q.csv"), 0);
    EXPECT_SAYS(contents("out"), "\"cup\"");
    EXPECT_SAYS(contents("out"), "\"wall\"");
    EXPECT_SAYS(contents("out"), "-0.137");
}
