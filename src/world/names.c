#include "world/names.h"

#include "base/text.h"

static bool is_part_of(const char *part, const char *name)
{
    size_t length = strlen(name);
    if (!part || strncmp(part, name, length) != 0 || part[length] != '/')
        return false;
    const char *number = part + length + 1;
    return *number && !number[strspn(number, "0123456789")];
}

ptrdiff_t env_next_named(const Env *env, const char *name, ptrdiff_t after)
{
    ptrdiff_t whole = env_find_name(env, name);
    if (whole >= 0)
        return after < 0 ? whole : -1;
    for (size_t index = (size_t)(after + 1); index < env->obstacles.count; index++)
        if (is_part_of(env->obstacles.items[index].name, name))
            return (ptrdiff_t)index;
    return -1;
}

void suggest(Suggestion *suggestion, const char *name)
{
    int slips = slips_between(suggestion->wanted, name);
    if (!suggestion->nearest || slips < suggestion->slips)
        *suggestion = (Suggestion){suggestion->wanted, name, slips};
}

void suggest_obstacles(Suggestion *suggestion, const Env *env)
{
    for (size_t index = 0; index < env->obstacles.count; index++)
        if (env->obstacles.items[index].name)
            suggest(suggestion, env->obstacles.items[index].name);
}

void suggest_links(Suggestion *suggestion, const LwRobotInfo *robot)
{
    for (int32_t link = 0; robot && link < robot->link_count; link++)
        suggest(suggestion, robot->link_names[link]);
}

LwStatus fail_with_suggestion(const Suggestion *suggestion, const char *what, LwError *error)
{
    if (!suggestion->nearest)
        return FAIL_ARGUMENT(error, "there is no %s \"%.100s\"", what, suggestion->wanted);
    return FAIL_ARGUMENT(error, "there is no %s \"%.100s\"; did you mean \"%.100s\"?", what, suggestion->wanted,
                         suggestion->nearest);
}

int32_t robot_info_link(const LwRobotInfo *robot, const char *name)
{
    int32_t link = robot->link_count - 1;
    while (link >= 0 && strcmp(robot->link_names[link], name) != 0)
        link--;
    return link;
}

LwStatus robot_info_need_link(const LwRobotInfo *robot, const char *name, int32_t *link, LwError *error)
{
    if ((*link = robot_info_link(robot, name)) >= 0)
        return LW_OK;
    Suggestion suggestion = {name};
    suggest_links(&suggestion, robot);
    return fail_with_suggestion(&suggestion, "link", error);
}

/* Edits may run beside a query, so this reads only what the gate protects, and suggests no obstacles. */
LwStatus world_check_robot(const LwWorld *world, const LwRobotInfo *robot, LwError *error)
{
    for (size_t i = 0; i < world->named.links.count; i++) {
        const NamedLink *named = world->named.links.items + i;
        int32_t link;
        if (named->env_count && robot_info_need_link(robot, named->name, &link, error) != LW_OK) {
            error_add_place(error, "the world's rules or held objects do not suit the robot");
            return LW_ERROR_ARGUMENT;
        }
    }
    return LW_OK;
}
