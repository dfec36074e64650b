/* Mending, for parts that share faces and pass through each other at a slant. mending.c has parts on a grid. */
#include "support/query.h"

enum { MOST_CORNERS = 7, MOST_PARTS = 5, MOST_CUTS = 20 };

/* Tetrahedra on a few random corners share faces and edges, and pass through each other at any angle. */
typedef struct Tangle {
    Point parts[MOST_PARTS][4]; /* each with its last corner above the first three, as the right hand has it */
    bool inside_out[MOST_PARTS];
    int count;
} Tangle;

static Tangle random_tangle(int count, bool harmed)
{
    const double flattest = 0.02; /* six times the volume */
    Tangle tangle = {.count = count};
    float corners[MOST_CORNERS][3];
    for (int part = 0, corner_count = 0; part < count; part++) {
        for (; corner_count < 5 || (!part && corner_count < MOST_CORNERS && random_below(3)); corner_count++)
            random_point(corners[corner_count], 1);
        Point *at = tangle.parts[part];
        for (int tries = 0; dot(cross(minus(at[1], at[0]), minus(at[2], at[0])), minus(at[3], at[0])) < flattest;) {
            if (++tries > 1000) /* the corners are nearly in one plane */
                return random_tangle(count, harmed);
            for (int i = 0; i < 4; i++)
                at[i] = point_at(corners[random_below(corner_count)]);
        }
        tangle.inside_out[part] = harmed && random_below(2);
    }
    return tangle;
}

/* The point `u` cuts from a towards b and `v` towards c. The sum is exact, so parts that share it agree on it. */
static void write_cut_point(float *point, const Point triangle[3], int cuts, int u, int v)
{
    Point sum = plus(plus(times(triangle[0], cuts - u - v), times(triangle[1], u)), times(triangle[2], v));
    memcpy(point, (float[]){(float)(sum.x / cuts), (float)(sum.y / cuts), (float)(sum.z / cuts)}, sizeof(float[3]));
}

/* Each side becomes `cuts` squared triangles. The parts come in reverse order if `backwards`. */
static LwMesh *mesh_of_tangle(const Tangle *tangle, int cuts, bool backwards)
{
    const int sides[4][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {0, 3, 2}};
    static float corners[MOST_PARTS * 4 * MOST_CUTS * MOST_CUTS * 3][3];
    int count = 0;
    for (int number = 0; number < 4 * tangle->count; number++) {
        int side = backwards ? 4 * tangle->count - 1 - number : number, part = side / 4;
        Point triangle[3];
        for (int i = 0; i < 3; i++)
            triangle[i] = tangle->parts[part][sides[side % 4][tangle->inside_out[part] ? 2 - i : i]];
        for (int cell = 0; cell < cuts * cuts; cell++) {
            int u = cell / cuts, v = cell % cuts, step = u + v < cuts ? 1 : -1;
            u = step > 0 ? u : cuts - u;
            v = step > 0 ? v : cuts - v;
            write_cut_point(corners[count++], triangle, cuts, u, v);
            write_cut_point(corners[count++], triangle, cuts, u + step, v);
            write_cut_point(corners[count++], triangle, cuts, u, v + step);
        }
    }
    LwMesh *mesh = lw_mesh_create(LW_DEF(LwMeshDef, .vertices = corners[0], .vertex_count = count), &last_error);
    cr_assert(mesh, "%s", last_error.message);
    return mesh;
}

/* Tries a point towards each corner of each part. The order of the faces must not matter to any. */
static bool loses_solid(const Tangle *tangle, int cuts)
{
    LwMesh *mesh = mesh_of_tangle(tangle, cuts, false), *reordered = mesh_of_tangle(tangle, cuts, true);
    bool lost = false;
    for (int corner = 0; corner < 4 * tangle->count; corner++) {
        const Point *at = tangle->parts[corner / 4];
        Point middle = between(between(at[0], at[1], 0.4), between(at[2], at[3], 0.45), 0.5);
        Point point = between(middle, at[corner % 4], 0.1 * random_below(9));
        bool inside = exact_is_inside(lw_mesh_info(mesh), point);
        cr_assert_eq(inside, exact_is_inside(lw_mesh_info(reordered), point), "the order of the faces matters");
        lost |= !inside;
    }
    lw_mesh_release(mesh);
    lw_mesh_release(reordered);
    return lost;
}

Test(mending, sound_parts_that_cross_stay_solid)
{
    for (int trial = 0; trial < 400; trial++) {
        Tangle tangle = random_tangle(2 + trial % 4, false);
        cr_assert_not(loses_solid(&tangle, 1), "trial %d", trial);
    }
}

Test(mending, finely_cut_sound_parts_that_cross_stay_solid)
{
    for (int trial = 0; trial < 12; trial++) {
        Tangle tangle = random_tangle(MOST_PARTS, false);
        cr_assert_not(loses_solid(&tangle, MOST_CUTS), "trial %d", trial);
    }
}

/* With three parts or more, the faces of a rare tangle can also be read as other parts. */
Test(mending, parts_that_cross_stay_solid_when_some_are_inside_out)
{
    const int trials = 600, most_lost = trials / 100;
    int lost = 0;
    for (int trial = 0; trial < trials; trial++) {
        Tangle tangle = random_tangle(2 + trial % 4, true);
        bool loses = loses_solid(&tangle, trial % 5 ? 1 : 4);
        cr_assert(!loses || tangle.count > 2, "trial %d", trial);
        lost += loses;
    }
    cr_assert_leq(lost, most_lost, "%d tangles lost solid", lost);
}
