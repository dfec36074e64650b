#include "io/scene/scene_rules.h"

#include "base/escape.h"
#include "io/text/document_walk.h"

/* By LwVerdict and LwNameKind. */
static const char *const verdicts[] = {NULL, "allow", "forbid", "default", NULL};
static const char *const name_kinds[] = {NULL, "link", "obstacle", NULL};

/* ---- Into an environment ---- */

/* Sets *links to the model's links as the world's edits take them; NULL without a model. */
static LwStatus links_of_model(SceneReader *reader, LwRobotInfo *info, const LwRobotInfo **links, LwError *error)
{
    const LwModel *model = reader->robot.model;
    *links = model ? info : NULL;
    for (size_t link = reader->link_names.count; model && link < model->links.count; link++)
        if (!LIST_PUSH(&reader->link_names, model->links.items[link].name))
            return FAIL_MEMORY(error);
    *info = (LwRobotInfo){.link_names = reader->link_names.items, .link_count = (int32_t)reader->link_names.count};
    return LW_OK;
}

LwStatus scene_add_rule(SceneReader *reader, LwRuleDef def, LwError *error)
{
    Env *env = scene_last_env(reader);
    LwRobotInfo info;
    const LwRobotInfo *links;
    TRY(links_of_model(reader, &info, &links, error));
    TRY(as_input_error(rule_def_check(&def, error), error));
    TRY(as_input_error(rule_def_resolve(&def, env, 1, links, error), error));
    bool pads = def.a_kind == LW_NAME_OBSTACLE && rule_def_pads(&def);
    for (ptrdiff_t index = -1; pads && (index = env_next_named(env, def.a, index)) >= 0;)
        env_pad(env, (size_t)index, def.padding);
    return rule_def_changes(&def, env, &reader->rules) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus scene_apply_rules(SceneReader *reader, LwError *error)
{
    Env *env = scene_last_env(reader);
    RuleSet *changed;
    if (!reader->rules.count)
        return LW_OK;
    if (!rule_set_change(env->rules, env, reader->rules.items, reader->rules.count, &changed))
        return FAIL_MEMORY(error);
    rule_set_release(env_swap_rules(env, changed));
    reader->rules.count = 0;
    return LW_OK;
}

/* ---- Reading ---- */

/* Leaves *number alone if the key is absent. */
static LwStatus read_word(const cJSON *object, const char *key, const char *const *words, uint32_t *number,
                          LwError *error)
{
    const char *word;
    char known[64] = "";
    if (!member(object, key))
        return LW_OK;
    TRY(read_text(member(object, key), key, &word, error));
    for (*number = 1; words[*number]; ++*number) {
        if (strcmp(words[*number], word) == 0)
            return LW_OK;
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s ", words[*number]);
    }
    return fail_unknown(key, word, known, error);
}

static LwStatus read_rule(SceneReader *reader, const cJSON *object, LwError *error)
{
    LwRuleDef def = {.size = sizeof def};
    const cJSON *margin = member(object, "margin"), *padding = member(object, "padding");
    TRY(check_keys(object, "a b verdict margin padding a_kind b_kind ", "", error));
    TRY(read_text(member(object, "a"), "a", &def.a, error));
    /* A rule about `a` alone allows far more, so a `b` that was left blank must not turn into one. */
    if (cJSON_GetObjectItemCaseSensitive(object, "b"))
        TRY(read_text(cJSON_GetObjectItemCaseSensitive(object, "b"), "b", &def.b, error));
    TRY(read_word(object, "verdict", verdicts, &def.verdict, error));
    TRY(read_word(object, "a_kind", name_kinds, &def.a_kind, error));
    TRY(read_word(object, "b_kind", name_kinds, &def.b_kind, error));
    if (margin)
        TRY(read_number(margin, "margin", &def.margin, error));
    if (padding)
        TRY(read_number(padding, "padding", &def.padding, error));
    def.flags = (margin ? LW_RULE_MARGIN_GIVEN : 0) | (padding ? LW_RULE_PADDING_GIVEN : 0);
    return scene_add_rule(reader, def, error);
}

LwStatus scene_read_rules(SceneReader *reader, const cJSON *rules, LwError *error)
{
    if (rules && !cJSON_IsArray(rules))
        return FAIL_INPUT(error, RULES " must be a list, such as [{a: hand, b: table, verdict: allow}]");
    int index = 0;
    EACH_ITEM(rule, rules) {
        LwStatus status = read_rule(reader, rule, error);
        if (status != LW_OK) {
            error_add_place(error, RULES "[%d]", index);
            return status;
        }
        index++;
    }
    return scene_apply_rules(reader, error);
}

static LwStatus read_link(SceneReader *reader, const cJSON *value, const char *what, const char **name, LwError *error)
{
    LwRobotInfo info;
    const LwRobotInfo *links;
    int32_t link;
    TRY(read_text(value, what, name, error));
    TRY(links_of_model(reader, &info, &links, error));
    return links ? as_input_error(robot_info_need_link(links, *name, &link, error), error) : LW_OK;
}

LwStatus scene_read_hold(SceneReader *reader, const cJSON *object, LwObstacleDef *def, LwError *error)
{
    const cJSON *touch_links = member(object, "touch_links");
    if (member(object, "padding"))
        TRY(read_number(member(object, "padding"), "padding", &def->padding, error));
    if (member(object, "link"))
        TRY(read_link(reader, member(object, "link"), "link", &def->link, error));
    if (touch_links && !cJSON_IsArray(touch_links))
        return FAIL_INPUT(error, "touch_links must be a list of names");
    reader->touch_links.count = 0;
    EACH_ITEM(item, touch_links) {
        const char *name;
        TRY(read_link(reader, item, "each of touch_links", &name, error));
        if (!LIST_PUSH(&reader->touch_links, name))
            return FAIL_MEMORY(error);
    }
    def->touch_links = reader->touch_links.items;
    def->touch_link_count = (int32_t)reader->touch_links.count;
    return LW_OK;
}

/* ---- Writing ---- */

/* Nothing for NULL. */
static void write_text_key(FILE *stream, const char *key, const char *text)
{
    if (!text)
        return;
    fprintf(stream, ", \"%s\": ", key);
    write_json_text(stream, text);
}

/* Nothing for 0. */
static void write_length_key(FILE *stream, const char *key, float length)
{
    char text[32];
    format_float(text, length);
    if (length != 0.0f)
        fprintf(stream, ", \"%s\": %s", key, text);
}

bool write_rules(FILE *stream, const Env *env, bool first)
{
    bool opened = false;
    const Rule *rule;
    for (size_t cursor = 0; (rule = env_next_rule(env, &cursor)); opened = true) {
        LwRuleDef def = rule_def_of(env, rule);
        if (!opened)
            fprintf(stream, "%s\n    \"" RULES "\": [", first ? "" : ",");
        fprintf(stream, "%s\n      {\"a\": ", opened ? "," : "");
        write_json_text(stream, def.a);
        write_text_key(stream, "b", def.b);
        write_text_key(stream, "verdict", verdicts[def.verdict]);
        write_length_key(stream, "margin", def.margin);
        write_length_key(stream, "padding", def.padding);
        write_text_key(stream, "a_kind", name_kinds[def.a_kind]);
        write_text_key(stream, "b_kind", name_kinds[def.b_kind]);
        fputs("}", stream);
    }
    fputs(opened ? "\n    ]" : "", stream);
    return opened;
}

void write_hold(FILE *stream, const LwObstacleDef *def)
{
    write_length_key(stream, "padding", def->padding);
    write_text_key(stream, "link", def->link);
    for (int32_t i = 0; i < def->touch_link_count; i++) {
        fputs(i ? ", " : ", \"touch_links\": [", stream);
        write_json_text(stream, def->touch_links[i]);
    }
    fputs(def->touch_link_count ? "]" : "", stream);
}
