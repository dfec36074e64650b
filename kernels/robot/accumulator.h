/* What is found for each lane against the world, or against the robot itself. */
#pragma once

#include "robot/chord_error.h"
#include "shapes/contact.h"

typedef struct Finding {
    /* Only a distance under this matters: the least so far, or the activation distance. In collide mode, minus
     * infinity once there is a collision. */
    Lanes limit;
    Lanes cost, deepest;
    Ints link, other; /* the other is a slot or a link */
    /* Distance mode: what pulls on which bodies. The other one is pulled the opposite way. */
    Ints body, other_body;
    Vec3 start, move, gradient;
    Lanes time;
    /* Edges: the stretch is not certain to be free; it comes within the tolerance; it does so from its start. */
    Mask unsure, blocked, blocked_here;
} Finding;

LW_INLINE Finding finding_start(float limit)
{
    Mask none = lanes_of(0.0f) < 0.0f;
    Finding finding = {
        lanes_of(limit), lanes_of(0.0f), lanes_of(INFINITY), ints_of(-1),    ints_of(-1), ints_of(-1), ints_of(-1),
        vec3_zero(),     vec3_zero(),    vec3_zero(),        lanes_of(0.0f), none,        none,        none};
    return finding;
}

/* One sphere's contact with an obstacle or another sphere. */
typedef struct Meeting {
    Contact contact; /* less the radii, with its gradient in the world */
    Vec3 start, move;
    int32_t link, other, body, other_body; /* no other body, -1, for an obstacle */
    Bending bending;
} Meeting;

LW_INLINE void name_meeting(Finding *finding, Mask lanes, const Meeting *meeting)
{
    finding->link = ints_select(lanes, ints_of(meeting->link), finding->link);
    finding->other = ints_select(lanes, ints_of(meeting->other), finding->other);
}

LW_INLINE void fold_stretch(const Rows *rows, Finding *finding, Mask lanes, const Meeting *meeting)
{
    /* Half of the tolerance is kept back for the distance's own error. */
    float tolerance = 0.5f * rows->args->tolerance;
    Lanes farthest = meeting->contact.distance + meeting->bending.stray - finding->limit;
    Mask blocked = lanes & (farthest < tolerance);
    Mask here = lanes & (lanes_of(2.0f * meeting->bending.stray + meeting->bending.travel) < tolerance);
    name_meeting(finding, here | (mask_not(finding->blocked_here) & (blocked | (lanes & mask_not(finding->unsure)))),
                 meeting);
    finding->unsure = finding->unsure | lanes;
    finding->blocked = finding->blocked | blocked | here;
    finding->blocked_here = finding->blocked_here | here;
}

LW_OUTLINE void fold_cost(const Rows *rows, Style style, Finding *finding, Mask lanes, const Meeting *meeting)
{
    const RobotArgs *args = rows->args;
    Contact contact = meeting->contact;
    contact.distance = lanes_select(lanes, contact.distance, lanes_of(LARGEST_LENGTH));
    name_meeting(finding, lanes & (contact.distance < finding->deepest), meeting);
    finding->deepest = lanes_min(finding->deepest, contact.distance);

    Term term = cost_term(contact, meeting->other_body < 0 ? args->query.limit : args->self_limit, args->query.weight);
    if (style.swept && args->query.dt)
        term = term_times_speed(term, meeting->move, rows->dt);
    finding->cost = finding->cost + term.value;
    if (!args->out.gradient)
        return;
    add_force(rows, 0, meeting->body, meeting->start, term.gradient);
    if (meeting->other_body >= 0) /* along the same line, so the same point serves */
        add_force(rows, 0, meeting->other_body, meeting->start, vec3_negate(term.gradient));
    if (style.swept)
        add_force(rows, 1, meeting->body, vec3_add(meeting->start, meeting->move), term.gradient_next);
}

/* For the lanes where the distance is under the limit; for an edge, less the straying. */
LW_INLINE void fold_meeting(const Rows *rows, Style style, Finding *finding, Mask lanes, const Meeting *meeting)
{
    if (style.edge) {
        fold_stretch(rows, finding, lanes, meeting);
    } else if (style.mode == MODE_COST) {
        fold_cost(rows, style, finding, lanes, meeting);
    } else {
        name_meeting(finding, lanes, meeting);
        finding->limit = lanes_select(
            lanes, style.mode == MODE_COLLIDE ? lanes_of(-INFINITY) : meeting->contact.distance, finding->limit);
    }
    if (style.mode != MODE_DISTANCE)
        return;
    finding->body = ints_select(lanes, ints_of(meeting->body), finding->body);
    finding->other_body = ints_select(lanes, ints_of(meeting->other_body), finding->other_body);
    finding->start = vec3_select(lanes, meeting->start, finding->start);
    finding->gradient = vec3_select(lanes, meeting->contact.gradient, finding->gradient);
    if (style.swept) {
        finding->move = vec3_select(lanes, meeting->move, finding->move);
        finding->time = lanes_select(lanes, meeting->contact.time, finding->time);
    }
}

/* Distance mode: turns the nearest meeting into wrenches, in these lanes. */
LW_OUTLINE void pull_on_bodies(const Rows *rows, bool swept, const Finding *finding, Mask lanes)
{
    for (int32_t body = 1; body < rows->args->robot.body_count; body++) {
        Lanes share =
            lanes_one_if(lanes & (finding->body == body)) - lanes_one_if(lanes & (finding->other_body == body));
        if (!mask_any(share != 0.0f))
            continue;
        add_force(rows, 0, body, finding->start, vec3_scale(finding->gradient, share * (1.0f - finding->time)));
        if (swept)
            add_force(rows, 1, body, vec3_add(finding->start, finding->move),
                      vec3_scale(finding->gradient, share * finding->time));
    }
}

/* A held sphere goes as a group of its own, whose index is beyond the robot's spheres. */
LW_INLINE Float4 group_sphere(const RobotParams *robot, const Group *group, uint32_t index)
{
    return index < (uint32_t)robot->sphere_count ? lw_ldg(robot->spheres + index) : group->bound;
}
