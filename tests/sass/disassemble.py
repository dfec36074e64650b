#!/usr/bin/env python3
"""Write the sm_90 kernels of an object file as C++ source: a sass::Listing (interpreter/listing.h) for each."""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

ARGUMENT_OFFSET = 0x210  # in constant bank 0
MOST_THREADS = 1024

INSTRUCTION = re.compile(r"\s+/\*[0-9a-f]+\*/\s+(.*?)\s*(?:\(\*.*\*\))?\s*;\s+/\* 0x([0-9a-f]{8})")
SOURCE_LINE = re.compile(r'\s+//## File "(.*?)", line (\d+)')
FUNCTION_HEAD = re.compile(r"(?:#define |[A-Za-z_].*?)\b(?!__launch_bounds__|__attribute__)([A-Za-z_]\w*)\(")

Frame = tuple[str, str]  # a function, and the file and line in it


@dataclass
class Code:
    """One kernel's instructions, with the tree of inlined calls that they came from."""

    sites: dict[tuple[int, Frame], int] = field(default_factory=dict)  # by caller and frame; they count from 1
    instructions: list[tuple[int, str, str]] = field(default_factory=list)  # site, encoded immediate, text
    labels: dict[str, int] = field(default_factory=dict)

    def site(self, frames: list[Frame]) -> int:
        """The site of a stack of frames, innermost first."""
        site = 0
        for frame in reversed(frames):
            site = self.sites.setdefault((site, frame), len(self.sites) + 1)
        return site

    def lines(self) -> Iterator[str]:
        for site, immediate, text in self.instructions:
            resolved = re.sub(r"`\((.*)\)", lambda label: hex(self.labels.get(label[1], 1)), text)
            yield f"{site} {immediate} {resolved.replace('.reuse', '')}"


@cache
def function_names(path: Path) -> list[str]:
    """For each line of a source file, the last function that began at the margin. The disassembler names none."""
    names = ["?"]
    for line in path.read_text().splitlines():
        head = FUNCTION_HEAD.match(line)
        names.append(head[1] if head else names[-1])
    return names


@cache
def frames_at(line: str, root: Path) -> list[Frame]:
    """The frame that a line of the disassembler's names, or none if it is in CUDA's own headers."""
    found = SOURCE_LINE.match(line)
    assert found, line
    # A compiler cache may have made the path relative to the build folder, which is the current one.
    path, number = Path(found[1]).resolve(), int(found[2])
    if not path.is_relative_to(root) or not path.exists():
        return []
    names = function_names(path)
    name = names[number] if number < len(names) else "?"  # the compiler has been seen to mix up two files
    return [(name, f"{path.relative_to(root)}:{number}")]


def read_code(section: str, root: Path) -> Code:
    code, site = Code(), 0
    frames: list[Frame] = []
    for line in section.splitlines():
        if line.startswith("\t//##"):
            frames += frames_at(line, root)
        elif found := INSTRUCTION.match(line):
            site, frames = code.site(frames) if frames else site, []
            code.instructions.append((site, found[2], found[1]))
        elif line.endswith(":"):
            code.labels[line[:-1]] = 16 * len(code.instructions)
            if line.startswith("$__internal"):
                site = code.site([(line[:-1].rpartition("$")[2], "(the compiler's subroutine)")])
    return code


def attribute(section: str, name: str, kernel: str | None = None) -> int:
    """The first number of an attribute in an .nv.info section, or 0. Give `kernel` where the section holds many."""
    owner = rf"\s+\S+\s+\.word\s+index@\({re.escape(kernel)}\)" if kernel else ""
    found = re.search(rf"EIATTR_{name}\n(?:.*\n){{3,5}}?\.L_\d+:{owner}\s+\S+\s+\.word\s+(0x\w+)", section)
    return int(found[1], 16) if found else 0


def size(section: str) -> int:
    return sum(map(int, re.findall(r"\.zero\s+(\d+)", section)))


def constant_banks(sections: dict[str, str], kernel: str) -> Iterator[str]:
    """Jump tables are in bank 2, and __constant__ variables in bank 3."""
    for bank, name in ((2, f".nv.constant2.{kernel}"), (3, ".nv.constant3")):
        data = [
            "0 " * int(values) if kind == "zero" else values.replace(",", "")
            for kind, values in re.findall(r"\.(byte|zero)\s+(.*)", sections.get(name, ""))
        ]
        yield " ".join([str(bank), *" ".join(data).split()])


def listings(disassembly: str, source: str, root: Path) -> Iterator[str]:
    parts = re.split(r"^//-+ (\S+) +-+$", disassembly, flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    kernels = [name.removeprefix(".text.") for name in sections if name.startswith(".text.")]
    for number, kernel in enumerate(kernels):
        code = read_code(sections[f".text.{kernel}"], root)
        sizes = [
            attribute(sections[".nv.info"], "REGCOUNT", kernel),
            attribute(sections[".nv.info"], "MIN_STACK_SIZE", kernel),
            size(sections[f".nv.constant0.{kernel}"]) - ARGUMENT_OFFSET,
            size(sections.get(f".nv.shared.{kernel}", "")),
            attribute(sections[f".nv.info.{kernel}"], "MAX_THREADS") or MOST_THREADS,
        ]
        sites = (f"{caller} {function} {place}" for caller, (function, place) in code.sites)
        tables = constant_banks(sections, kernel), sites, code.lines()
        texts = ['R"sass(' + "\n".join(lines) + ')sass"' for lines in tables]
        fields = ", ".join([f'"{kernel}"', f'"{source}"', *map(str, sizes), *texts])
        yield f"static const sass::Listing listing_{number} = {{{fields}}};"
        yield f"static const bool added_{number} = sass::add_listing(listing_{number});"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", type=Path, required=True, help="the folder of cuobjdump and nvdisasm")
    parser.add_argument("--source", required=True, help="the name of the .cu file")
    parser.add_argument("object", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    lines = ['#include "interpreter/listing.h"']
    with tempfile.TemporaryDirectory() as folder:
        extract = [options.tools / "cuobjdump", "--extract-elf", "all", options.object.resolve()]
        subprocess.run(extract, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        for cubin in Path(folder).iterdir():
            flags = ["--print-line-info-inline", "--print-instruction-encoding", "--no-dataflow"]
            disassembly = subprocess.check_output([options.tools / "nvdisasm", *flags, cubin], text=True)
            lines += listings(disassembly, options.source, Path(__file__).resolve().parents[2])
    options.output.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
