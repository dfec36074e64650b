/* Bytes into text: stated encodings, stray bytes and zero bytes. */
#include "scratch.h"

SUITE(decoding);

static void keep_warning(void *context, const char *message)
{
    (void)context;
    snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n", message);
}

static bool has_link(LwModel *model, const char *name)
{
    cr_assert(model, "%s", last_error.message);
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu"), NULL);
    LwRobot *robot = lw_robot_create(device, model, NULL, &last_error);
    cr_assert(robot, "%s", last_error.message);
    bool found = lw_robot_find_link(robot, name, NULL) >= 0;
    lw_robot_release(robot);
    lw_device_release(device);
    lw_model_release(model);
    return found;
}

static LwModel *read_model(const char *path)
{
    warnings[0] = 0;
    return lw_model_create(LW_DEF(LwModelDef, .path = path, .warn = keep_warning), &last_error);
}

#define ROBOT(link)                     \
    "<robot name='r'><link name='" link \
    "'><collision><geometry><sphere radius='1'/></geometry></collision></link></robot>"
#define DECLARED(encoding) "<?xml version='1.0' encoding='" encoding "'?>\n"

Test(decoding, a_stray_byte_in_a_comment_leaves_names_alone)
{
    put("r.urdf", "<!-- one -->\n<!-- caf\xe9 -->\n" ROBOT("\u00e9paule"));
    cr_expect(has_link(read_model("r.urdf"), "\u00e9paule"));
    EXPECT_SAYS(warnings, "r.urdf: line 2 has a byte that is not UTF-8");
}

Test(decoding, xml_is_read_in_the_encoding_that_it_declares)
{
    const char *const cases[][2] = {
        {DECLARED("ISO-8859-1") ROBOT("\xe9paule"), "\u00e9paule"},
        {DECLARED("windows-1252") ROBOT("\x80"), "\u20ac"},
        {DECLARED("Shift_JIS") ROBOT("\x98\x72"), "\u8155"},
        {"\xef\xbb\xbf" DECLARED("ISO-8859-1") ROBOT("\u00e9paule"), "\u00e9paule"},
        {DECLARED("utf-16") ROBOT("\u00e9paule"), "\u00e9paule"},
        {DECLARED("ANSI") ROBOT("arm"), "arm"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put("r.urdf", "%s", cases[i][0]);
        cr_expect(has_link(read_model("r.urdf"), cases[i][1]), "%s", cases[i][0]);
        cr_expect_str_empty(warnings);
    }
    LwModel *from_string =
        lw_model_create(LW_DEF(LwModelDef, .text = DECLARED("ISO-8859-1") ROBOT("\u00e9paule")), &last_error);
    cr_expect(has_link(from_string, "\u00e9paule"));
}

Test(decoding, a_converted_file_is_saved_without_its_old_declaration)
{
    put("r.urdf", DECLARED("ISO-8859-1") ROBOT("\xe9paule"));
    cr_assert_eq(shell("$LEEWAY fit r.urdf --spheres 1 --out fitted"), 0, "%s", contents("err"));
    cr_expect(has_link(read_model("fitted/robot.urdf"), "\u00e9paule"));
}

Test(decoding, names_that_differ_only_in_stray_bytes_stay_apart)
{
    put("a.yml", "plane: {t\xe4r: {}, t\xfcr: {}}");
    LwWorld *world = read_scene("a.yml");
    cr_expect_eq(lw_obstacle_find(world, 0, "t\ufffdE4r", NULL), 0);
    cr_expect_eq(lw_obstacle_find(world, 0, "t\ufffdFCr", NULL), 1);
    EXPECT_SAYS(warnings, "line 1");
}

Test(decoding, only_xml_may_end_in_zero_bytes)
{
    const char whole[] = ROBOT("arm") "\n\0\n", split[] = ROBOT("arm") "\0<more/>", scene[] = "plane: {a: {}}\n\0";
    put_bytes("r.urdf", whole, sizeof whole);
    cr_expect(has_link(read_model("r.urdf"), "arm"));
    cr_assert_eq(shell("iconv -t UTF-16 <r.urdf >wide.urdf"), 0);
    cr_expect(has_link(read_model("wide.urdf"), "arm"));
    put_bytes("r.urdf", split, sizeof split);
    cr_expect_null(read_model("r.urdf"));
    EXPECT_SAYS(last_error.message, "line 1 has a zero byte");
    put_bytes("a.yml", scene, sizeof scene);
    expect_file_refused("a.yml", "line 2 has a zero byte");
}
