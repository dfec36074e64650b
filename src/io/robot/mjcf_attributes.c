/* The values of an MJCF element's attributes, with its defaults. */
#include "io/robot/mjcf_document.h"
#include "io/text/document.h"

LwStatus mjcf_at(LwStatus status, const Element *element, LwError *error)
{
    if (status != LW_ERROR_ARGUMENT && status != LW_ERROR_INPUT)
        return status;
    const char *name = xml_attribute(element, "name");
    error_add_place(error, "%s%sline %zu: <%.40s%s%.100s%s>", element->file ? element->file : "",
                    element->file ? ": " : "", element->line, element->name, name ? " name=\"" : "", name ? name : "",
                    name ? "\"" : "");
    return as_input_error(status, error);
}

/* The nearest layer's element that has the attribute, or NULL. */
static const Element *giver(const MjcfLayer *layer, const char *name)
{
    for (; layer; layer = layer->under) {
        const char *text = xml_attribute(layer->element, name);
        if (text && text[strspn(text, " ")])
            return layer->element;
    }
    return NULL;
}

const char *mjcf_text(const MjcfLayer *layer, const char *name)
{
    return xml_attribute(giver(layer, name), name);
}

static bool is_usable_number(Word word, double *number)
{
    return word_number(word, number) && fabs(*number) < 1e30;
}

LwStatus mjcf_numbers(const MjcfLayer *layer, const char *name, double *numbers, int count, LwError *error)
{
    const Element *element = giver(layer, name);
    if (!element)
        return LW_OK;
    const char *text = xml_attribute(element, name);
    Scanner scanner = {text, 1};
    bool good = true;
    for (int i = 0; i < count; i++)
        good &= is_usable_number(scan_any_word(&scanner), numbers + i);
    if (good && !scan_any_word(&scanner).length)
        return LW_OK;
    return FAIL_AT(element, error, "%s=\"%.60s\" must be %d finite number%s", name, text, count, count > 1 ? "s" : "");
}

LwStatus mjcf_number_list(const Element *element, const char *name, MjcfNumbers *list, LwError *error)
{
    const char *text = xml_attribute(element, name);
    Scanner scanner = {text ? text : "", 1};
    for (Word word; (word = scan_any_word(&scanner)).length;) {
        double number;
        if (!is_usable_number(word, &number))
            return FAIL_AT(element, error, "\"%.*s\" in %s is not a finite number", WORD_SHOWN(word), name);
        if (list->count == MOST_VALUES)
            return FAIL_AT(element, error, "%s has more than the limit of %d numbers", name, MOST_VALUES);
        if (!LIST_PUSH(list, number))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

LwStatus mjcf_whole(const MjcfLayer *layer, const char *name, int32_t *whole, LwError *error)
{
    double number = *whole;
    TRY(mjcf_numbers(layer, name, &number, 1, error));
    if (number != floor(number) || number < INT32_MIN || number > INT32_MAX)
        return FAIL_AT(layer->element, error, "%s is %.10g; it must be a whole number of 32 bits", name, number);
    *whole = (int32_t)number;
    return LW_OK;
}

int mjcf_word_index(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (int index = 0; *words; words = strchr(words, ' ') + 1, index++)
        if (strcspn(words, " ") == length && strncmp(words, word, length) == 0)
            return index;
    return -1;
}

LwStatus mjcf_keyword(const MjcfLayer *layer, const char *name, const char *words, int *choice, LwError *error)
{
    const Element *element = giver(layer, name);
    if (!element)
        return LW_OK;
    int index = mjcf_word_index(words, xml_attribute(element, name));
    if (index < 0)
        return mjcf_at(fail_unknown(name, xml_attribute(element, name), words, error), element, error);
    *choice = index;
    return LW_OK;
}

LwStatus mjcf_flag(const MjcfLayer *layer, const char *name, bool *flag, LwError *error)
{
    int choice = *flag;
    TRY(mjcf_keyword(layer, name, "false true ", &choice, error));
    *flag = choice;
    return LW_OK;
}
