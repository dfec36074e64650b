"""ctypes knows nothing of the headers, so the C compiler is asked whether the package's declarations are theirs."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import leeway
from leeway import _batch, _geometry, _joints, _library, _obstacle, _render, _robot_binding, _structs
from leeway._errors import BY_STATUS

INCLUDE = Path(__file__).resolve().parents[2] / "include"
HEADERS = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in INCLUDE.glob("leeway/*.h")), flags=re.S)
STRUCTS = dict(re.findall(r"typedef struct (\w+) \{(.*?)\}", HEADERS, re.S))
SCALARS = {
    ctypes.c_int32: "int32_t",
    ctypes.c_uint32: "uint32_t",
    ctypes.c_int64: "int64_t",
    ctypes.c_uint64: "uint64_t",
    ctypes.c_float: "float",
    ctypes.c_double: "double",
    ctypes.c_char_p: "const char *",
    ctypes.c_char: "char",
    _structs.TYPES["warn"]: "LwWarn *",
    _structs.TYPES["progress"]: "LwProgress *",
}
POINTER_CLASS = 5  # of __builtin_classify_type


def assert_in_c(conditions):
    source = "#include <leeway/leeway.h>\n" + "".join(f'_Static_assert({one}, "{one}");\n' for one in conditions)
    command = [os.environ.get("CC", "cc"), "-fsyntax-only", f"-I{INCLUDE}", "-xc", "-"]
    compiled = subprocess.run(command, input=source, text=True, capture_output=True)
    assert compiled.returncode == 0, compiled.stderr


def has_type(expression, kind):
    if kind is None:
        return f"__builtin_types_compatible_p(__typeof__({expression}), void)"
    if kind is ctypes.c_void_p:
        return f"__builtin_classify_type({expression}) == {POINTER_CLASS}"
    if issubclass(kind, ctypes.Array):
        return f"sizeof({expression}) == {ctypes.sizeof(kind)} && {has_type(expression + '[0]', kind._type_)}"
    return f"__builtin_types_compatible_p(__typeof__({expression}), {SCALARS[kind]})"


def test_every_struct_has_the_fields_offsets_and_types_of_the_headers():
    assert STRUCTS.keys() == {name for name in vars(_structs) if name.startswith("Lw")}
    conditions = []
    for name, body in STRUCTS.items():
        struct = getattr(_structs, name)
        assert re.findall(r"(\w+)(?:\[\d+\])?\s*[,;]", body) == [field for field, _ in struct._fields_]
        conditions.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
        for field, kind in struct._fields_:
            conditions.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
            conditions.append(has_type(f"(({name} *)0)->{field}", kind))
    assert_in_c(conditions)


def test_every_function_has_the_signature_of_the_headers():
    declared = re.findall(r"^LW_API ([^(;]*?)(lw_\w+)\((.*?)\);", HEADERS, re.S | re.M)
    assert {name for _, name, _ in declared} == _library.SIGNATURES.keys()
    conditions = []
    for result, name, parameters in declared:
        parameters = [] if parameters == "void" else parameters.split(",")
        types = [re.sub(r"\w+(\[\d+\])?$", lambda end: "*" if end[1] else "", one.strip()) for one in parameters]
        kinds = [_structs.TYPES[kind] for kind in _library.SIGNATURES[name].split()]
        assert len(kinds) == 1 + len(types), name
        conditions += [has_type(f"({one})0", kind) for one, kind in zip([result, *types], kinds, strict=True)]
    assert_in_c(" ".join(one.split()) for one in conditions)


def test_constants_are_those_of_the_headers():
    constants = {
        **{f"LW_{kind.upper()}": number for number, kind in enumerate(_obstacle.KINDS, 1)},
        **{f"LW_FIELD_{name.upper()}": 1 << bit for bit, name in enumerate(_obstacle._SHAPE_FIELDS)},
        "LW_VIEW_ANGLES": _render._VIEW_ANGLES,
        "LW_VIEW_SLICE_X": _render._VIEW_SLICE_X,
        "LW_RENDER_MAX_SIDE": _render._MAX_SIDE,
        **{f"LW_JOINT_{kind.upper()}": number for number, kind in enumerate(_joints.JOINT_TYPES)},
        **{f"LW_QUATERNION_{order.upper()}": number for number, order in enumerate(_joints.QUATERNION_ORDERS)},
        "LW_BY_MUJOCO_VELOCITIES": _joints.DERIVATIVES.index("mujoco"),
        "LW_BY_PINOCCHIO_VELOCITIES": _joints.DERIVATIVES.index("pinocchio"),
        **{f"LW_{kind.upper()}": number for number, kind in enumerate(_geometry._NUMBERS)},
        **{f"LW_CHECKER_{name.upper()}": _batch.checker_bits([name]) for name in _batch.CHECKERS},
        "LW_ERROR_SYSTEM": max(BY_STATUS),
        "LW_NO_OBSTACLE": leeway.NO_OBSTACLE,
        "LW_BAD_INPUT": leeway.BAD_INPUT,
    }
    assert_in_c(f"{name} == {value}" for name, value in constants.items())
    assert {wish.upper() for wish in _robot_binding.ARRAYS_OF} == set(re.findall(r"LW_WANT_(\w+) =", HEADERS))


def test_version_is_that_of_the_headers():
    assert leeway.__version__ == ".".join(re.findall(r"#define LW_VERSION_\w+ (\d+)", HEADERS))
