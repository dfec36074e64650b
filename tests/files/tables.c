/* Tables and arrays, through the command. */
#include "scratch.h"

#include <stdlib.h>

SUITE(tables);

/* The values that the command prints against the plane z = 0, which are z - radius, with a space after each. */
static int query(const char *table, const char *options, char values[100])
{
    put("floor.yml", "environments: [{plane: {a: {}}}]");
    put("a.csv", "%s", table);
    int status = shell("$LEEWAY query floor.yml a.csv --device cpu --format csv %s", options);
    values[0] = 0;
    for (const char *line = strchr(contents("out"), '\n'); line && line[1]; line = strchr(line + 1, '\n'))
        snprintf(values + strlen(values), 100 - strlen(values), "%.4g ", strtod(strchr(line, ',') + 1, NULL));
    return status;
}

static void expect_values(const char *table, const char *options, const char *wanted, const char *warning)
{
    char values[100];
    int status = query(table, options, values);
    cr_expect_eq(status, 0, "%s: %s", table, contents("err"));
    cr_expect_str_eq(values, wanted, "%s gives %s", table, values);
    if (warning)
        EXPECT_SAYS(contents("err"), warning);
    else
        cr_expect_null(strstr(contents("err"), "warning"), "%s: %s", table, contents("err"));
}

static void expect_table_refused(const char *table, const char *options, const char *cause)
{
    char values[100];
    cr_expect_eq(query(table, options, values), 2, "%s gives %s", table, values);
    EXPECT_SAYS(contents("err"), cause);
}

Test(tables, ordinary_forms_give_the_same_spheres)
{
    const char *const forms[] = {
        "7,8,3,1\n7,8,1.5,0.25\n",
        "7, 8, 3, 1\n7, 8, 1.5, 0.25",
        "7\t8\t3\t1\r7\t8\t1.5\t0.25\r",
        "  7 8  3 1 # one\n# none\n7 8 1,5 0,25\n",
        "\xef\xbb\xbfsep=;\r\nX;Y;Z;Radius\r\n7;8;3;1\r\n7;8;1,5;0,25\r\n;;;\r\n",
        "Run 12 2024\n\nr,note,z,y,x\n1,\"a, \"\"b\"\"\nc\",3,8,7\n0.25,5\" pipe,1.5,8,7\n",
        "\"x\",\"y\",\"z\",\"r\"\n\"7\",\"8\",\"3\",\"1\"\n\"7\",\"8\",\"1,5\",\"0,25\"\n",
        "x,y,z (mm),r_cm\n7,8,3000,100\n7,8,1500,25\n",
        "x,y,z,r\n[mm],[mm],[mm],[mm]\n7,8,3000,1000\n7,8,1500,250\n",
        "# r z x y\n1.0e+00,3.0e+00,7,8\n2.5e-01,1.5e+00,7,8\n",
        ",x,y,z,r\n0,7,8,3,1\n1,7,8,1.5,0.25\n",
        ",0,1,2,3\n0,7,8,3,1\n1,7,8,1.5,0.25\n",
        "| x | y | z | r |\n|---|---|---|---|\n| 7 | 8 | 3 | 1 |\n| 7 | 8 | 1.5 | 0.25 |\n",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        expect_values(forms[i], "", "2 1.25 ", NULL);
    expect_values("x,y,z,r\n", "", "", NULL);
    expect_values("nan,0,1,0\n", "", "-inf ", NULL);
}

Test(tables, a_guess_gets_a_warning)
{
    expect_values("0,1,2,3\n7,8,1.5,0.25\n", "", "1.25 ", "a.csv: line 1 is taken as pandas' header");
    expect_values("500000,8,3,1\n", "", "2 ", "sphere [0] is 500000 m from the origin");
    expect_values("a,b,c,d\n7,8,3,1\n", "", "2 ", "taken in order");
    expect_values("7,8,3,1\n,,,\n7,8,4,1\n", "", "2 3 ", "line 2 has only empty cells");
}

Test(tables, a_damaged_row_is_never_skipped)
{
    const char *const cases[][2] = {
        {"7,8,3,1\n#DIV/0!,8,3,1\n", "line 2, column 1"},
        {"#N/A,8,3,1\n7,8,3,1\n", "line 1, column 1"},
        {"x,y,z,r\nn/a,n/a,n/a,1\n7,8,3,1\n", "line 2, column 1"},
        {"7m,8m,3m,1m\n7,8,3,1\n", "line 1 is neither"},
        {"7,8,3,1\n7,,3,1\n", "line 2, column 2: the cell is empty"},
        {"7,8,3,1\n7,8,3,0,5\n", "line 2 has 5 cells"},
        {"7;8;1.000;0,5\n", "mixes decimal commas and points"},
        {"x,y,z,diameter\n7,8,3,1\n", "no column r"},
        {"x,y,z,r (furlong)\n7,8,3,1\n", "unknown unit"},
        {"x,y,z,r,radius\n7,8,3,1,2\n", "more than one column"},
        {"7,8,3\n", "has shape [1, 3]"},
        {"PK\3\4", "spreadsheet"},
        {"", "is empty"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_table_refused(cases[i][0], "", cases[i][1]);
}

Test(tables, a_header_or_units_in_comments_are_applied)
{
    const char *const forms[] = {
        "# r_mm z_mm x_mm y_mm\n# taken on Monday\n1000 3000 7 8\n250 1500 7 8\n",
        "# taken on Monday\n# r z x y\n# by the left arm\n\n1 3 7 8\n0.25 1.5 7 8\n",
        "# columns: r, z, x, y\n1 3 7 8\n0.25 1.5 7 8\n",
        "# columns r z x y\n1,3,7,8\n0.25,1.5,7,8\n",
        "# fields=r,z,x,y\n1,3,7,8\n0.25,1.5,7,8\n",
        "# ['r', 'z', 'x', 'y']\n1,3,7,8\n0.25,1.5,7,8\n",
        "# spheres (r, z, x, y)\n1,3,7,8\n0.25,1.5,7,8\n",
        "# columns: t r z x y\n9 1 3 7 8\n9 0.25 1.5 7 8\n",
        "# x (mm) y (mm) z (mm) r (cm)\n7 8 3000 100\n7 8 1500 25\n",
        "# x y z r\n# mm mm mm cm\n7 8 3000 100\n7 8 1500 25\n",
        "# units: mm, mm, mm, cm\n7 8 3000 100\n7 8 1500 25\n",
        "x,y,z,r\n# mm mm mm cm\n7,8,3000,100\n7,8,1500,25\n",
        "# r z x y\n1 3 7 8\n# r z x y\n0.25 1.5 7 8\n",
        "# all in mm\nx [mm] y [mm] z [mm] r [mm]\n7 8 3000 1000\n7 8 1500 250\n",
        "# in the frame of the ft sensor, in metres\n7 8 3 1\n7 8 1.5 0.25\n",
        "x;y;z;r\n7;8;3,000;1,000\n7;8;1,500;0,250\n",
        "\t0\t1\t2\t3\n0\t7\t8\t3\t1\n1\t7\t8\t1.5\t0.25\n",
        "x,y,z,r,note\n7,8,3,1,\"stray\n7,8,1.5,0.25,\"quoted\"\n",
        "Report 3\n7 , 8 , 3 , 1\n7 , 8 , 1.5 , 0.25\n",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        expect_values(forms[i], "", "2 1.25 ", NULL);
    expect_values("# x_yd y_yd z_yd r_yd\n7 8 3 1\n", "", "2 ", "line 1 names only some of the columns");
    expect_values(",,,\n7,8,3,1\n", "", "2 ", "line 1 has only empty cells");
    expect_values("Stroke of 85 mm\nx,y,z,r\n7,8,3,1\n", "", "2 ", "line 1 speaks of mm");
}

Test(tables, what_is_ambiguous_is_refused_with_its_line)
{
    const char *const cases[][2] = {
        {"# x y z r\n# all in mm\n7 8 3 1\n", "line 2 speaks of mm"},
        {"# x y z r (mm)\n7 8 3 1\n", "line 1 speaks of mm"},
        {"x y z r [mm]\n7 8 3 1\n", "line 1 speaks of mm"},
        {"Positions in Millimeters\nx,y,z,r\n7,8,3,1\n", "line 1 speaks of millimeter"},
        {"# units: in\n7,8,3,1\n", "line 1 speaks of in"},
        {"x,y,z,r # cm\n7,8,3,1\n", "line 1 speaks of cm"},
        {"7,8,3,1\n# from here on in cm\n7,8,3,1\n", "line 2 speaks of cm"},
        {"a_mm,b_mm,c_mm,d_mm\n7,8,3,1\n", "line 1 speaks of mm"},
        {"x,y,z,r,unit\n7,8,3,1,mm\n", "line 2 speaks of mm"},
        {"x_cm,y,z,r\nmm,mm,mm,mm\n7,8,3,1\n", "line 2, column 1: the unit is mm here, but cm"},
        {"x (deg),y,z,r\n7,8,3,1\n", "line 1, column 1: the unit is deg, but x is a length"},
        {"x,y,z,r\nm,m,rad,m\n7,8,3,1\n", "line 2, column 3: the unit is rad"},
        {"# x y z r\n# r x y z\n7 8 3 1\n", "line 2 is a second header"},
        {"# x y z r\n7 8 3 1\n# r x y z\n1 7 8 3\n", "line 3 is a second header"},
        {"# columns: x y z r\n9 7 8 3 1\n", "line 1 names the columns"},
        {"# z is up and x and y are level and r is a size\n7 8 3 1\n", "line 1 names the columns"},
        {"# x y z diameter\n7 8 3 1\n", "line 1: the header has no column r"},
        {"# x y z r\nlost,lost,lost,lost\n7,8,3,1\n", "line 2, column 1"},
        {"x,y,z,r\n7,8,3,1\n7,8,\"1,250\",1\n", "line 3: \"1,250\""},
        {"7\t8\t-12,500\t1\n", "line 1: \"-12,500\""},
        {"7;8;1.250;1\n", "line 1: \"1.250\""},
        {"x,y,z,r,note\n7,8,1,250,1,\n", "line 2 has 6 cells"},
        {"1.25,,,\n7,8,3,1\n", "but line 1 has 1"},
        {",,3,\n7,8,3,1\n", "line 1, column 1: the cell is empty"},
        {"7 8\n7 8 3 1\n", "but line 1 has 2"},
        {"7,oops\n7,8,3,1\n", "line 1 is neither"},
        {"id,x,y,z,r\na,7,8,3,1\nTotal,7,8,3,1\n", "line 3, \"Total\""},
        {"t x y z r v\n9 7 3 1 5\n", "line 2 has 5 cells"},
        {"id,x,y,z,r\n#1,7,8,3,1\n", "line 2 may be a comment"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_table_refused(cases[i][0], "", cases[i][1]);
}

Test(tables, titles_have_a_limit)
{
    put("floor.yml", "plane: {a: {}}");
    put_repeated("a.csv", "", "A title\n", 100, "x,y,z,r\n7,8,3,1\n");
    cr_expect_eq(shell("$LEEWAY query floor.yml a.csv --device cpu"), 0, "%s", contents("err"));
    put_repeated("a.csv", "", "A title\n", 101, "x,y,z,r\n7,8,3,1\n");
    cr_expect_eq(shell("$LEEWAY query floor.yml a.csv --device cpu"), 2);
    EXPECT_SAYS(contents("err"), "limit of 100 title lines");
}

Test(tables, a_stray_byte_is_reported_with_its_line)
{
    expect_values("x,y,z,r,note\n7,8,3,1,caf\xe9\n", "", "2 ", "a.csv: line 2 has a byte that is not UTF-8");
}

Test(tables, indices_may_be_a_column_or_a_row)
{
    put("floors.yml", "plane: {a: {pose: [0, 0, 1, 1, 0, 0, 0]}}");
    put("s.csv", "0,0,5,0\n0,0,5,0\n0,0,5,0\n");
    const char *const forms[] = {"1\n0\n1\n",
                                 "1,0,1\n",
                                 "index\n1\n0\n1",
                                 ",0\n0,1\n1,0\n2,1\n",
                                 "note,env\na,1\nb,0\nc,1\n",
                                 "1.0e+00\n0.0e+00\n1.0e+00\n"};
    put("floor.yml", "plane: {a: {}}");
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        put("e.csv", "%s", forms[i]);
        cr_expect_eq(
            shell("$LEEWAY query floor.yml floors.yml s.csv --device cpu --env-idx e.csv --format csv | cut -d, -f2"),
            0);
        cr_expect_str_eq(contents("out"), "value\n4\n5\n4\n", "%s", forms[i]);
    }
    put("e.csv", "1\n");
    expect_table_refused("7,8,3,1\n", "--env-idx e.csv", "picks environment 1");
    put("e.csv", "0\n0\n");
    expect_table_refused("7,8,3,1\n", "--env-idx e.csv", "header=False");
}

Test(tables, switches_are_read_as_numpy_and_pandas_write_them)
{
    put("two.yml", "plane: {a: {}, b: {pose: [0, 0, 1, 1, 0, 0, 0]}}");
    const char *const forms[] = {
        "1,0\n", "# switches\n1 0\n", "1\n0\n", "0,1\nTrue,False\n", "a,b\nTRUE,FALSE\n", ",0,1\n0,1,0\n"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        put("on.csv", "%s", forms[i]);
        cr_expect_eq(
            shell("echo 0 0 5 0 | $LEEWAY query two.yml - --device cpu --enable on.csv --format csv | cut -d, -f2"), 0);
        cr_expect_str_eq(contents("out"), "value\n5\n", "%s", forms[i]);
    }
    put("on.csv", "0,1,2\n1,1,1\n");
    expect_table_refused("7,8,3,1\n", "--enable on.csv", "switches are 0 or 1");
}
