"""The test command of the README needs nothing but the extra `test`."""

import subprocess
import sys
from pathlib import Path

COLLECT = """
import sys, pytest
sys.modules.update(dict.fromkeys(["playwright", "selenium"]))
sys.exit(pytest.main(["--collect-only", "-m", "browser", "-q", "tests/browser"]))
"""


def test_the_browser_tests_are_collected_without_their_drivers():
    subprocess.run([sys.executable, "-c", COLLECT], cwd=Path(__file__).parents[1], check=True)
