/* Files past a limit are refused by that limit's name, before their contents take memory. */
#include "scratch.h"

SUITE(limits);

/* With too little address space to map the file, or to build a tree of it. Sanitizers and qemu need more to start. */
static void expect_refused_cheaply(const char *arguments, const char *cause)
{
    const char *cap = shell("ulimit -v 1000000 && $LEEWAY --help") == 0 ? "ulimit -v 1000000;" : "";
    put("s.csv", "0,0,0,1\n");
    cr_expect_eq(shell("%s $LEEWAY %s --device cpu --threads 1", cap, arguments), 2, "%s", contents("err"));
    EXPECT_SAYS(contents("err"), cause);
}

/* A sparse file. */
static void put_zeros_npy(const char *type, const char *shape, long long bytes)
{
    put_npy("a.npy", type, shape, "", 0);
    cr_assert_eq(shell("truncate -s +%lld a.npy", bytes), 0);
}

Test(limits, grids_and_clouds_are_refused_from_their_headers)
{
    put("voxel.yml", "voxel: {a: {file_path: a.npy, voxel_size: 0.1}}");
    put_zeros_npy("<f2", "(1300, 1300, 1300)", 2LL * 1300 * 1300 * 1300);
    expect_refused_cheaply("query voxel.yml s.csv", "limit of 2^31 cells");

    put("heights.yml", "heightfield: {a: {file_path: a.npy, cell_size: 0.1}}");
    put_zeros_npy("<f4", "(20000, 20000)", 4LL * 20000 * 20000);
    expect_refused_cheaply("query heights.yml s.csv", "limit");

    put("cloud.yml", "point_cloud: {a: {file_path: a.npy}}");
    put_zeros_npy("<f2", "(1073741825, 3)", 6LL * 1073741825);
    expect_refused_cheaply("query cloud.yml s.csv", "limit of 1073741824");

    put("cloud.yml", "point_cloud: {a: {file_path: a.pcd}}");
    put("a.pcd", "FIELDS x y z\nSIZE 1 1 1\nTYPE I I I\nPOINTS 1073741825\nDATA binary\n");
    cr_assert_eq(shell("truncate -s +%lld a.pcd", 3LL * 1073741825), 0);
    expect_refused_cheaply("query cloud.yml s.csv", "limit of 1073741824");
}

Test(limits, xml_elements_and_levels_are_counted_but_not_in_comments)
{
    put("none.json", "{}");
    put_repeated("r.urdf", "<robot>", "<a/>", 1 << 21, "</robot>");
    expect_refused_cheaply("robot r.urdf none.json s.csv", "limit of 2097152 elements");
    put_repeated("r.urdf", "<robot>", "<a b='/>'>", 64, "");
    expect_refused_cheaply("robot r.urdf none.json s.csv", "limit of 64 levels");
    put_repeated("r.urdf", "<other><!-- > ", "<a>", 100, "--></other>");
    expect_refused_cheaply("robot r.urdf none.json s.csv", "not <robot>");
}

Test(limits, yaml_anchors_are_counted)
{
    put_repeated("a.yml", "", "- &a%d\n", (1 << 20) + 1, "");
    expect_refused_cheaply("query a.yml s.csv", "limit of 1048576 anchors");
}
