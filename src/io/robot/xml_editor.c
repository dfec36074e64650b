#include "base/escape.h"
#include "io/robot/writers.h"

#include <ctype.h>

void write_attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    write_xml_text(stream, value);
    fputc('"', stream);
}

static void copy_up_to(Splice *splice, size_t end)
{
    fwrite(splice->text + splice->done, 1, end - splice->done, splice->stream);
    splice->done = end;
}

static size_t before_blanks(const Splice *splice, size_t place)
{
    while (place > splice->done && isspace((unsigned char)splice->text[place - 1]))
        place--;
    return place;
}

LwStatus splice_begin(Splice *splice, const LwModel *model, const char *text, FILE *stream, LwError *error)
{
    *splice = (Splice){stream, text ? text : "<robot>\n</robot>\n"};
    TRY(xml_parse(splice->text, &splice->root, error));
    const char *declared = strncmp(splice->text, "<?xml", 5) == 0 ? strstr(splice->text, "?>") : NULL,
               *wide = strcasestr(splice->text, "utf-16");
    if (!text) {
        fputs("<?xml version=\"1.0\"?>\n<robot", stream);
        write_attribute(stream, "name", model->name ? model->name : "robot");
        splice->done = strlen("<robot");
    } else if (declared && wide && wide < declared) { /* it was turned into UTF-8 when it was read */
        fputs("<?xml version=\"1.0\"", stream);
        splice->done = (size_t)(declared - text);
    }
    return LW_OK;
}

void splice_drop(Splice *splice, const Element *element)
{
    copy_up_to(splice, before_blanks(splice, element->begin));
    splice->done = element->end;
}

/* As <name/>. */
static bool is_empty_tag(const Splice *splice, const Element *element)
{
    return splice->text[element->end - 2] == '/';
}

void splice_enter(Splice *splice, const Element *element)
{
    if (is_empty_tag(splice, element)) {
        copy_up_to(splice, element->end - 2);
        fputc('>', splice->stream);
        splice->done = element->end;
        return;
    }
    size_t end_tag = element->end - 1;
    while (splice->text[end_tag] != '<')
        end_tag--;
    copy_up_to(splice, before_blanks(splice, end_tag));
}

void splice_leave(Splice *splice, const Element *element)
{
    if (is_empty_tag(splice, element))
        fprintf(splice->stream, "\n%s</%s>", element->parent ? "  " : "", element->name);
}

void splice_end(Splice *splice)
{
    fputs(splice->text + splice->done, splice->stream);
    xml_free(splice->root);
}
