/* Drake's collision filter groups in a URDF. A group holds links and other groups, and names the groups whose links
 * its own are not checked against, which may include itself. */
#include "io/robot/robot_xml.h"
#include "robot/pair_rules.h"

/* Far above any real robot. Excluding two groups takes up to links^2 steps, so their total is limited as well. */
enum { MOST_GROUPS = 1024, MOST_GROUP_STEPS = 1 << 28 };

typedef struct FilterGroup {
    const Element *element;
    const char *name;
    LIST(int32_t) links, nested, excluded; /* its own links, its member groups, and the groups that it ignores */
    size_t visit;                          /* the last search that reached it */
} FilterGroup;

typedef struct FilterGroups {
    const LoadContext *load;
    const LwModel *model;
    LIST(FilterGroup) groups;
    size_t visit, steps;
    bool *members[2]; /* [links] each: the links of the two groups that are being excluded */
    PairRules rules;
} FilterGroups;

static int32_t find_group(const FilterGroups *all, const char *name)
{
    for (size_t i = 0; i < all->groups.count; i++)
        if (strcmp(all->groups.items[i].name, name) == 0)
            return (int32_t)i;
    return -1;
}

static LwStatus list_groups(FilterGroups *all, const Element *robot, LwError *error)
{
    EACH_CHILD(element, robot, "drake:collision_filter_group") {
        const char *name = xml_attribute(element, "name"), *ignore = xml_attribute(element, "ignore");
        if (ignore && strcmp(ignore, "true") == 0)
            continue;
        if (all->groups.count == MOST_GROUPS)
            return FAIL_INPUT(error, "it has more than the limit of %d collision filter groups", MOST_GROUPS);
        if (!name || find_group(all, name) >= 0)
            warn(all->load, "line %zu: a collision filter group needs a name of its own; it is left out",
                 element->line);
        else if (!LIST_PUSH(&all->groups, (FilterGroup){element, name}))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

/* The link or group that an element inside a group names. If there is none, its pairs stay checked. */
static int32_t find_named(const FilterGroups *all, const Element *element, bool is_link)
{
    const char *name = xml_attribute(element, is_link ? "link" : "name");
    int32_t index = !name ? -1 : is_link ? model_find_link(all->model, name) : find_group(all, name);
    if (index < 0)
        warn(all->load, "line %zu: there is no %s \"%.100s\", so this <%s> is left out", element->line,
             is_link ? "link" : "collision filter group", name ? name : "", element->name);
    return index;
}

static bool read_group(const FilterGroups *all, FilterGroup *group)
{
    int32_t index;
    EACH_CHILD(element, group->element, "drake:member")
        if ((index = find_named(all, element, true)) >= 0 && !LIST_PUSH(&group->links, index))
            return false;
    EACH_CHILD(element, group->element, "drake:member_group")
        if ((index = find_named(all, element, false)) >= 0 && !LIST_PUSH(&group->nested, index))
            return false;
    EACH_CHILD(element, group->element, "drake:ignored_collision_filter_group")
        if ((index = find_named(all, element, false)) >= 0 && !LIST_PUSH(&group->excluded, index))
            return false;
    return true;
}

/* Groups may contain each other in a cycle. */
static void mark_members(FilterGroups *all, FilterGroup *group, bool *members)
{
    if (group->visit == all->visit)
        return;
    group->visit = all->visit;
    all->steps += group->links.count + group->nested.count;
    for (size_t i = 0; i < group->links.count; i++)
        members[group->links.items[i]] = true;
    for (size_t i = 0; i < group->nested.count; i++)
        mark_members(all, all->groups.items + group->nested.items[i], members);
}

static LwStatus exclude(FilterGroups *all, FilterGroup *first, FilterGroup *second, LwError *error)
{
    size_t links = all->rules.links;
    for (int side = 0; side < 2; side++) {
        memset(all->members[side], 0, links);
        all->visit++;
        mark_members(all, side ? second : first, all->members[side]);
    }
    for (int32_t a = 0; a < (int32_t)links; a++) {
        all->steps += all->members[0][a] ? links : 1;
        for (int32_t b = 0; all->members[0][a] && b < (int32_t)links; b++)
            if (all->members[1][b])
                *pair_rule(&all->rules, a, b) = PAIR_IGNORED;
    }
    return all->steps <= MOST_GROUP_STEPS
               ? LW_OK
               : FAIL_INPUT(error, "its collision filter groups take more than the limit of %d steps",
                            MOST_GROUP_STEPS);
}

static LwStatus apply_groups(FilterGroups *all, LwModel *model, LwError *error)
{
    FilterGroup *groups = all->groups.items;
    for (size_t i = 0; i < all->groups.count; i++)
        if (!read_group(all, groups + i))
            return FAIL_MEMORY(error);
    for (int side = 0; side < 2; side++)
        if (!(all->members[side] = NEW_ARRAY(bool, model->links.count)))
            return FAIL_MEMORY(error);
    TRY(pair_rules_read(model, &all->rules, error));
    for (size_t i = 0; i < all->groups.count; i++)
        for (size_t other = 0; other < groups[i].excluded.count; other++)
            TRY(exclude(all, groups + i, groups + groups[i].excluded.items[other], error));
    return pair_rules_write(&all->rules, model, error);
}

LwStatus drake_read_filter_groups(const LoadContext *load, const Element *robot, LwModel *model, LwError *error)
{
    FilterGroups all = {load, model};
    LwStatus status = list_groups(&all, robot, error);
    if (status == LW_OK && all.groups.count)
        status = apply_groups(&all, model, error);
    for (size_t i = 0; i < all.groups.count; i++) {
        free(all.groups.items[i].links.items);
        free(all.groups.items[i].nested.items);
        free(all.groups.items[i].excluded.items);
    }
    free(all.groups.items);
    free(all.members[0]);
    free(all.members[1]);
    free(all.rules.rules);
    return status;
}
