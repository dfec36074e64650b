/* The signed distance from a point to a mesh, in the mesh's own frame and units.
 *
 * A question is answered in three steps, so that each back end can schedule the long one as suits it:
 * mesh_plan, which often settles it from the grid; a Search; and mesh_answer.
 */
#pragma once

#include "shapes/distance_query.h"
#include "shapes/mesh/grid.h"
#include "shapes/mesh/search.h"

LW_INLINE const MeshParams *question_mesh(const Question *question)
{
    return (const MeshParams *)question->geometry;
}

LW_INLINE Hint question_hint(const Question *question, Float3 point)
{
    Hint hint = mesh_hint(question_mesh(question), point);
    if (!question->solid) {
        hint.side = SIDE_OUTSIDE;
        hint.clear_by = -1.0f;
    }
    return hint;
}

typedef struct Plan {
    bool settled; /* `distance` is the answer; else search within `distance` */
    float distance;
    Hint hint;
} Plan;

LW_INLINE Plan mesh_plan(const Question *question)
{
    Hint hint = question_hint(question, question->start);
    Side side = hint_side(hint, 0.0f);
    /* A point that may be inside matters however far the surface is. */
    float surface = hint.at_most * 1.00001f;
    bool bounded = side == SIDE_OUTSIDE || question->yes_or_no;
    Plan plan = {false, bounded ? smaller(question->reach, surface) : surface, hint};
    bool far = side == SIDE_OUTSIDE && hint.at_least >= question->reach;
    bool yes = question->yes_or_no && (side == SIDE_INSIDE || hint.at_most < question->reach);
    if (far || yes) {
        plan.settled = true;
        plan.distance = yes ? -INFINITY : INFINITY;
    }
    return plan;
}

LW_INLINE Search mesh_search(const Question *question, const Plan *plan)
{
    return search_within(question_mesh(question), question->start, float3_of(0.0f, 0.0f, 0.0f), plan->distance,
                         question->yes_or_no ? question->reach : 0.0f);
}

LW_INLINE Answer mesh_answer(const Question *question, Hint hint, const Search *search, Walk *walk)
{
    bool found = search->leaf != NO_LINK;
    if (question->yes_or_no) {
        bool yes =
            found || mesh_holds(question_mesh(question), question->start, hint_side(hint, question->reach), walk);
        return yes ? ANSWER_YES : ANSWER_FAR;
    }
    if (!found)
        return ANSWER_FAR;

    /* On the surface the offset is all rounding. The normal serves instead, and a point just off the surface
     * tells which way it faces. */
    Nearest nearest = search_result(search, false);
    float rounding = mesh_rounding(question_mesh(question));
    bool on_surface = nearest.distance <= rounding;
    Float3 way = on_surface ? nearest.normal : float3_scale(nearest.offset, 1.0f / nearest.distance);
    Float3 tested = on_surface ? float3_step(question->start, way, 4.0f * rounding) : question->start;
    Side known = on_surface ? hint_side(question_hint(question, tested), 0.0f) : hint_side(hint, nearest.distance);
    if (known == SIDE_UNKNOWN && !on_surface)
        known = side_from_further_out(question_mesh(question), tested, way, nearest.distance);
    float sign = mesh_holds(question_mesh(question), tested, known, walk) ? -1.0f : 1.0f;

    Answer answer = {sign * nearest.distance, 0.0f, float3_scale(way, sign)};
    if (on_surface && question->solid)
        answer.distance = float3_dot(nearest.offset, answer.gradient);
    return answer;
}
