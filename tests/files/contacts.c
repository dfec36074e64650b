/* --contacts, and the names in the command's summary. */
#include "scratch.h"

/* A ball of radius 0.5 slides up between a floor and a lamp. At q their clearances are q - 0.5 and 2 - q. */
static void enter_with_a_lift(void)
{
    scratch_enter();
    put("room.yml", "plane: {floor: {}}\nsphere: {lamp: {radius: 0.5, pose: [0, 0, 3, 1, 0, 0, 0]}}");
    put("lift.urdf", "<robot name='lift'><link name='base'/>"
                     "<link name='ball'><collision><geometry><sphere radius='0.5'/></geometry></collision></link>"
                     "<joint name='up' type='prismatic'><parent link='base'/><child link='ball'/>"
                     "<axis xyz='0 0 1'/><limit lower='0' upper='4'/></joint></robot>");
    put("q.csv", "1\n1.75\n");
    put("s.csv", "0,0,1,0.5\n0,0,1.75,0.5\n");
}

TestSuite(contacts, .init = enter_with_a_lift, .fini = scratch_leave);

#define QUERY "$LEEWAY query --device cpu room.yml s.csv "
#define ROBOT "$LEEWAY robot --device cpu lift.urdf room.yml q.csv "

Test(contacts, the_summary_names_the_nearest_and_tells_of_overflows)
{
    cr_assert_eq(shell(ROBOT "--contacts 2 --margin 1.5 --out results"), 0, "%s", contents("err"));
    EXPECT_SAYS(contents("out"), "contacts listed within 1.5 m: 4\nnearest contacts, of configuration [1]:\n"
                                 "  0.25 m, link \"ball\" and \"lamp\"\n  1.25 m, link \"ball\" and \"floor\"\n");
    cr_expect_eq(count_files("results/contact_*.npy"), 8);
    cr_assert_eq(shell(QUERY "--contacts 1 --margin 1.125"), 0);
    EXPECT_SAYS(contents("out"), "spheres with more than the 1 that a list holds: 1; the highest count is 2\n"
                                 "nearest contacts, of sphere [1]:\n  0.25 m, \"lamp\"\n");
}

Test(contacts, a_table_has_each_rows_numbers_and_names)
{
    cr_assert_eq(shell(ROBOT "--contacts 2 --margin 1.125 --format csv --only contact_jacobian,contact_obstacle"), 0);
    EXPECT_SAYS(contents("out"), "\n0,0,1,\"floor\",\"lamp\",1,-1\n1,1,-1,\"lamp\",\"\",-1,0\n");
}

Test(contacts, a_held_object_goes_by_its_own_name)
{
    put("room.yml", "plane: {floor: {}}\nsphere: {can: {radius: 0.125, pose: [0, 0, -0.75, 1, 0, 0, 0], link: ball}}");
    cr_assert_eq(shell(ROBOT "--contacts 1 --margin 0.25"), 0, "%s", contents("err"));
    EXPECT_SAYS(contents("out"), "  0.125 m, held \"can\" and \"floor\"\n");
    EXPECT_SAYS(contents("out"), "least clearance: 0.125 m, configuration [0], held \"can\" and \"floor\"\n");
    cr_assert_eq(shell(ROBOT "--contacts 1 --margin 0.25 --format csv --only contact_links"), 0);
    EXPECT_SAYS(contents("out"), "\n0,3,-1,\"can\",\"\"\n");
}

Test(contacts, options_that_do_not_fit_are_refused)
{
    static const char *const cases[][2] = {{"--contacts 4", "go together"},
                                           {"--margin 0.1", "go together"},
                                           {"--contacts 5000 --margin 0.1", "at most 4096"},
                                           {"--contacts 4 --margin 0.1 --edges", "does not go with --edges"},
                                           {"--per-link-pair", "is for --contacts"},
                                           {"--only contact_count", "needs --contacts"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect_eq(shell(ROBOT "%s", cases[i][0]), 2);
        EXPECT_SAYS(contents("err"), cases[i][1]);
    }
}
