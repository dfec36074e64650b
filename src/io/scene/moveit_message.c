/* The small ROS messages inside a planning scene, as Robowflex and both versions of ROS write them. */
#include "io/scene/moveit.h"

#include <stdarg.h>
#include <stdio.h>

LwStatus moveit_read_vector(const cJSON *value, const char *name, double *numbers, int count, LwError *error)
{
    static const char *const keys[] = {"x", "y", "z", "w"};
    float checked[4];
    bool named = cJSON_IsObject(value);
    TRY(named ? check_keys(value, "x y z ", count > 3 ? "w " : "", error)
              : read_numbers(value, name, checked, count, error));
    for (int i = 0; i < count; i++) {
        const cJSON *item = named ? cJSON_GetObjectItemCaseSensitive(value, keys[i]) : cJSON_GetArrayItem(value, i);
        numbers[i] = 0.0; /* as in any ROS message, what is left out is zero */
        if (!item)
            continue;
        TRY(read_number(item, keys[i], checked, error));
        if (!isfinite(checked[0]))
            return FAIL_INPUT(error, "%s has %g for %s; it must be finite", name, item->valuedouble, keys[i]);
        numbers[i] = item->valuedouble;
    }
    return LW_OK;
}

LwStatus moveit_read_pose(const cJSON *value, Pose *pose, LwError *error)
{
    double xyz[3] = {0.0}, q[4] = {0.0};
    const char *place_key = member(value, "position") ? "position" : "translation";
    const char *turn_key = member(value, "orientation") ? "orientation" : "rotation";
    const cJSON *place = member(value, place_key), *turn = member(value, turn_key);
    if (value)
        TRY(check_keys(value, "position orientation ", "translation rotation ", error));
    if ((member(value, "position") && member(value, "translation")) ||
        (member(value, "orientation") && member(value, "rotation")))
        return FAIL_INPUT(error, "a pose has position and orientation, or translation and rotation, but not both");
    if (place)
        TRY(moveit_read_vector(place, place_key, xyz, 3, error));
    if (turn)
        TRY(moveit_read_vector(turn, turn_key, q, 4, error));
    bool no_axis = q[0] == 0.0 && q[1] == 0.0 && q[2] == 0.0;
    if (!no_axis && cJSON_IsObject(turn) && !member(turn, "w"))
        return FAIL_INPUT(error, "%s has no w, which ROS 1 would take as 0 and ROS 2 as 1; give it", turn_key);
    /* MoveIt too reads the zeros of an unset message as no rotation. */
    *pose = pose_normalised((Pose){xyz[0], xyz[1], xyz[2], no_axis ? 1.0 : q[3], q[0], q[1], q[2]});
    return isfinite(pose->qw + pose->qx + pose->qy + pose->qz) ? LW_OK
                                                               : FAIL_INPUT(error, "%s has no length", turn_key);
}

LwStatus moveit_read_frame(const cJSON *value, const char **frame, LwError *error)
{
    const char *name = "";
    if (value)
        TRY(read_text(value, value->string, &name, error));
    name += strspn(name, "/");
    *frame = *name ? name : NULL;
    return LW_OK;
}

LwStatus moveit_read_header(const cJSON *message, const char **frame, LwError *error)
{
    const cJSON *header = member(message, "header");
    if (header)
        TRY(within("header", check_keys(header, "frame_id stamp seq ", "", error), error));
    return moveit_read_frame(member(header, "frame_id"), frame, error);
}

LwStatus moveit_read_list(const cJSON *message, const char *key, int most, const cJSON **list, LwError *error)
{
    *list = member(message, key);
    if (*list && !cJSON_IsArray(*list))
        return FAIL_INPUT(error, "%s must be a list", key);
    int count = cJSON_GetArraySize(*list);
    if (count > most)
        return FAIL_INPUT(error, "it has more than the limit of %d %s", most, key);
    const char *last = text_of(cJSON_GetArrayItem(*list, count - 1));
    if (last && strcmp(last, "...") == 0)
        return FAIL_INPUT(error, "%s is cut short with \"...\"; use ros2 topic echo --full-length", key);
    return LW_OK;
}

LwStatus moveit_not_applied(const PlanningScene *scene, LwError *error, const char *format, ...)
{
    char text[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!scene->reader->load.warn)
        return FAIL_INPUT(error, "%s. To read it all the same, set warn in LwSceneDef", text);
    warn(&scene->reader->load, "%s", text);
    return LW_OK;
}
