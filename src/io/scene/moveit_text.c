/* MoveIt's .scene text, as PlanningScene::saveGeometryToStream writes it: a name, the objects, and a full stop. */
#include "io/scene/moveit.h"

#include <strings.h>

typedef struct TextReader {
    SceneReader *reader;
    Scanner scanner;
    bool has_object_poses; /* and subframes; older files have neither */
} TextReader;

static bool starts_with_marker(const char *line)
{
    size_t length = strcspn(line, " \t\r\n");
    return length == 1 && (*line == '*' || *line == '.');
}

/* Under another name, such a file is told from JSON and YAML by a marker that follows its first line. */
bool is_scene_text(const char *path, const char *text)
{
    bool is_named = strcasecmp(path_extension(path), "scene") == 0;
    if (!is_named && *text && strchr("{/#", *text))
        return false;
    Scanner scanner = {text};
    for (int lines = 0; is_named || lines < 2;) {
        if (starts_with_marker(scanner.at + (is_named ? strspn(scanner.at, " \t") : 0)))
            return true;
        lines += scan_word(&scanner).length > 0;
        if (!scan_next_line(&scanner))
            break;
    }
    return false;
}

static LwStatus fail_cut_short(LwError *error)
{
    return FAIL_INPUT(error, "the file is cut short; its last line must be a full stop");
}

/* A group of numbers may start anywhere but stays on one line, so that a missing number cannot shift the rest. */
static LwStatus read_group(TextReader *text, const char *what, double *numbers, int count, LwError *error)
{
    for (int i = 0; i < count; i++) {
        Word word = i ? scan_word(&text->scanner) : scan_any_word(&text->scanner);
        if (!word.length && !*text->scanner.at)
            return fail_cut_short(error);
        if (!word.length)
            return FAIL_INPUT(error, "%s must be %d numbers on one line", what, count);
        if (!word_number(word, numbers + i) || !(fabs(numbers[i]) < 1e30))
            return FAIL_INPUT(error, "\"%.*s\" in %s is not a finite number", WORD_SHOWN(word), what);
    }
    return LW_OK;
}

static LwStatus read_floats(TextReader *text, const char *what, float *floats, int count, LwError *error)
{
    double numbers[4] = {0.0};
    TRY(read_group(text, what, numbers, count, error));
    for (int i = 0; i < count; i++)
        floats[i] = (float)numbers[i];
    return LW_OK;
}

/* Each is a whole number under `limit`. */
static LwStatus read_wholes(TextReader *text, const char *what, int32_t *wholes, int count, size_t limit,
                            LwError *error)
{
    double numbers[3] = {0.0};
    TRY(read_group(text, what, numbers, count, error));
    for (int i = 0; i < count; i++) {
        if (numbers[i] < 0.0 || numbers[i] >= (double)limit || numbers[i] != floor(numbers[i]))
            return FAIL_INPUT(error, "%s has %.10g; it must be a whole number, from 0 and under %zu", what, numbers[i],
                              limit);
        wholes[i] = (int32_t)numbers[i];
    }
    return LW_OK;
}

static LwStatus read_pose(TextReader *text, Pose *pose, LwError *error)
{
    double p[3] = {0.0}, q[4] = {0.0};
    TRY(read_group(text, "a position", p, 3, error));
    TRY(read_group(text, "a quaternion, x y z w,", q, 4, error));
    /* MoveIt takes a quaternion of zeros for no rotation. */
    bool is_unset = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] == 0.0;
    *pose = pose_normalised((Pose){p[0], p[1], p[2], is_unset ? 1.0 : q[3], q[0], q[1], q[2]});
    return LW_OK;
}

static LwStatus read_soup(TextReader *text, Soup *soup, LwError *error)
{
    int32_t counts[2] = {0}, corners[3] = {0};
    TRY(read_wholes(text, "the count of vertices and triangles", counts, 2, MOST_FILE_FACES + 1, error));
    for (int32_t i = 0; i < counts[0]; i++) {
        float vertex[3] = {0.0f};
        TRY(read_floats(text, "a vertex", vertex, 3, error));
        if (!LIST_PUSH(&soup->vertices, float3_at(vertex)))
            return FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < counts[1]; i++) {
        TRY(read_wholes(text, "a triangle", corners, 3, soup->vertices.count, error));
        TRY(soup_add_polygon(soup, corners, 3, error));
    }
    return LW_OK;
}

static LwStatus read_mesh(TextReader *text, Known **known, LwError *error)
{
    Soup soup = {0};
    LwStatus status = read_soup(text, &soup, error);
    if (status == LW_OK)
        status = scene_mesh_from_soup(text->reader, &soup, known, error);
    soup_free(&soup);
    return status;
}

/* A plane leaves its coefficients in `numbers`. */
static LwStatus read_geometry(TextReader *text, LwObstacleDef *def, float numbers[4], Known **known, LwError *error)
{
    Word type = scan_any_word(&text->scanner);
    if (word_is(type, "box")) {
        def->kind = LW_CUBOID;
        return read_floats(text, "the size of a box", def->dims, 3, error);
    }
    if (word_is(type, "sphere")) {
        def->kind = LW_SPHERE;
        return read_floats(text, "the radius of a sphere", &def->radius, 1, error);
    }
    if (word_is(type, "cylinder")) {
        TRY(read_floats(text, "the radius and length of a cylinder", numbers, 2, error));
        def->kind = LW_CYLINDER;
        def->radius = numbers[0];
        def->height = numbers[1];
        return LW_OK;
    }
    if (word_is(type, "plane")) {
        def->kind = LW_PLANE;
        return read_floats(text, "the equation of a plane", numbers, 4, error);
    }
    if (word_is(type, "mesh")) {
        def->kind = LW_MESH;
        return read_mesh(text, known, error);
    }
    return type.length
               ? FAIL_INPUT(error, "\"%.*s\" is not box, sphere, cylinder, plane or mesh; give a cone as a mesh",
                            WORD_SHOWN(type))
               : fail_cut_short(error);
}

static LwStatus read_shape(TextReader *text, const char *name, Pose object, LwError *error)
{
    LwObstacleDef def = {.size = sizeof def, .name = name};
    Known *known = NULL;
    float numbers[4] = {0.0f}, colour[4];
    Pose pose;
    TRY(read_geometry(text, &def, numbers, &known, error));
    TRY(read_pose(text, &pose, error));
    TRY(read_floats(text, "a colour", colour, 4, error));
    if (def.kind == LW_PLANE)
        TRY(moveit_plane_pose(&text->reader->load, name, numbers, &pose, error));
    pose_to_floats(pose_times(object, pose), def.pose);
    def.mesh = known ? known->mesh : NULL;
    return scene_append(text->reader, &def, known, error);
}

/* Passes over the rest of the line, and returns it without the blanks around it. */
static Word rest_of_line(Scanner *scanner)
{
    const char *start = scanner->at + strspn(scanner->at, " \t"), *end = scanner->at = start + strcspn(start, "\n");
    while (end > start && strchr(" \t\r", end[-1]))
        end--;
    return (Word){start, (int)(end - start)};
}

static LwStatus skip_subframes(TextReader *text, LwError *error)
{
    int32_t count = 0;
    Pose pose;
    TRY(read_wholes(text, "the count of subframes", &count, 1, MOST_VALUES, error));
    for (int32_t i = 0; i < count; i++) {
        scan_any_word(&text->scanner);
        rest_of_line(&text->scanner);
        TRY(read_pose(text, &pose, error));
    }
    return LW_OK;
}

static LwStatus read_object(TextReader *text, Word id, LwError *error)
{
    Pose pose = POSE_IDENTITY;
    int32_t count = 0;
    if (text->has_object_poses)
        TRY(read_pose(text, &pose, error));
    TRY(read_wholes(text, "the count of shapes", &count, 1, MOST_OBSTACLES, error));
    for (int32_t i = 0; i < count; i++) {
        char *name =
            count == 1 ? text_format("%.*s", id.length, id.text) : text_format("%.*s/%d", id.length, id.text, i);
        LwStatus status = name ? read_shape(text, name, pose, error) : FAIL_MEMORY(error);
        free(name);
        TRY(status);
    }
    return text->has_object_poses ? skip_subframes(text, error) : LW_OK;
}

/* The line after an object's name is a position in the newer form, and a count in the older. */
static bool is_position_next(Scanner scanner)
{
    scan_any_word(&scanner);
    return scan_word(&scanner).length > 0;
}

static LwStatus read_objects(TextReader *text, Word *id, LwError *error)
{
    enum { MOST_ID_BYTES = 1024 };
    Scanner *scanner = &text->scanner;
    if (*scanner->at == '*' && starts_with_marker(scanner->at))
        return FAIL_INPUT(error, "the first line is the scene's name, so an object cannot start there");
    rest_of_line(scanner);
    for (bool is_first = true;; is_first = false) {
        Word marker = scan_any_word(scanner);
        *id = (Word){0};
        if (word_is(marker, "."))
            return scan_any_word(scanner).length
                       ? FAIL_INPUT(error, "there is more after the full stop that ends the scene")
                       : LW_OK;
        if (!word_is(marker, "*"))
            return marker.length
                       ? FAIL_INPUT(
                             error,
                             "\"%.*s\" stands where \"* NAME\" or the final full stop should; is a count too low?",
                             WORD_SHOWN(marker))
                       : fail_cut_short(error);
        *id = rest_of_line(scanner);
        if (!id->length || id->length > MOST_ID_BYTES)
            return FAIL_INPUT(error, "an object needs a name of 1 to %d bytes", MOST_ID_BYTES);
        text->has_object_poses = is_first ? is_position_next(*scanner) : text->has_object_poses;
        TRY(read_object(text, *id, error));
    }
}

LwStatus scene_read_text(SceneReader *reader, const char *contents, LwError *error)
{
    TextReader text = {reader, {contents, 1}};
    Word id = {0};
    LwStatus status = read_objects(&text, &id, error);
    if (status != LW_OK && id.length)
        error_add_place(error, "object \"%.*s\"", WORD_SHOWN(id));
    if (status != LW_OK)
        error_add_place(error, "line %zu", text.scanner.line);
    return status;
}
