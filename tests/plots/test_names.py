from hypothesis import given
from hypothesis import strategies as st

from siht_edu.plots.names import shortened

PARTS = st.lists(st.sampled_from(["a", "b", " ", "…", " #2", "x" * 9]), max_size=8).map("".join)


@given(st.lists(PARTS, max_size=12), st.integers(8, 20))
def test_cut_names_fit_and_differ_exactly_where_the_names_do(names, most):
    pairs = set(zip(names, short := shortened(names, most), strict=True))
    assert len(pairs) == len(set(names)) == len(set(short))
    assert all(cut == name if len(name) <= most else len(cut) <= most for name, cut in pairs)
