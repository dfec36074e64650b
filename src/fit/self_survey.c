#define LW_MOST_LANES 1

#include "fit/self_survey.h"

#include "broadphase/refit.h"
#include "geometry/envelope.h"
#include "robot/pair_rules.h"
#include "shapes/primitive/support.h"
#include "world/kinds.h"
#include "world/world.h"

/* In its link's frame. */
typedef struct RealShape {
    ObstacleProxy proxy;
    Detail detail;
    Checker checker;
    LwMesh *enveloped;
    Ball bound;
} RealShape;

struct SurveyedLink {
    int32_t index; /* in the model */
    float margin;
    LIST(RealShape) shapes;
    Ball bound;    /* of the real shapes at first, and then of the spheres */
    Float3 centre; /* of `bound`, in the sample at hand */
};

static bool add_shape(SurveyedLink *link, RealShape shape)
{
    Aabb box = proxy_aabb(shape.proxy);
    shape.bound = (Ball){aabb_centre(box), 0.5f * float3_length(aabb_size(box))};
    if (LIST_PUSH(&link->shapes, shape))
        return true;
    lw_mesh_release(shape.enveloped);
    return false;
}

static bool add_obstacle(SurveyedLink *link, const Obstacle *obstacle, const float pose[7])
{
    const Kind *kind = kind_of(obstacle->kind);
    RealShape shape = {.checker = kind->checker};
    LocalPose local_pose = {.turn.w = 1.0f};
    kind->describe(obstacle, &shape.proxy, &local_pose, &shape.detail);
    proxy_place(&shape.proxy, &local_pose, pose);
    if (obstacle->geometry && mesh_with_envelope((LwMesh *)obstacle->geometry->bulk, &shape.enveloped, NULL) != LW_OK)
        return false;
    shape.detail.geometry = shape.enveloped ? shape.enveloped->params : NULL;
    return add_shape(link, shape);
}

static Ball bound_with(Ball bound, Ball ball)
{
    return (Ball){bound.centre, larger(bound.radius, ball_gap((Ball){bound.centre}, ball.centre) + ball.radius)};
}

/* A part without a shape keeps its spheres, which are then its real shapes. */
static bool add_shapes(SurveyedLink *link, const Part *part)
{
    bool done = true;
    const Env *env = part->shape.world ? part->shape.world->envs.items + VIEW_SOLID : NULL;
    for (size_t i = 0; done && env && i < env->obstacles.count; i++)
        done = add_obstacle(link, env->obstacles.items + i, env->poses.items[i].pose);
    for (size_t i = 0; done && i < part->spheres.count; i++) {
        Ball ball = part->spheres.items[i];
        ObstacleProxy proxy = {
            {1, 0, 0, ball.centre.x}, {0, 1, 0, ball.centre.y}, {0, 0, 1, ball.centre.z}, {ball.radius}, SHAPE_CAPSULE};
        done = add_shape(link, (RealShape){proxy, .checker = CHECKER_PRIM});
    }
    link->bound.centre = env ? part->shape.bound.centre : part->spheres.items->centre;
    for (size_t i = 0; i < link->shapes.count; i++)
        link->bound = bound_with(link->bound, link->shapes.items[i].bound);
    return done;
}

/* Returns false if the fit is cancelled. */
static bool place_links(const SelfSurvey *survey, const LwModel *model, const Layout *layout, uint32_t sample)
{
    if (!survey->pairs.count)
        return true;
    layout_sample_poses(model, layout, sample, survey->poses);
    for (SurveyedLink *link = survey->links; link < survey->links + survey->count; link++)
        link->centre = pose_place(survey->poses[link->index], link->bound.centre);
    return !atomic_load_explicit(&survey->task->cancelled, memory_order_relaxed);
}

/* Two links in the sample at hand. */
typedef struct NearLinks {
    const SurveyedLink *a, *b;
    float margin;
    Pose b_from_a;
} NearLinks;

static bool links_are_near(const SelfSurvey *survey, SurveyedPair pair, NearLinks *near)
{
    const SurveyedLink *a = survey->links + pair.a, *b = survey->links + pair.b;
    float margin = a->margin + b->margin;
    if (ball_gap((Ball){a->centre, a->bound.radius}, b->centre) > b->bound.radius + margin)
        return false;
    *near = (NearLinks){a, b, margin, pose_times(pose_inverse(survey->poses[b->index]), survey->poses[a->index])};
    return true;
}

static Float4 axis_moved(Pose pose, Float4 axis, float centre)
{
    pose.x = pose.y = pose.z = 0.0;
    Float3 turned = pose_place(pose, float4_xyz(axis));
    return (Float4){turned.x, turned.y, turned.z, centre};
}

static bool shapes_overlap(const SelfSurvey *survey, const NearLinks *near, const RealShape *a, const RealShape *b)
{
    ObstacleProxy proxy = a->proxy;
    Float3 centre = pose_place(near->b_from_a, float3_of(proxy.x_axis.w, proxy.y_axis.w, proxy.z_axis.w));
    proxy.x_axis = axis_moved(near->b_from_a, proxy.x_axis, centre.x);
    proxy.y_axis = axis_moved(near->b_from_a, proxy.y_axis, centre.y);
    proxy.z_axis = axis_moved(near->b_from_a, proxy.z_axis, centre.z);
    SolidQuery query = {{proxy, &a->detail, a->checker}, {b->proxy, &b->detail, b->checker}, near->margin, true};
    return survey->distance(&query).distance < query.reach;
}

static bool really_overlap(const SelfSurvey *survey, SurveyedPair pair)
{
    NearLinks near;
    if (!links_are_near(survey, pair, &near))
        return false;
    for (const RealShape *a = near.a->shapes.items; a < near.a->shapes.items + near.a->shapes.count; a++) {
        Ball bound = {pose_place(near.b_from_a, a->bound.centre), a->bound.radius + near.margin};
        for (const RealShape *b = near.b->shapes.items; b < near.b->shapes.items + near.b->shapes.count; b++)
            if (ball_gap(bound, b->bound.centre) <= b->bound.radius && shapes_overlap(survey, &near, a, b))
                return true;
    }
    return false;
}

/* Of the first *count pairs, moves those that overlap in every sample to the front, and counts them. */
static bool find_stuck(SelfSurvey *survey, const LwModel *model, const Layout *layout, size_t *count)
{
    SurveyedPair *pairs = survey->pairs.items;
    for (uint32_t sample = 0; sample < SURVEY_SAMPLES && *count; sample++) {
        if (!place_links(survey, model, layout, sample))
            return false;
        for (size_t i = *count; i-- > 0;) {
            SurveyedPair pair = pairs[i];
            if (!really_overlap(survey, pair)) {
                pairs[i] = pairs[--*count];
                pairs[*count] = pair;
            }
        }
    }
    return true;
}

/* A saved robot has no locked joints, so a pair must also stay overlapping when those move. */
static bool find_stuck_when_unlocked(SelfSurvey *survey, size_t *count)
{
    LwModel unlocked = survey->model;
    Layout layout = {0};
    unlocked.joints.items = NEW_ARRAY(ModelJoint, unlocked.joints.count);
    for (size_t i = 0; unlocked.joints.items && i < unlocked.joints.count; i++) {
        unlocked.joints.items[i] = survey->model.joints.items[i];
        unlocked.joints.items[i].locked = false;
    }
    LwStatus status = unlocked.joints.items ? layout_build_unchosen(&unlocked, &layout, NULL) : LW_ERROR_MEMORY;
    *count = status == LW_OK ? *count : 0;
    bool done = status != LW_ERROR_MEMORY && find_stuck(survey, &unlocked, &layout, count);
    layout_free(&layout);
    free(unlocked.joints.items);
    return done;
}

static bool is_asked_for(const SelfSurvey *survey, SurveyedPair pair)
{
    const LinkPairs *enabled = &survey->model.enabled;
    int32_t a = survey->links[pair.a].index, b = survey->links[pair.b].index;
    for (const LinkPair *given = enabled->items; given < enabled->items + enabled->count; given++)
        if ((given->a == a && given->b == b) || (given->a == b && given->b == a))
            return true;
    return false;
}

static bool set_stuck_pairs_aside(SelfSurvey *survey)
{
    size_t stuck = survey->pairs.count, kept = 0;
    if (!find_stuck(survey, &survey->model, &survey->layout, &stuck) || !find_stuck_when_unlocked(survey, &stuck))
        return false;
    for (size_t i = 0; i < survey->pairs.count; i++) {
        SurveyedPair pair = survey->pairs.items[i];
        if (i >= stuck || is_asked_for(survey, pair))
            survey->pairs.items[kept++] = pair;
        else if (!LIST_PUSH(&survey->stuck, (LinkPair){pair.a, pair.b}))
            return false;
    }
    survey->pairs.count = kept;
    return true;
}

static bool find_free_samples(SelfSurvey *survey)
{
    for (uint32_t sample = 0; sample < SURVEY_SAMPLES; sample++) {
        bool done = place_links(survey, &survey->model, &survey->layout, sample), is_free = true;
        for (size_t i = 0; is_free && i < survey->pairs.count; i++)
            is_free = !really_overlap(survey, survey->pairs.items[i]);
        if (!done || (is_free && !LIST_PUSH(&survey->free_samples, sample)))
            return false;
    }
    return true;
}

bool self_survey_start(SelfSurvey *survey, const LwModel *model, Part *parts, const int32_t *links, size_t count,
                       FitTask *task)
{
    *survey = (SelfSurvey){*model, .parts = parts, .task = task, .distance = cpu_solid_kernel()};
    survey->model.checks_neighbours = model_lists_neighbours(model);
    LwStatus status = layout_build_unchosen(&survey->model, &survey->layout, NULL);
    if (status != LW_OK || !survey->distance) /* a model that is not yet one tree has no configurations */
        return status != LW_ERROR_MEMORY;
    survey->links = NEW_ARRAY(SurveyedLink, count);
    survey->poses = NEW_ARRAY(Pose, model->links.count);
    if (!survey->links || !survey->poses)
        return false;
    survey->count = count;
    for (int32_t b = 0; b < (int32_t)count; b++) {
        survey->links[b] = (SurveyedLink){links[b], larger(model->links.items[links[b]].self_margin, 0.0f)};
        if (!add_shapes(survey->links + b, parts + b))
            return false;
        const bool *checked = survey->layout.checked + (size_t)links[b] * model->links.count;
        for (int32_t a = 0; a < b; a++)
            if (checked[links[a]] && !LIST_PUSH(&survey->pairs, (SurveyedPair){a, b}))
                return false;
    }
    return set_stuck_pairs_aside(survey) && find_free_samples(survey);
}

/* The middle of the deepest overlap of two links' spheres, in the frame of `b`. Returns false if there is none. */
static bool find_pinch(const SelfSurvey *survey, SurveyedPair pair, const NearLinks *near, Float3 *pinch)
{
    const Balls *own = &survey->parts[pair.a].spheres, *others = &survey->parts[pair.b].spheres;
    float least = near->margin;
    for (const Ball *given = own->items; given < own->items + own->count; given++) {
        Ball a = {pose_place(near->b_from_a, given->centre), given->radius};
        if (ball_gap(a, near->b->bound.centre) - near->b->bound.radius >= least)
            continue;
        for (const Ball *b = others->items; b < others->items + others->count; b++) {
            float gap = ball_gap(a, b->centre) - b->radius, length = gap + a.radius + b->radius;
            if (gap < least) {
                least = gap;
                *pinch =
                    float3_step(a.centre, float3_sub(b->centre, a.centre), (a.radius + 0.5f * gap) / (length + TINY));
            }
        }
    }
    return least < near->margin;
}

bool self_survey_spheres(SelfSurvey *survey, bool notes_pinches)
{
    for (size_t i = 0; i < survey->count; i++)
        for (size_t sphere = 0; sphere < survey->parts[i].spheres.count; sphere++)
            survey->links[i].bound = bound_with(survey->links[i].bound, survey->parts[i].spheres.items[sphere]);
    SurveyedPair *first = survey->pairs.items, *end = first + survey->pairs.count;
    for (SurveyedPair *pair = first; pair < end; pair++)
        pair->loss = 0.0f;
    size_t lost = 0;
    float samples = larger((float)survey->free_samples.count, 1.0f);
    for (size_t i = 0; i < survey->free_samples.count; i++) {
        if (!place_links(survey, &survey->model, &survey->layout, survey->free_samples.items[i]))
            return false;
        bool any = false;
        for (SurveyedPair *pair = first; pair < end; pair++) {
            NearLinks near;
            Float3 pinch = {0};
            if (!links_are_near(survey, *pair, &near) || !find_pinch(survey, *pair, &near, &pinch))
                continue;
            any = true;
            pair->loss += 1.0f;
            Float3 on_a = pose_place(pose_inverse(near.b_from_a), pinch);
            if (notes_pinches && !(LIST_PUSH(&survey->parts[pair->a].pinches.points, (Ball){on_a}) &&
                                   LIST_PUSH(&survey->parts[pair->b].pinches.points, (Ball){pinch})))
                return false;
        }
        lost += any;
    }
    for (SurveyedPair *pair = first; pair < end; pair++)
        pair->loss /= samples;
    survey->loss = (float)lost / samples;
    return true;
}

void self_survey_free(SelfSurvey *survey)
{
    for (SurveyedLink *link = survey->links; link && link < survey->links + survey->count; link++) {
        for (size_t i = 0; i < link->shapes.count; i++)
            lw_mesh_release(link->shapes.items[i].enveloped);
        free(link->shapes.items);
    }
    layout_free(&survey->layout);
    free(survey->links);
    free(survey->poses);
    free(survey->pairs.items);
    free(survey->stuck.items);
    free(survey->free_samples.items);
}
