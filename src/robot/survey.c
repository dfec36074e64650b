#define LW_MOST_LANES 1

#include "robot/survey.h"

#include "cpu/solid_pair.h"
#include "robot/proxy_pose.h"
#include "shapes/primitive/primitive.h"

typedef enum PairFinding { UNCHECKED, CHECKED, SPHERES_OVERLAP, SOLIDS_OVERLAP } PairFinding;

/* In a table of [links, links], of which only the entries with row <= column are used. */
static size_t place_of(const Survey *survey, int32_t a, int32_t b)
{
    return (size_t)(a < b ? a : b) * survey->model->links.count + (size_t)(a < b ? b : a);
}

static bool survey_spheres(const Survey *survey, bool find_overlaps, uint8_t *findings)
{
    const Parts *parts = survey->parts;
    find_overlaps = find_overlaps && parts->partners.count;
    bool *always = find_overlaps ? layout_always_overlapping(survey->model, survey->layout) : NULL;
    if (find_overlaps && !always)
        return false;
    for (size_t i = 0; i < parts->partners.count; i++) {
        int32_t a = parts->groups.items[parts->partners.items[i].owner].link,
                b = parts->groups.items[parts->partners.items[i].group].link;
        bool overlap = always && always[(size_t)a * survey->model->links.count + (size_t)b];
        findings[place_of(survey, a, b)] = overlap ? SPHERES_OVERLAP : CHECKED;
    }
    free(always);
    return true;
}

/* A shape in its body's frame, with a ball around it. */
typedef struct BodyShape {
    PosedSolid solid;
    Float4 bound;
    float margin;
    int32_t link;
} BodyShape;

static BodyShape shape_of_solid(const RobotSolid *solid)
{
    return (BodyShape){{solid->proxy, &solid->detail, solid->checker}, solid->bound, solid->self_margin, solid->link};
}

static BodyShape shape_of_sphere(const SphereGroup *group, Float4 sphere)
{
    ObstacleProxy proxy = {
        {1, 0, 0, sphere.x}, {0, 1, 0, sphere.y}, {0, 0, 1, sphere.z}, {sphere.w, 0.0f, 0.0f}, SHAPE_CAPSULE};
    return (BodyShape){{proxy, NULL, CHECKER_PRIM}, sphere, group->self_margin, group->link};
}

/* One sampled configuration. */
typedef struct Sample {
    CpuSolidKernel *distance;
    Pose *poses;       /* of the links */
    Transform *bodies; /* [links]: of each link's body */
} Sample;

static void place_sample(const Survey *survey, uint64_t number, const Sample *sample)
{
    layout_sample_poses(survey->model, survey->layout, number, sample->poses);
    Transform identity = transform_of((Frame3){{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}});
    for (size_t link = 0; link < survey->model->links.count; link++) {
        float pose[7];
        Mask usable;
        pose_to_floats(sample->poses[link], pose);
        Transform placed = transform_of_pose(pose, &usable),
                  in_body = transform_of(survey->parts->links.items[link].frame);
        sample->bodies[link] = transform_compose(&placed, transform_relative(&in_body, identity));
    }
}

static bool shapes_overlap(const Sample *sample, BodyShape a, BodyShape b)
{
    Transform seen = transform_relative(sample->bodies + b.link, sample->bodies[a.link]);
    Vec3 between = vec3_sub(transform_point(&seen, vec3_of(float4_xyz(a.bound))), vec3_of(float4_xyz(b.bound)));
    SolidQuery query = {a.solid, b.solid, a.margin + b.margin, .boolean_only = true};
    query.a.proxy = proxy_moved(&seen, a.solid.proxy);
    return vec3_length(between) < a.bound.w + b.bound.w + query.reach &&
           sample->distance(&query).distance < query.reach;
}

static bool pair_overlaps(const Survey *survey, const Sample *sample, size_t index)
{
    const RobotSolids *solids = survey->solids;
    SolidPair pair = solids->pairs.items[index];
    BodyShape b = shape_of_solid(solids->solids + pair.b);
    if (index < solids->solid_pair_count)
        return shapes_overlap(sample, shape_of_solid(solids->solids + pair.a), b);
    const SphereGroup *group = survey->parts->groups.items + pair.a;
    for (uint32_t sphere = group->first; sphere < group->end; sphere++)
        if (shapes_overlap(sample, shape_of_sphere(group, survey->parts->spheres.items[sphere]), b))
            return true;
    return false;
}

/* The place among the findings of the links of one of the solids' pairs. */
static size_t place_of_pair(const Survey *survey, size_t index)
{
    const RobotSolids *solids = survey->solids;
    SolidPair pair = solids->pairs.items[index];
    int32_t a =
        index < solids->solid_pair_count ? solids->solids[pair.a].link : survey->parts->groups.items[pair.a].link;
    return place_of(survey, a, solids->solids[pair.b].link);
}

enum { SOLID_SAMPLES = 200 };

/* For each pair of links, counts the samples from the first on in which some of their shapes overlap. */
static bool count_overlaps(const Survey *survey, uint8_t *streaks)
{
    size_t links = survey->model->links.count;
    Sample sample = {cpu_solid_kernel(), NEW_ARRAY(Pose, links), NEW_ARRAY(Transform, links)};
    bool ready = sample.poses && sample.bodies, any = ready && sample.distance;
    for (uint64_t number = 0; any && number < SOLID_SAMPLES; number++) {
        place_sample(survey, number, &sample);
        any = false;
        for (size_t index = 0; index < survey->solids->pairs.count; index++) {
            uint8_t *streak = streaks + place_of_pair(survey, index);
            if (*streak == number && pair_overlaps(survey, &sample, index)) {
                ++*streak;
                any = true;
            }
        }
    }
    free(sample.poses);
    free(sample.bodies);
    return ready;
}

static bool survey_solids(const Survey *survey, bool find_overlaps, uint8_t *findings)
{
    size_t links = survey->model->links.count, count = survey->solids->pairs.count;
    if (!count)
        return true;
    uint8_t *streaks = NEW_ARRAY(uint8_t, links * links);
    bool ready = streaks && (!find_overlaps || count_overlaps(survey, streaks));
    for (size_t index = 0; ready && index < count; index++) {
        size_t place = place_of_pair(survey, index);
        if (findings[place] <= CHECKED)
            findings[place] = streaks[place] == SOLID_SAMPLES ? SOLIDS_OVERLAP : CHECKED;
    }
    free(streaks);
    return ready;
}

static void warn_of_overlap(const LwRobotDef *def, const char *a, const char *b, bool spheres)
{
    LwError warning;
    error_write(&warning, LW_OK,
                "the %s of the links \"%s\" and \"%s\" overlap in every sampled configuration, so every answer will be "
                "a collision; %s",
                spheres ? "spheres" : "shapes", a, b,
                spheres ? "fit with less bulge, or disable the pair in the SRDF if the real links cannot collide"
                        : "disable the pair in the SRDF if the links are meant to touch");
    def->warn(def->warn_context, warning.message);
}

LwStatus survey_pairs(const Survey *survey, const LwRobotDef *def, int32_t *count, LwError *error)
{
    const ModelLink *links = survey->model->links.items;
    int32_t link_count = (int32_t)survey->model->links.count;
    uint8_t *findings = NEW_ARRAY(uint8_t, (size_t)link_count * (size_t)link_count);
    bool ready = findings && survey_spheres(survey, def->warn != NULL, findings) &&
                 survey_solids(survey, def->warn != NULL, findings);
    for (int32_t a = 0; ready && a < link_count; a++) {
        for (int32_t b = a; b < link_count; b++) {
            PairFinding finding = findings[place_of(survey, a, b)];
            *count += finding != UNCHECKED;
            if (finding > CHECKED)
                warn_of_overlap(def, links[a].name, links[b].name, finding == SPHERES_OVERLAP);
        }
    }
    free(findings);
    return ready ? LW_OK : FAIL_MEMORY(error);
}
