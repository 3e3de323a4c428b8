"""The test command of the README needs nothing but the extra `test`."""

import ast
from pathlib import Path

ONLY_FOR_DEVELOPERS = {"build", "filelock", "mypy", "playwright", "rattler", "selenium"}


def test_every_file_can_be_collected_without_the_extra_dev():
    for path in Path(__file__).parent.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", node.names[0].name)
                assert module.partition(".")[0] not in ONLY_FOR_DEVELOPERS, path
