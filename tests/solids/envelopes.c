/* A mesh's table of support points, for meshes with many vertices to a cell. */
#include "solids/pairs.h"

Test(envelopes, give_the_lowest_vertex_in_every_direction)
{
    TestSolid floor = solid_create((TestObstacle){{.kind = LW_PLANE}}, false);
    const float squashes[] = {1, 1e-2f, 1e-5f};
    for (int i = 0; i < LENGTH(squashes); i++) {
        TestObstacle ring = mesh_obstacle(torus_mesh(24));
        memcpy(ring.def.scale, (float[]){1, squashes[i % 2], squashes[i]}, sizeof ring.def.scale);
        ring.def.pose[2] = 0.6f;
        TestSolid a = solid_create(ring, true);
        for (int turn = 0; turn < cases(200); turn++) {
            /* Quarter and eighth turns point along the borders of the table's cells. */
            double half = M_PI / 8 * random_below(8);
            solid_turn_to(&a, turn % 4 ? random_turn() : (Motion){.w = cos(half), {sin(half), 0, 0}});
            NEAR(distance_of(&a, &floor).distance, exact_support(&a.is, (Point){0, 0, -1}).z, 5e-6);
        }
        solid_release(&a);
    }
    solid_release(&floor);
}
