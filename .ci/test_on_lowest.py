"""The lower bounds are the versions under test. Run by `elsewhere.py lowest`."""

from importlib.metadata import requires, version

from packaging.requirements import Requirement
from packaging.version import Version

EXTRAS = ["classroom", "present"]
ON_COLAB = {"ipython"}  # nbgrader needs a later one, so `elsewhere.py colab` tests this bound


def test_no_other_package_has_raised_a_requirement_above_its_bound():
    raised = {
        needed.name: version(needed.name)
        for needed in map(Requirement, requires("siht-edu"))
        if not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in EXTRAS)
        for bound in needed.specifier
        if bound.operator == ">=" and Version(version(needed.name)) != Version(bound.version)
    }
    assert raised.keys() <= ON_COLAB, raised
