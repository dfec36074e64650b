/* Writes an SRDF under which the saved URDF is checked as the model is. No pair is disabled because of its spheres. */
#include "io/robot/writers.h"
#include "robot/pair_rules.h"

typedef struct SrdfWriter {
    XmlEditor editor;
    const LwModel *model;
    PairRules wanted;  /* the model's rules */
    PairRules written; /* the rules that the copied text already states */
    Layout layout;
    bool *has_shapes; /* [links] */
} SrdfWriter;

/* Copies the rules of the SRDF that was read, but for those that disable a pair which has since been enabled. */
static void copy_rules(SrdfWriter *writer)
{
    for (const Element *row = writer->editor.root->first_child; row; row = row->next) {
        bool disables = strcmp(row->name, "disable_collisions") == 0;
        if (!disables && strcmp(row->name, "enable_collisions") != 0)
            continue;
        const char *first = xml_attribute(row, "link1"), *second = xml_attribute(row, "link2");
        int32_t a = first ? model_find_link(writer->model, first) : -1,
                b = second ? model_find_link(writer->model, second) : -1;
        if (a < 0 || b < 0)
            continue;
        uint8_t *written = pair_rule(&writer->written, a, b);
        if (disables && *pair_rule(&writer->wanted, a, b) == PAIR_ENABLED)
            xml_editor_drop(&writer->editor, row);
        else if (*written != PAIR_IGNORED)
            *written = disables ? PAIR_IGNORED : PAIR_ENABLED;
    }
}

static void write_rule(const SrdfWriter *writer, const char *tag, LinkPair pair, const char *reason)
{
    FILE *stream = writer->editor.stream;
    fprintf(stream, "\n  <%s", tag);
    write_attribute(stream, "link1", writer->model->links.items[pair.a].name);
    write_attribute(stream, "link2", writer->model->links.items[pair.b].name);
    fprintf(stream, " reason=\"%s\"/>", reason);
}

/* What is left unchecked without a rule is adjacent: fixed together, or in bodies that one movable joint joins. */
static void write_missing_rule(const SrdfWriter *writer, LinkPair pair)
{
    PairRule wanted = *pair_rule(&writer->wanted, pair.a, pair.b);
    bool checked = writer->layout.checked[(size_t)pair.a * writer->wanted.links + (size_t)pair.b];
    if (wanted == PAIR_DEFAULT && !checked && writer->has_shapes[pair.a] && writer->has_shapes[pair.b])
        write_rule(writer, "disable_collisions", pair, "Adjacent");
    else if (wanted != PAIR_DEFAULT && wanted != *pair_rule(&writer->written, pair.a, pair.b))
        write_rule(writer, wanted == PAIR_IGNORED ? "disable_collisions" : "enable_collisions", pair, "User");
}

static LwStatus write_rules(SrdfWriter *writer, LwError *error)
{
    const LwModel *model = writer->model;
    size_t links = model->links.count;
    LwModel saved = *model;
    saved.checks_neighbours = model_lists_neighbours(model);
    TRY(layout_build_unchosen(&saved, &writer->layout, error));
    TRY(pair_rules_read(model, &writer->wanted, error));
    writer->written = (PairRules){NEW_ARRAY(uint8_t, (links * links)), links};
    writer->has_shapes = NEW_ARRAY(bool, links);
    if (!writer->written.rules || !writer->has_shapes)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < model->spheres.count; i++)
        writer->has_shapes[model->spheres.items[i].link] |= model->spheres.items[i].radius >= 0.0f;
    for (size_t i = 0; i < model->solids.count; i++)
        writer->has_shapes[model->solids.items[i].link] = true;
    copy_rules(writer);
    xml_editor_enter(&writer->editor, writer->editor.root);
    for (int32_t a = 0; a < (int32_t)links; a++)
        for (int32_t b = a + 1; b < (int32_t)links; b++)
            write_missing_rule(writer, (LinkPair){a, b});
    xml_editor_leave(&writer->editor, writer->editor.root);
    return LW_OK;
}

LwStatus srdf_write(const LwModel *model, FILE *stream, LwError *error)
{
    SrdfWriter writer = {.model = model};
    TRY(xml_editor_begin(&writer.editor, model, model->srdf_text, stream, error));
    LwStatus status = write_rules(&writer, error);
    xml_editor_end(&writer.editor);
    layout_free(&writer.layout);
    free(writer.wanted.rules);
    free(writer.written.rules);
    free(writer.has_shapes);
    return status;
}
