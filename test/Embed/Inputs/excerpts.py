"""Checks that each line of C, C++ and CMake in a page is in a folder's files."""

import re
import sys
from pathlib import Path

page, folder = map(Path, sys.argv[1:])
code = "".join("".join(file.read_text().split()) for file in folder.iterdir())
blocks = re.findall(r"```(?:c|c\+\+|cmake)\n(.*?)```", page.read_text(), re.DOTALL)
assert len(blocks) >= 3
for line in "".join(blocks).splitlines():
    assert "".join(line.split()) in code, line
