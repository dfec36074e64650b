/* --only: the command works out and writes just the results that are named. */
#include "scratch.h"

/* A ball of radius 0.5 slides up from a floor. At q its clearance is q - 0.5. */
static void enter_with_a_floor_and_a_lift(void)
{
    scratch_enter();
    put("floor.yml", "plane: {floor: {}}");
    put("s.csv", "0,0,3,1\n");
    put("lift.urdf", "<robot name='lift'><link name='base'/>"
                     "<link name='ball'><collision><geometry><sphere radius='0.5'/></geometry></collision></link>"
                     "<joint name='up' type='prismatic'><parent link='base'/><child link='ball'/>"
                     "<axis xyz='0 0 1'/><limit lower='0' upper='4'/></joint></robot>");
    put("q.csv", "2\n0.25\n");
    put("goal.csv", "0,0,3,1,0,0,0\n");
}

TestSuite(only, .init = enter_with_a_floor_and_a_lift, .fini = scratch_leave);

#define QUERY "$LEEWAY query --device cpu floor.yml s.csv "
#define ROBOT "$LEEWAY robot --device cpu lift.urdf floor.yml q.csv "

static void expect_table(const char *command, const char *table)
{
    cr_assert_eq(shell("%s --format csv", command), 0, "%s", contents("err"));
    cr_expect_str_eq(contents("out"), table);
}

Test(only, writes_one_file_for_each_name)
{
    cr_assert_eq(shell(QUERY "--only value,gradient --out results"), 0);
    cr_expect_eq(count_files("results/*"), 2);
    cr_expect_eq(count_files("results/value.npy") + count_files("results/gradient.npy"), 2);
    EXPECT_SAYS(contents("out"), "least clearance: 2 m, sphere [0]\n"); /* the obstacle was not worked out */
}

Test(only, gives_any_result_of_spheres_alone)
{
    expect_table(QUERY "--only gradient", "index_0,gradient_0,gradient_1,gradient_2\n0,0,0,1\n");
    expect_table(QUERY "--only value_prim", "index_0,value_prim\n0,2\n");
    expect_table(QUERY "--only 'obstacle, value' --only value",
                 "index_0,value,obstacle,obstacle_name\n0,2,0,\"floor\"\n");
}

Test(only, gives_any_result_of_a_robot_alone)
{
    expect_table(ROBOT "--only value_world", "index_0,value_world\n0,1.5\n1,-0.25\n");
    expect_table(ROBOT "--only gradient", "index_0,gradient_0\n0,1\n1,1\n");
    expect_table(ROBOT "--only world_contact", "index_0,world_contact_0,world_contact_1\n0,1,0\n1,1,0\n");
    expect_table(ROBOT "--edges --only value", "value\n1\n");
}

Test(only, reports_no_collisions_when_none_were_looked_for)
{
    expect_table(ROBOT "--only spheres",
                 "index_0,spheres_0,spheres_1,spheres_2,spheres_3\n0,0,0,2,0.5\n1,0,0,0.25,0.5\n");
    cr_expect_null(strstr(contents("err"), "colliding"));
    expect_table(ROBOT "--goals goal.csv --link ball --only goal_cost", "index_0,goal_cost\n0,1\n1,7.5625\n");
    cr_expect_null(strstr(contents("err"), "colliding"));
}

Test(only, refuses_other_names_and_lists_the_valid_ones)
{
    const char *const cases[][2] = {
        {QUERY "--only value,gradeint",
         "\"gradeint\" is not the name of a result; this run can give value, gradient, "},
        {QUERY "--only value,", "\"\" is not the name of a result"},
        {QUERY "--mode collide --only gradient", "needs --mode distance or cost; this run can give value, value_prim"},
        {QUERY "--mode cost --only obstacle", "\"obstacle\" needs --mode distance"},
        {QUERY "--only gradient_next", "needs --swept"},
        {ROBOT "--only fraction", "needs --edges"},
        {ROBOT "--only goal_cost", "needs --goals"},
        {ROBOT "--edges --only value_self", "does not go with --edges"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect_eq(shell("%s --out results", cases[i][0]), 2, "%s", cases[i][0]);
        EXPECT_SAYS(contents("err"), cases[i][1]);
        cr_expect_eq(count_files("results"), 0);
    }
}
