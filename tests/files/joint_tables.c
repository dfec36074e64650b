/* Tables of joint positions, whose units depend on the joint's type. */
#include "scratch.h"

#include <stdlib.h>

SUITE(joint_tables);

/* A ball of radius 0.1 that is swung about y and slid along its own z, from a pivot 2 m above the floor. */
static int query_arm(const char *table)
{
    put("floor.yml", "plane: {a: {}}");
    put("arm.urdf", "<robot name='r'><link name='a'/><link name='b'/>"
                    "<link name='c'><collision><geometry><sphere radius='0.1'/></geometry></collision></link>"
                    "<joint name='swing' type='continuous'><parent link='a'/><child link='b'/><origin xyz='0 0 2'/>"
                    "<axis xyz='0 1 0'/></joint>"
                    "<joint name='slide' type='prismatic'><parent link='b'/><child link='c'/><axis xyz='0 0 1'/>"
                    "<limit lower='0' upper='1'/></joint></robot>");
    put("q.csv", "%s", table);
    return shell("$LEEWAY robot arm.urdf floor.yml q.csv --device cpu --format csv");
}

Test(joint_tables, each_joint_takes_a_unit_of_its_kind)
{
    cr_assert_eq(query_arm("slide (mm),swing (deg)\n500,60\n"), 0, "%s", contents("err"));
    EXPECT_NEAR(strtod(strchr(strchr(contents("out"), '\n'), ',') + 1, NULL), 2 + 0.5 * cos(M_PI / 3) - 0.1);
}

Test(joint_tables, a_unit_of_the_wrong_kind_is_refused)
{
    const char *const cases[][2] = {
        {"swing,slide_deg\n0,0\n", "the unit is deg, but slide is a length"},
        {"swing (mm),slide\n0,0\n", "the unit is mm, but swing is an angle"},
        {"swing,slide\ndeg,deg\n0,0\n", "line 2, column 2"},
        {"# angles in degrees\n60,0.5\n", "line 1 speaks of degree"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect_eq(query_arm(cases[i][0]), 2, "%s", cases[i][0]);
        EXPECT_SAYS(contents("err"), cases[i][1]);
    }
}
