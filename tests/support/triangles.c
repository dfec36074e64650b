#include "support/triangles.h"

static Triangles scene_for(int count)
{
    return (Triangles){ARRAY(float, 9 * count), 0};
}

static void put_triangle(Triangles *mesh, Point a, Point b, Point c)
{
    const float corners[9] = {a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z};
    memcpy(mesh->corners + 9 * mesh->count++, corners, sizeof corners);
}

static void put_quad(Triangles *mesh, Point a, Point b, Point c, Point d)
{
    put_triangle(mesh, a, b, c);
    put_triangle(mesh, a, c, d);
}

Triangles box_mesh(Point low, Point high)
{
    static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    Point at[8];
    for (int i = 0; i < 8; i++)
        at[i] = (Point){i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z};
    Triangles mesh = scene_for(12);
    for (int i = 0; i < 6; i++)
        put_quad(&mesh, at[faces[i][0]], at[faces[i][1]], at[faces[i][2]], at[faces[i][3]]);
    return mesh;
}

Triangles cube_mesh(double half_size)
{
    return box_mesh((Point){-half_size, -half_size, -half_size}, (Point){half_size, half_size, half_size});
}

static Point torus_point(int steps, int i, int j)
{
    double around = 2 * M_PI * (i % steps) / steps, through = 2 * M_PI * (j % steps) / steps;
    double radius = 0.34 + 0.16 * cos(through);
    return (Point){radius * cos(around), radius * sin(around), 0.2 * sin(through)};
}

Triangles torus_mesh(int steps)
{
    Triangles mesh = scene_for(2 * steps * steps);
    for (int i = 0; i < steps; i++)
        for (int j = 0; j < steps; j++)
            put_quad(&mesh, torus_point(steps, i, j), torus_point(steps, i + 1, j), torus_point(steps, i + 1, j + 1),
                     torus_point(steps, i, j + 1));
    return mesh;
}

Triangles octahedron_mesh(double reach)
{
    const Point rim[] = {{reach, 0, 0}, {0, reach, 0}, {-reach, 0, 0}, {0, -reach, 0}};
    Triangles mesh = scene_for(8);
    for (int i = 0; i < 4; i++) {
        put_triangle(&mesh, rim[i], rim[(i + 1) % 4], (Point){0, 0, reach});
        put_triangle(&mesh, rim[(i + 1) % 4], rim[i], (Point){0, 0, -reach});
    }
    return mesh;
}

Triangles terrain_mesh(const LwHeightsDef *def)
{
    double bottom = INFINITY;
    for (int i = 0; i < def->nx * def->ny; i++)
        bottom = fmin(bottom, def->heights[i] - 1.0);
    Triangles mesh = scene_for(12 * def->nx * def->ny);
    for (int i = 0; i + 1 < def->nx; i++)
        for (int j = 0; j + 1 < def->ny; j++) {
            Point top[4], under[4];
            for (int k = 0; k < 4; k++) {
                int x = i + (k == 1 || k == 2), y = j + (k >= 2);
                top[k] = (Point){(x - 0.5 * (def->nx - 1)) * def->cell_size, (y - 0.5 * (def->ny - 1)) * def->cell_size,
                                 def->heights[x * def->ny + y]};
                under[k] = (Point){top[k].x, top[k].y, bottom};
            }
            put_quad(&mesh, top[0], top[1], top[2], top[3]);
            put_quad(&mesh, under[3], under[2], under[1], under[0]);
            const bool outer[4] = {j == 0, i + 2 == def->nx, j + 2 == def->ny, i == 0};
            for (int k = 0; k < 4; k++)
                if (outer[k])
                    put_quad(&mesh, under[k], under[(k + 1) % 4], top[(k + 1) % 4], top[k]);
        }
    return mesh;
}

static void put_range(Triangles *mesh, Triangles from, int first, int end)
{
    if (first == end)
        return;
    memcpy(mesh->corners + 9 * mesh->count, from.corners + 9 * first, sizeof(float[9]) * (size_t)(end - first));
    mesh->count += end - first;
}

Triangles joined(Triangles a, Triangles b)
{
    Triangles mesh = scene_for(a.count + b.count);
    put_range(&mesh, a, 0, a.count);
    put_range(&mesh, b, 0, b.count);
    return mesh;
}

Triangles flipped(Triangles mesh, int first, int count)
{
    Triangles result = scene_for(mesh.count);
    put_range(&result, mesh, 0, first);
    for (const float *at = mesh.corners + 9 * first; count-- > 0; at += 9)
        put_triangle(&result, point_at(at), point_at(at + 6), point_at(at + 3));
    put_range(&result, mesh, result.count, mesh.count);
    return result;
}

Triangles without(Triangles mesh, int first, int count)
{
    Triangles result = scene_for(mesh.count - count);
    put_range(&result, mesh, 0, first);
    put_range(&result, mesh, first + count, mesh.count);
    return result;
}
