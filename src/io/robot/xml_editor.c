#include "base/escape.h"
#include "io/robot/writers.h"

#include <ctype.h>

void write_attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    write_xml_text(stream, value);
    fputc('"', stream);
}

static void copy_up_to(XmlEditor *editor, size_t end)
{
    fwrite(editor->text + editor->done, 1, end - editor->done, editor->stream);
    editor->done = end;
}

static size_t before_blanks(const XmlEditor *editor, size_t place)
{
    while (place > editor->done && isspace((unsigned char)editor->text[place - 1]))
        place--;
    return place;
}

LwStatus xml_editor_begin(XmlEditor *editor, const LwModel *model, const char *text, FILE *stream, LwError *error)
{
    *editor = (XmlEditor){stream, text ? text : "<robot>\n</robot>\n"};
    TRY(xml_parse(editor->text, &editor->root, error));
    if (!text) {
        fputs("<?xml version=\"1.0\"?>\n<robot", stream);
        write_attribute(stream, "name", model->name ? model->name : "robot");
        editor->done = strlen("<robot");
    }
    return LW_OK;
}

void xml_editor_drop(XmlEditor *editor, const Element *element)
{
    copy_up_to(editor, before_blanks(editor, element->begin));
    editor->done = element->end;
}

/* Whether it is written as <name/>. */
static bool is_empty_tag(const XmlEditor *editor, const Element *element)
{
    return editor->text[element->end - 2] == '/';
}

void xml_editor_enter(XmlEditor *editor, const Element *element)
{
    if (is_empty_tag(editor, element)) {
        copy_up_to(editor, element->end - 2);
        fputc('>', editor->stream);
        editor->done = element->end;
        return;
    }
    size_t end_tag = element->end - 1;
    while (editor->text[end_tag] != '<')
        end_tag--;
    copy_up_to(editor, before_blanks(editor, end_tag));
}

void xml_editor_leave(XmlEditor *editor, const Element *element)
{
    if (is_empty_tag(editor, element))
        fprintf(editor->stream, "\n%s</%s>", element->parent ? "  " : "", element->name);
}

void xml_editor_end(XmlEditor *editor)
{
    fputs(editor->text + editor->done, editor->stream);
    xml_free(editor->root);
}
