#include "humanoid.h"

#include "workloads/support.h"

#include <math.h>
#include <stdio.h>

/* A chain of like links. Of a pair, this is the left one. */
typedef struct Limb {
    const char *name;
    int parent; /* the limb whose last link holds it; -1 for none */
    bool paired;
    float start[3], step[3]; /* from that link to the first, and from each to the next */
    int links, spheres;      /* spheres on each link */
    float girth;             /* the spheres are wound round the link at this distance, and are as large */
} Limb;

enum { PELVIS, WAIST, ARM = 4, MOST_LINK_SPHERES = 50 };

static const Limb limbs[] = {
    {"pelvis", -1, false, {0, 0, 0}, {0, 0, 0.05f}, 1, 42, 0.04f},
    {"waist", PELVIS, false, {0, 0, 0.1f}, {0, 0, 0.11f}, 3, 50, 0.04f},
    {"head", WAIST, false, {0, 0, 0.17f}, {0, 0, 0.08f}, 2, 18, 0.03f},
    {"leg", PELVIS, true, {0, 0.13f, -0.05f}, {0, 0, -0.11f}, 6, 16, 0.022f},
    {"arm", WAIST, true, {0.02f, 0.17f, 0.08f}, {0.065f, 0.01f, -0.02f}, 7, 13, 0.016f},
    {"thumb", ARM, true, {0.08f, 0, 0.04f}, {0.025f, 0, 0.005f}, 3, 4, 0.005f},
    {"index", ARM, true, {0.09f, 0, 0}, {0.025f, 0, 0}, 3, 4, 0.005f},
    {"middle", ARM, true, {0.09f, 0, -0.04f}, {0.025f, 0, 0}, 3, 4, 0.005f},
};

typedef struct Name {
    char text[32];
} Name;

static Name link_name(int limb, int side, int link)
{
    Name name;
    snprintf(name.text, sizeof name.text, "%s%s_%d", limbs[limb].paired ? side > 0 ? "left_" : "right_" : "",
             limbs[limb].name, link);
    return name;
}

/* The link `back` joints nearer to the pelvis. Returns whether there is one. */
static bool ancestor(int limb, int side, int link, int back, Name *name)
{
    for (link -= back; link < 0; link += limbs[limb].links)
        if ((limb = limbs[limb].parent) < 0)
            return false;
    *name = link_name(limb, side, link);
    return true;
}

static void wind_spheres(const Limb *limb, int side, float *spheres)
{
    const double golden_angle = 2.39996;
    double x = limb->step[0], y = (float)side * limb->step[1], z = limb->step[2];
    bool upright = fabs(z) > fabs(x);
    for (int i = 0; i < limb->spheres; i++, spheres += 4) {
        double along = (i + 0.5) / limb->spheres, across = limb->girth * cos(i * golden_angle);
        spheres[0] = (float)(along * x + (upright ? across : 0) + (limb->parent < 0 ? 0.3 : 0));
        spheres[1] = (float)(along * y + limb->girth * sin(i * golden_angle));
        spheres[2] = (float)(along * z + (upright ? 0 : across));
        spheres[3] = limb->girth;
    }
}

static void add_link(LwModel *model, int limb, int side, int link)
{
    float spheres[4 * MOST_LINK_SPHERES];
    wind_spheres(limbs + limb, side, spheres);
    Name name = link_name(limb, side, link), above;
    LwLinkDef def = {.size = sizeof def, .name = name.text, .spheres = spheres, .sphere_count = limbs[limb].spheres};
    if (ancestor(limb, side, link, 1, &above)) {
        const float *offset = link ? limbs[limb].step : limbs[limb].start;
        def.parent = above.text;
        def.type = LW_JOINT_REVOLUTE;
        def.pose[0] = offset[0] + (!link && limbs[limb].parent == PELVIS ? 0.3f : 0);
        def.pose[1] = (float)side * offset[1];
        def.pose[2] = offset[2];
        def.axis[link % 3] = 1;
        def.lower = -1.5f;
        def.upper = 1.5f;
    }
    must(lw_model_add_link(model, &def, &last_error));
    for (int back = 1; back <= 2 && ancestor(limb, side, link, back, &above); back++)
        must(lw_model_ignore_pair(model, name.text, above.text, &last_error));
}

LwModel *humanoid_model(void)
{
    LwModel *model = must_have(lw_model_create(NULL, &last_error));
    for (int limb = 0; limb < COUNT_OF(limbs); limb++)
        for (int side = 1; side >= (limbs[limb].paired ? -1 : 1); side -= 2)
            for (int link = 0; link < limbs[limb].links; link++)
                add_link(model, limb, side, link);
    return model;
}
