/* The primitive that MuJoCo puts in the place of a mesh, for a geom that names a mesh but has another type. It sits on
 * the mesh's principal axes of inertia. */
#include "geometry/hull.h"
#include "io/robot/mjcf_document.h"

typedef enum Inertia { CONVEX, EXACT, LEGACY, SHELL } Inertia;

typedef struct MjcfInertiaBox {
    Pose frame;             /* at the centre of mass, with z along the longest axis and x along the shortest */
    double half[3];         /* the half sizes of the box of the same inertia */
    double low[3], high[3]; /* the vertices' bounds in that frame */
    bool is_tied[2];        /* axes i and i + 1 are alike and oblique, so rounding decides where they point */
} MjcfInertiaBox;

typedef struct Triangles {
    const Float3 *vertices;
    const int32_t *corners;
    size_t count;
} Triangles;

/* The mass and moments of the pyramids from an apex to each triangle, or of the triangles themselves for a shell. */
typedef struct Moments {
    double mass, centre[3], second[3][3]; /* `centre` is the mean of the triangles' centres, by mass */
} Moments;

static Moments moments_about(Triangles triangles, const double apex[3], Inertia inertia)
{
    Moments sum = {0};
    for (size_t t = 0; t < triangles.count; t++) {
        double v[3][3], total[3] = {0.0}, normal[3];
        for (int corner = 0; corner < 3; corner++) {
            Float3 p = triangles.vertices[triangles.corners[3 * t + corner]];
            const double given[3] = {p.x, p.y, p.z};
            for (int i = 0; i < 3; i++)
                total[i] += v[corner][i] = given[i] - apex[i];
        }
        for (int i = 0, j = 1, k = 2; i < 3; j = k, k = i++)
            normal[i] = (v[1][j] - v[0][j]) * (v[2][k] - v[0][k]) - (v[1][k] - v[0][k]) * (v[2][j] - v[0][j]);
        double volume = (normal[0] * v[0][0] + normal[1] * v[0][1] + normal[2] * v[0][2]) / 6.0;
        double mass = inertia == SHELL ? mjcf_normalise(normal, 3) / 2.0 : inertia == LEGACY ? fabs(volume) : volume;
        sum.mass += mass;
        for (int i = 0; i < 3; i++) {
            sum.centre[i] += mass * total[i] / 3.0;
            for (int j = 0; j < 3; j++)
                sum.second[i][j] += mass / (inertia == SHELL ? 12.0 : 20.0) *
                                    (v[0][i] * v[0][j] + v[1][i] * v[1][j] + v[2][i] * v[2][j] + total[i] * total[j]);
        }
    }
    for (int i = 0; i < 3; i++)
        sum.centre[i] /= sum.mass;
    return sum;
}

/* Jacobi's method. The matrix becomes diagonal, and the rows of `axes` its eigenvectors. */
static void diagonalise(double m[3][3], double axes[3][3])
{
    double negligible = 1e-7 * (m[0][0] + m[1][1] + m[2][2]);
    for (int step = 0; step < 60; step++) {
        int p = step % 3, q = (p + 1) % 3, r = (p + 2) % 3;
        if (fabs(m[p][q]) <= negligible)
            continue;
        double angle = 0.5 * atan(2.0 * m[p][q] / (m[p][p] - m[q][q])), c = cos(angle), s = sin(angle);
        double shift = s / c * m[p][q], rp = m[r][p], rq = m[r][q];
        m[p][p] += shift;
        m[q][q] -= shift;
        m[p][q] = m[q][p] = 0.0;
        m[r][p] = m[p][r] = c * rp + s * rq;
        m[r][q] = m[q][r] = c * rq - s * rp;
        for (int i = 0; i < 3; i++) {
            double ap = axes[p][i], aq = axes[q][i];
            axes[p][i] = c * ap + s * aq;
            axes[q][i] = c * aq - s * ap;
        }
    }
}

static bool is_oblique(const double axis[3])
{
    return fabs(axis[0]) + fabs(axis[1]) + fabs(axis[2]) > 1.0 + 1e-6;
}

static void find_inertia_box(Triangles triangles, Inertia inertia, MjcfInertiaBox *box)
{
    double centre[3] = {0.0}, axes[3][3] = {{1.0}, {0.0, 1.0}, {0.0, 0.0, 1.0}};
    Moments moments = moments_about(triangles, centre, SHELL);
    memcpy(centre, moments.centre, sizeof centre);
    moments = moments_about(triangles, centre, inertia);
    for (int i = 0; i < 3; i++) /* a pyramid's centre is three quarters of the way from its apex to its base's */
        centre[i] += 0.75 * moments.centre[i];
    moments = moments_about(triangles, centre, inertia);
    diagonalise(moments.second, axes);
    int order[3] = {0, 1, 2};
    for (int step = 0; step < 3; step++) {
        int *pair = order + step % 2, first = pair[0];
        if (moments.second[first][first] > moments.second[pair[1]][pair[1]]) {
            pair[0] = pair[1];
            pair[1] = first;
        }
    }
    for (int i = 0; i < 3; i++)
        box->half[i] = sqrt(3.0 * moments.second[order[i]][order[i]] / moments.mass);
    for (int i = 0; i < 2; i++)
        box->is_tied[i] = box->half[i + 1] - box->half[i] < 1e-3 * box->half[2] &&
                          (is_oblique(axes[order[i]]) || is_oblique(axes[order[i + 1]]));
    box->frame =
        pose_times(pose_at(centre[0], centre[1], centre[2]), mjcf_turn_to_axes(axes[order[0]], axes[order[1]]));
}

static LwStatus measure(const Soup *soup, Inertia inertia, MjcfInertiaBox *box, LwError *error)
{
    LwMesh *hull = NULL;
    Triangles triangles = {soup->vertices.items, (const int32_t *)soup->faces.items, soup->faces.count};
    if (inertia == CONVEX || !triangles.count) {
        TRY(hull_of_points(soup->vertices.items, soup->vertices.count, &hull, error));
        triangles = (Triangles){(const Float3 *)hull->info.vertices, hull->info.faces, (size_t)hull->info.face_count};
    }
    find_inertia_box(triangles, inertia, box);
    lw_mesh_release(hull);
    if (!(box->half[0] > 0.0 && isfinite(box->half[2])))
        return FAIL_INPUT(error, "it has no volume, so no primitive can be fitted to it");
    Pose to_box = pose_inverse(box->frame);
    for (size_t v = 0; v < soup->vertices.count; v++) {
        Float3 placed = pose_place(to_box, soup->vertices.items[v]);
        const double p[3] = {placed.x, placed.y, placed.z};
        for (int i = 0; i < 3; i++) {
            box->low[i] = v ? fmin(box->low[i], p[i]) : p[i];
            box->high[i] = v ? fmax(box->high[i], p[i]) : p[i];
        }
    }
    return LW_OK;
}

static LwStatus load_inertia_box(const MjcfDocument *document, MjcfAsset *asset, LwError *error)
{
    int inertia = LEGACY;
    TRY(mjcf_keyword(&asset->attributes, "inertia", "convex exact legacy shell ", &inertia, error));
    MjcfInertiaBox *box = MJCF_NEW(document->pool, MjcfInertiaBox);
    Soup soup = {0};
    LwStatus status = box ? mjcf_mesh_soup(document, asset, &soup, error) : FAIL_MEMORY(error);
    if (status == LW_OK)
        status = mjcf_at(measure(&soup, (Inertia)inertia, box, error), asset->attributes.element, error);
    soup_free(&soup);
    asset->inertia_box = status == LW_OK ? box : NULL;
    return status;
}

/* Whether the primitive depends on where two alike axes point. */
static bool is_ambiguous(const MjcfInertiaBox *box, LwKind kind, bool fits_aabb)
{
    bool is_round = kind == LW_CAPSULE || kind == LW_CYLINDER;
    if (is_round && box->half[2] - box->half[1] < 1e-6 * box->half[2])
        return true; /* either of two axes could be its own, even if neither is oblique */
    if (fits_aabb || kind == LW_CUBOID)
        return box->is_tied[0] || box->is_tied[1];
    return is_round && box->is_tied[1];
}

LwStatus mjcf_fit_primitive(const MjcfDocument *document, MjcfAsset *asset, LwKind kind, double size[3], Pose *pose,
                            LwError *error)
{
    if (!asset->inertia_box)
        TRY(load_inertia_box(document, asset, error));
    const MjcfInertiaBox *box = asset->inertia_box;
    bool aabb = document->fits_aabb;
    if (is_ambiguous(box, kind, aabb))
        return FAIL_AT(
            asset->attributes.element, error,
            "two of its axes of inertia are alike, so rounding decides how a primitive is fitted to it; " USE_MJMODEL);
    double middle[3];
    for (int i = 0; i < 3; i++) {
        middle[i] = aabb ? (box->low[i] + box->high[i]) / 2.0 : 0.0;
        size[i] = aabb ? box->high[i] - middle[i] : box->half[i];
    }
    *pose = pose_times(box->frame, pose_at(middle[0], middle[1], middle[2]));
    if (kind == LW_SPHERE)
        size[0] = aabb ? fmax(fmax(size[0], size[1]), size[2]) : (size[0] + size[1] + size[2]) / 3.0;
    if (kind == LW_CAPSULE || kind == LW_CYLINDER) {
        size[0] = aabb ? fmax(size[0], size[1]) : (size[0] + size[1]) / 2.0;
        size[1] = size[2] - (kind == LW_CYLINDER ? 0.0 : aabb ? size[0] : size[0] / 2.0);
    }
    return LW_OK;
}
