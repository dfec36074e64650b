/* What an SRDF says about collisions: the pairs of links that are checked, and how the robot stands in the world. */
#include "io/robot/robot_xml.h"
#include "robot/pair_rules.h"

typedef struct SrdfReader {
    const LwModel *model;
    PairRules rules;
    size_t unknown_count; /* of rules that name a link which the robot lacks */
    const char *first_unknown;
} SrdfReader;

/* Sets *link to -1 if the robot lacks it. */
static LwStatus read_link_name(SrdfReader *reader, const Element *row, const char *attribute, int32_t *link,
                               LwError *error)
{
    const char *name = xml_attribute(row, attribute);
    if (!name)
        return FAIL_INPUT(error, "line %zu: <%s> needs %s", row->line, row->name, attribute);
    if ((*link = model_find_link(reader->model, name)) < 0 && !reader->first_unknown)
        reader->first_unknown = name;
    return LW_OK;
}

static LwStatus read_pairs(SrdfReader *reader, const Element *robot, const char *tag, PairRule rule, LwError *error)
{
    EACH_CHILD(row, robot, tag) {
        LinkPair pair;
        TRY(read_link_name(reader, row, "link1", &pair.a, error));
        TRY(read_link_name(reader, row, "link2", &pair.b, error));
        if (pair.a >= 0 && pair.b >= 0)
            *pair_rule(&reader->rules, pair.a, pair.b) = (uint8_t)rule;
        else
            reader->unknown_count++;
    }
    return LW_OK;
}

/* In MoveIt's order, whatever the file's: a pair that is both enabled and disabled is disabled. */
static LwStatus read_rules(SrdfReader *reader, const Element *robot, LwError *error)
{
    TRY(refuse_misspelt_element(robot, "enable_collisions", error));
    EACH_CHILD(row, robot, "disable_default_collisions") {
        int32_t link;
        TRY(read_link_name(reader, row, "link", &link, error));
        reader->unknown_count += link < 0;
        for (int32_t other = 0; link >= 0 && other < (int32_t)reader->rules.links; other++)
            *pair_rule(&reader->rules, link, other) = PAIR_IGNORED;
    }
    TRY(read_pairs(reader, robot, "enable_collisions", PAIR_ENABLED, error));
    return read_pairs(reader, robot, "disable_collisions", PAIR_IGNORED, error);
}

/* MoveIt takes the first virtual joint whose child is the root link. */
static const Element *find_virtual_joint(const Element *robot, const LwModel *model)
{
    int32_t root = model_root(model);
    const char *root_name = model->cut_base.urdf_root ? model->cut_base.urdf_root
                            : root >= 0               ? model->links.items[root].name
                                                      : "";
    EACH_CHILD(joint, robot, "virtual_joint")
        if (xml_attribute(joint, "child_link") && strcmp(xml_attribute(joint, "child_link"), root_name) == 0)
            return joint;
    return xml_child(robot, "virtual_joint");
}

static LwStatus read_virtual_joint(const LoadContext *load, const Element *element, VirtualJoint *joint, LwError *error)
{
    const char *name = xml_attribute(element, "name"), *type = xml_attribute(element, "type"),
               *parent = xml_attribute(element, "parent_frame"), *child = xml_attribute(element, "child_link");
    if (!name || !type || !parent || !child) {
        warn(load, "line %zu: a <virtual_joint> needs a name, type, parent_frame and child_link; it is left out",
             element->line);
        return LW_OK;
    }
    Word type_word = scan_any_word(&(Scanner){type, 1});
    *joint = (VirtualJoint){text_copy(name), text_copy(parent + (*parent == '/')), text_copy(child),
                            word_is(type_word, "floating") ? VIRTUAL_FLOATING
                            : word_is(type_word, "planar") ? VIRTUAL_PLANAR
                                                           : VIRTUAL_FIXED};
    if (joint->type == VIRTUAL_FIXED && !word_is(type_word, "fixed"))
        warn(load,
             "line %zu: the virtual joint's type \"%.40s\" is not fixed, planar or floating; it is taken as fixed",
             element->line, type);
    return joint->name && joint->parent_frame && joint->child_link ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_robot(const LoadContext *load, const Element *robot, LwModel *model, LwError *error)
{
    if (xml_child(xml_child(robot, "link"), "collision") || xml_child(xml_child(robot, "joint"), "parent"))
        return FAIL_INPUT(error, "is a URDF, not an SRDF");
    model->checks_neighbours = true;
    SrdfReader reader = {.model = model};
    TRY(pair_rules_read(model, &reader.rules, error));
    LwStatus status = read_rules(&reader, robot, error);
    if (status == LW_OK)
        status = pair_rules_write(&reader.rules, model, error);
    free(reader.rules.rules);
    TRY(status);
    if (reader.unknown_count)
        warn(load, "%zu of its pairs name links that the robot lacks, such as \"%.100s\"", reader.unknown_count,
             reader.first_unknown);
    const Element *virtual_joint = find_virtual_joint(robot, model);
    return virtual_joint ? read_virtual_joint(load, virtual_joint, &model->virtual_joint, error) : LW_OK;
}

LwStatus srdf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error)
{
    return robot_xml_read(load, text, read_robot, model, &model->srdf_text, error);
}
