/* Which elements and attributes an MJCF model may have. A misspelt one, or one from a later MuJoCo, could move or drop
 * a shape, so it is refused. Elements that have no row here, such as actuators and sensors, are not looked into. */
#include "io/robot/mjcf_document.h"
#include "io/text/document.h"

#define TURNS "quat axisangle euler xyaxes zaxis "
#define IN_BODY "body geom joint freejoint frame replicate attach inertial site camera light plugin "

static const struct {
    const char *tag;
    const char *attributes, *children; /* NULL: any */
} rows[] = {
    {"mujoco", NULL,
     "compiler option size statistic visual default extension asset worldbody deformable contact tendon equality "
     "actuator sensor custom keyframe "},
    {"compiler",
     "angle eulerseq meshdir assetdir texturedir strippath autolimits fitaabb alignfree fusestatic coordinate "
     "discardvisual balanceinertia boundinertia boundmass settotalmass inertiafromgeom inertiagrouprange usethread "
     "conflict passthrough savecanonical savecompiled saveinertial convexhull ",
     "lengthrange "},
    {"default", "class ",
     "default geom joint mesh pair material texture site camera light flex equality tendon general motor position "
     "velocity intvelocity orientation pid damper cylinder muscle adhesion dcmotor "},
    {"asset", "", "mesh hfield model material texture skin "},
    {"mesh",
     "name class file content_type scale refpos refquat vertex face inertia maxhullvert builtin params normal texcoord "
     "facetexcoord smoothnormal material ",
     "plugin "},
    {"hfield", "name file content_type nrow ncol size elevation ", ""},
    {"model", "name file content_type ", ""},
    {"worldbody", "", IN_BODY},
    {"body", "name childclass pos " TURNS "mocap fuse gravcomp simple sleep user ", IN_BODY},
    {"frame", "name childclass pos " TURNS "scale scaling massscale ", IN_BODY},
    {"replicate", "count sep offset euler childclass ", IN_BODY},
    {"attach", "model body frame prefix ", ""},
    {"geom",
     "name class type size pos " TURNS "fromto mesh hfield fitscale contype conaffinity margin gap condim group "
     "priority material rgba friction mass density shellinertia solmix solref solimp fluidshape fluidcoef adhesion "
     "castshadow surfacevel user ",
     "plugin "},
    {"joint",
     "name class type pos axis ref range limited group margin armature damping frictionloss stiffness springref "
     "springdamper springyield solreflimit solimplimit solreffriction solimpfriction actuatorfrclimited "
     "actuatorfrcrange actuatorgravcomp user ",
     ""},
    {"freejoint", "name align group ", ""},
    {"deformable", "", "skin "},
    {"contact", "", "pair exclude "},
    {"exclude", "name body1 body2 ", ""},
    {"keyframe", "", "key "},
    {"key", "name qpos qvel act ctrl mpos mquat plastic time ", ""},
};

static LwStatus refuse_element(const Element *element, const char *known, LwError *error)
{
    if (strncmp(element->name, "xacro:", 6) == 0)
        return FAIL_AT(element, error, "it is a xacro macro; " EXPAND_XACRO);
    if (is_tag(element, "flex") || is_tag(element, "flexcomp"))
        return FAIL_AT(element, error, "deformable bodies are not read; remove it, or put rigid geoms in its place");
    if (is_tag(element, "composite"))
        return FAIL_AT(element, error, "the bodies that it generates are not read; " USE_MJMODEL);
    return mjcf_at(fail_unknown("element", element->name, known, error), element, error);
}

LwStatus mjcf_check_schema(const Element *element, LwError *error)
{
    size_t row = 0;
    while (row < COUNT_OF(rows) && !is_tag(element, rows[row].tag))
        row++;
    if (row == COUNT_OF(rows))
        return LW_OK;
    for (const char **pair = element->attributes; rows[row].attributes && *pair; pair += 2) {
        if (!*rows[row].attributes)
            return FAIL_AT(element, error, "it takes no attributes, but has \"%.60s\"", *pair);
        if (mjcf_word_index(rows[row].attributes, *pair) < 0)
            return mjcf_at(fail_unknown("attribute", *pair, rows[row].attributes, error), element, error);
    }
    for (const Element *child = element->first_child; child; child = child->next) {
        if (is_tag(child, "include"))
            continue;
        if (!*rows[row].children)
            return FAIL_AT(child, error, "it cannot stand inside <%s>", element->name);
        if (mjcf_word_index(rows[row].children, child->name) < 0)
            return refuse_element(child, rows[row].children, error);
        TRY(mjcf_check_schema(child, error));
    }
    return LW_OK;
}
