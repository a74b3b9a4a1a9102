"""Writes the cpp blocks of some pages into one source file, each in a namespace of its own.

A block's types and functions, which end with a brace at the start of a line, stay outside the
function that holds the rest. context.hpp declares the variables that the blocks take for granted.
"""

import re
import sys
from pathlib import Path

includes = ['#include "docs/context.hpp"']
blocks = []
for page in map(Path, sys.argv[2:]):
    text = page.read_text(encoding="utf-8")
    includes += [
        f"#include {name}" for name in re.findall(r"^Include `(<.*?>)`", text, re.MULTILINE)
    ]
    for match in re.finditer(r"^```cpp\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        includes += re.findall(r"^#include.*", match[1], re.MULTILINE)
        code = re.sub(r"^#include.*", "", match[1], flags=re.MULTILINE)
        ends = [
            end.end()
            for end in re.finditer(
                r"^(?:template|struct|int main).*?^};?$", code, re.MULTILINE | re.DOTALL
            )
        ]
        outer, inner = code[: max(ends, default=0)], code[max(ends, default=0) :]
        line = text.count("\n", 0, match.start()) + 2
        blocks.append(
            f'namespace block{len(blocks)} {{\n#line {line} "{page.as_posix()}"\n'
            f"{outer} void run() {{ {inner} }} }}"
        )
source = [*includes, "using namespace virial;", *blocks]
Path(sys.argv[1]).write_text("\n".join(source) + "\n", encoding="utf-8")
