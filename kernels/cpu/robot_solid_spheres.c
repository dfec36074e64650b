/* Where spheres take part in a solid's pairs: the robot's spheres against a solid, and a solid's cover on a move. */
#include "cpu/robot/samples.h"
#include "cpu/robot/solid_check.h"

/* A sphere of a body, in the frame of another body at each moment. */
LW_INLINE Spheres sphere_seen(const Transform seen[2], bool moves, Float4 sphere, float chord_error)
{
    Vec3 centre = vec3_of(float4_xyz(sphere)), start = transform_point(seen, centre);
    return (Spheres){start, moves ? vec3_sub(transform_point(seen + 1, centre), start) : vec3_zero(),
                     lanes_of(sphere.w), vec3_zero(), chord_error};
}

/* The solid is an obstacle that stands still in its body's frame. */
void ISA_NAME(check_group_against_solid)(SolidCheck *check, const SphereGroup *group, SolidShape shape, float margin)
{
    const RobotBatch *batch = check->batch;
    const RobotParams *robot = &batch->args->robot;
    const RobotSolid *solid = shape.solid;
    const Checker checker = (Checker)solid->checker;
    const bool edge = check->variant.edge;
    Transform seen[2];
    for (int moment = 0; moment <= (int)edge; moment++)
        seen[moment] = body_seen_from(batch, moment, solid->body, group->body);
    ChordBound chord = {0.0f, 0.0f};
    if (edge)
        chord = group_chord_seen_from(batch, group, solid->body, common_body_of(robot, group->body, solid->body),
                                      check->visit.width);
    margin += solid->self_margin;
    Spheres ball = sphere_seen(seen, edge, group->bound, chord.error);
    Lanes reach = check_limit(check) + margin;
    uint32_t lanes =
        open_lanes(check) &
        bits_under(path_bound(checker, &solid->proxy, &ball, edge, ball.radius + chord.error, reach), reach);
    margin += group->self_margin;
    for (uint32_t index = group->first; lanes && index < group->end; index++) {
        Float4 own = group_sphere(robot, group, index);
        Spheres sphere = sphere_seen(seen, edge, own, chord.error);
        reach = check_limit(check) + (own.w + margin + chord.error);
        uint32_t close =
            lanes & bits_under(path_bound(checker, &solid->proxy, &sphere, edge, lanes_of(chord.error), reach), reach);
        if (!close)
            continue;
        Contact contact = obstacle_contact(checker, &solid->proxy, &sphere, edge, close, reach,
                                           check->variant.mode == MODE_COLLIDE && !edge && own.w + margin >= 0.0f);
        close &= bits_under(contact.distance, reach);
        Transform viewer = body_transform(batch, 0, solid->body);
        contact.distance -= own.w + margin;
        contact.gradient = axes_combine(viewer.axes, contact.gradient);
        PairContact pair = {contact,
                            transform_point(&viewer, sphere.start),
                            vec3_zero(),
                            group_name(batch->args, group),
                            solid->link,
                            group->body,
                            solid->body,
                            chord,
                            .shapes = {sphere_shape(batch->args, index), shape.number, own.w + margin}};
        if (close)
            ISA_NAME(reduce_solid_pair)(check, close, &pair);
    }
}

void ISA_NAME(sweep_cover)(SolidCheck *check, const NearSolids *near, int lane)
{
    const RobotBatch *batch = check->batch;
    Transform poses[2];
    for (int moment = 0; moment < 2; moment++) {
        Transform body = body_transform(batch, moment, near->own.solid->body);
        poses[moment] = transform_of_lane(&body, (uint32_t)lane);
    }
    float limit = check->accumulator->limit[lane], least = limit;
    PairContact pair;
    for (int first = 0; first < COVER_BALLS; first += LW_LANES) {
        CoverBalls cover = cover_balls(near->own.cover, first);
        Vec3 start = transform_point(poses, cover.centre);
        Spheres balls = {start, vec3_sub(transform_point(poses + 1, cover.centre), start), cover.outer + near->margin,
                         vec3_of(lane_group_pick_vec3(batch->anchor, lane)), 0.0f};
        Lanes reach = balls.radius + least;
        uint32_t close = bits_under(path_bound(near->checker, near->proxy, &balls, true, lanes_of(0.0f), reach), reach);
        if (!close)
            continue;
        Contact contact = obstacle_contact(near->checker, near->proxy, &balls, true, close, reach, false);
        Lanes distances = lanes_select_bits(close, contact.distance - balls.radius, lanes_of(INFINITY));
        if (lanes_least(distances) >= least)
            continue;
        least = lanes_least(distances);
        int ball = lowest_bit(bits_at_most(distances, lanes_of(least)) | 1u << (LW_LANES - 1));
        pair =
            solid_pair_contact(near, (Contact){lanes_of(least), vec3_of(lane_group_pick_vec3(contact.gradient, ball)),
                                               lanes_of(contact.time[ball])});
        pair.start = vec3_of(lane_group_pick_vec3(balls.start, ball));
        pair.move = vec3_of(lane_group_pick_vec3(balls.move, ball));
        pair.shapes.radius = balls.radius[ball];
    }
    if (least < limit)
        ISA_NAME(reduce_solid_pair)(check, 1u << lane, &pair);
}
