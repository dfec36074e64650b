/* What every checker but the primitive one provides, in its geometry's own frame and units:
 *
 *     Lanes NAME_bound(Detail, Vec3 point, Lanes spread)
 *         cheap, and never over the signed distance anywhere within `spread` of the point
 *     Answer NAME_ask(const Question *, bool swept, Walk *)
 *         exact, for one point or one move
 */
#pragma once

#include "shapes/primitive/primitive.h"

typedef struct Question {
    const void *geometry;
    Float3 start, move;
    float reach; /* a signed distance at or beyond this does not matter */
    bool solid;
    bool yes_or_no; /* only whether the distance is under `reach`, which is then not negative */
} Question;

typedef struct Answer {
    float distance, time;
    Float3 gradient;
} Answer;

LW_INLINE Answer answer_of(float distance)
{
    Answer answer = {distance, 0.0f, {0.0f, 0.0f, 0.0f}};
    return answer;
}

#define ANSWER_FAR answer_of(INFINITY)
#define ANSWER_YES answer_of(-INFINITY)

/* `reach` is in metres from the centre, and the vectors are in the world. */
LW_INLINE Question question_for(const Hull *hull, Float3 start, Float3 move, float reach, bool yes_or_no)
{
    Primitive frame = primitive_of(lw_ldg(hull));
    Detail detail = lw_ldg(hull_detail(hull));
    Question question = {detail.geometry,
                         float3_scale(vec3_first(primitive_local(&frame, vec3_of(start))), detail.per_metre),
                         float3_scale(vec3_first(axes_project(frame.axes, vec3_of(move))), detail.per_metre),
                         (reach + detail.margin) * detail.per_metre,
                         detail.solid != 0,
                         yes_or_no};
    return question;
}

LW_INLINE Answer answer_in_world(const Hull *hull, Answer answer)
{
    Detail detail = lw_ldg(hull_detail(hull));
    answer.distance = answer.distance * detail.scale - detail.margin;
    answer.gradient = vec3_first(axes_combine(primitive_of(lw_ldg(hull)).axes, vec3_of(answer.gradient)));
    return answer;
}
