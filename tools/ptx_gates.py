#!/usr/bin/env python3
"""Holds nvcc's output to the rules that keep the kernels fast, and prints each kernel's size.

It reads the PTX that a build with tests keeps. With --ptxas, it also assembles that for the registers and spills.
"""

import argparse
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

KERNELS = Path(__file__).resolve().parent.parent / "kernels"
# Their kernels write Params, so they cannot read them through the read-only cache.
EDITING_FILES = "edits", "map"
# Its kernels call functions, which pass pointers of unknown kind and keep a small stack in local memory.
CALLING_FILE = "robot_solids"
MOST_SPILLED_BY_CALLS = 1024
PROXY_LOADS = 3  # an ObstacleProxy's three axes, which every query reads
INSTRUCTION_BYTES = 16


@dataclass
class Kernel:
    symbol: str
    file: str
    code: str  # its PTX, and that of every function in its file that is not a kernel
    variables: list[str]
    registers: int
    shared_bytes: int
    spilled_bytes: int
    instructions: int

    def count(self, pattern: str) -> int:
        return len(re.findall(pattern, self.code))

    @property
    def edits(self) -> bool:
        return self.file in EDITING_FILES

    @property
    def calls(self) -> bool:
        return self.file == CALLING_FILE


def plain_load(kernel: Kernel) -> str | None:
    loads = re.findall(r"\bld\.global[\w.:]+" if kernel.calls else r"\bld\.[\w.:]+", kernel.code)
    plain = [load for load in loads if not re.search(r"\.(param|shared|local|const|nc|ca|cg|cs)\b", load)]
    if kernel.edits or not plain:
        return None
    return f"{len(plain)} loads such as {plain[0]}; read Params with lw_ldg, and State with __ldca, __ldcg or __ldcs"


def narrow_records(kernel: Kernel) -> str | None:
    wide = kernel.count(r"\bld\.global\.nc\.(v4\.[usfb]32|v2\.[usb]64)")
    if kernel.edits or wide >= PROXY_LOADS:
        return None
    return f"only {wide} 16-byte ld.global.nc; align records to 16 bytes and load them whole"


def local_memory(kernel: Kernel) -> str | None:
    if kernel.calls or not kernel.count(r"\.local\b"):
        return None
    return "an array is indexed at run time; unroll, or use shared memory"


def doubles(kernel: Kernel) -> str | None:
    return "a constant lacks its f, or a function is the double one" if kernel.count(r"\.f64\b") else None


def module_variable(kernel: Kernel) -> str | None:
    used = [name for name in kernel.variables if name in kernel.code]
    return f"{used[0]}; pass it in the kernel's argument" if used else None


def spills(kernel: Kernel) -> str | None:
    if kernel.spilled_bytes <= (MOST_SPILLED_BY_CALLS if kernel.calls else 0):
        return None
    return f"{kernel.spilled_bytes} bytes at {kernel.registers} registers"


GATES: list[Callable[[Kernel], str | None]] = [
    plain_load,
    narrow_records,
    local_memory,
    doubles,
    module_variable,
    spills,
]


def section_sizes(elf: bytes) -> dict[str, int]:
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    entry_bytes, count, names_index = struct.unpack_from("<HHH", elf, 0x3A)
    sections = [struct.unpack_from("<I20xQQ", elf, table + i * entry_bytes) for i in range(count)]
    names = elf[sections[names_index][1] :]
    return {names[name : names.index(0, name)].decode(): size for name, _, size in sections}


def assemble(ptxas: str, ptx: Path, architecture: str) -> tuple[str, dict[str, int]]:
    """Returns what ptxas says, and the size of each section that it makes."""
    with tempfile.NamedTemporaryFile() as cubin:
        command = [ptxas, "-v", f"-arch={architecture}", str(ptx), "-o", cubin.name]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stderr + done.stdout, section_sizes(Path(cubin.name).read_bytes())


def total(pattern: str, text: str) -> int:
    return sum(int(number) for number in re.findall(pattern, text))


def read_kernels(ptxas: str | None, folder: Path, file: str, architecture: str | None) -> list[Kernel]:
    kept = [*folder.glob(f"{file}.ptx"), *folder.glob(f"{file}.compute_*.ptx")]
    if not kept:
        sys.exit(f"{folder} has no PTX for {file}.cu; run ./dev build first")
    ptx = max(kept, key=lambda path: path.stat().st_mtime)
    text = re.sub(r"//.*", "", ptx.read_text())
    report, sizes = (
        assemble(ptxas, ptx, architecture or re.findall(r"\.target (sm_\w+)", text)[0]) if ptxas else ("", {})
    )
    reports = {part.split("'")[0]: part for part in report.split("Compiling entry function '")[1:]}
    variables = re.findall(r"^(?:\.\w+ )?\.(?:global|const) (?:\.\w+ (?:\d+ )?)+([\w$]+)", text, re.MULTILINE)
    parts = re.split(r"^(?:\.\w+ )?\.(?=entry |func )", text, flags=re.MULTILINE)[1:]
    functions = "".join(part for part in parts if part.startswith("func "))
    entries = {re.findall(r"[\w$]+", part)[1]: part for part in parts if part.startswith("entry ")}
    return [
        Kernel(
            symbol,
            file,
            code + functions,
            variables,
            registers=total(r"Used (\d+) registers", reports.get(symbol, "")),
            shared_bytes=total(r"(\d+) bytes smem", reports.get(symbol, "")),
            spilled_bytes=total(r"(\d+) bytes spill stores", reports.get(symbol, "")),
            instructions=sizes.get(f".text.{symbol}", 0) // INSTRUCTION_BYTES,
        )
        for symbol, code in entries.items()
    ]


def readable(symbol: str) -> str:
    """Such as query_kernel<0, 0, 1>, where each number is an enumerator of the template's parameter."""
    name = subprocess.run(["c++filt", "-p", symbol], capture_output=True, text=True, check=True).stdout.strip()
    return re.sub(r"^void |\(anonymous namespace\)::|_INTERNAL\w+::|\(\w+\)(?=\d)", "", name)


def violations(kernel: Kernel) -> dict[str, str]:
    return {gate.__name__: why for gate in GATES if (why := gate(kernel))}


def check(kernels: list[Kernel]) -> list[str]:
    if assembled := any(kernel.registers for kernel in kernels):
        print("| Kernel | Registers | Shared bytes | Instructions |\n|---|--:|--:|--:|")
    problems = [] if kernels else ["no kernel was found"]
    for name, kernel in sorted(((readable(kernel.symbol), kernel) for kernel in kernels), key=lambda row: row[0]):
        if assembled:
            print(f"| `{name}` | {kernel.registers} | {kernel.shared_bytes} | {kernel.instructions} |")
        problems += [f"{kernel.file}.cu: {name}: {gate}: {why}" for gate, why in violations(kernel).items()]
    return problems


def check_planted(kernels: list[Kernel]) -> list[str]:
    found = {kernel.symbol: list(violations(kernel)) for kernel in kernels}
    wanted = {gate.__name__: [gate.__name__] for gate in GATES}
    wanted["clean"] = []
    return [
        f"{name} breaks {found.get(name)}, not {gates}" for name, gates in wanted.items() if found.get(name) != gates
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="default: kernels/cuda/*.cu")
    parser.add_argument("--ptx", type=Path, default=Path("build/ptx"), help="the folder of kept PTX")
    parser.add_argument("--ptxas", help="its path; assembling takes a minute or two")
    parser.add_argument("--arch", help="such as sm_90; default the one that the PTX was made for")
    parser.add_argument("--planted", action="store_true", help="each gate must fail on the kernel of its name alone")
    given = parser.parse_args()
    sources = given.sources or sorted(KERNELS.glob("cuda/*.cu"))
    kernels = [kernel for source in sources for kernel in read_kernels(given.ptxas, given.ptx, source.stem, given.arch)]
    problems = check_planted(kernels) if given.planted else check(kernels)
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
