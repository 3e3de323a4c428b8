"""A lab's frames are its real pictures, and reach what the text names."""

from itertools import islice, pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.toy_lab import wave_lab

from siht_edu.course.book import filming, shots

NAMED = [{"height": 2.345, "count": 7, "shape": "cos"}, {"height": 2.345, "seed": 9}]


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    folder, lab = tmp_path_factory.mktemp("frames"), wave_lab()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(filming, "MOST_FRAMES", 14)
        return filming.film(lab, lab.settings, NAMED, folder), folder


def texts(film, frame):
    return [each["texts"][at] for each, at in zip(film["controls"], frame["at"], strict=True)]


def test_the_first_frame_is_the_start_and_named_frames_have_the_very_settings(filmed):
    film, _ = filmed
    assert [texts(film, film["frames"][k]) for k in [0, *film["named"]]] == [
        ["0.7", "3", "sin", "0"],
        ["2.345", "7", "cos", "0"],
        ["2.345", "3", "sin", "9"],
    ]


def test_new_seed_can_be_pressed_a_few_times_where_the_text_asks_for_it(filmed):
    film, _ = filmed
    settings = [texts(film, frame) for frame in film["frames"]]
    assert all(["2.345", "3", "sin", str(seed)] in settings for seed in range(4))


def test_a_frame_is_the_picture_of_the_real_lab_and_of_no_other_setting(filmed, tmp_path):
    film, folder = filmed
    assert len({frame["narrow"] for frame in film["frames"]}) == len(film["frames"])
    lab = wave_lab()
    lab.set(**NAMED[0])
    lab.save(tmp_path / "real.png")

    def pixels(path):
        return np.asarray(Image.open(path).convert("L").resize((220, 97), Image.BOX), float)

    real = pixels(tmp_path / "real.png")
    gaps = [np.mean((pixels(folder / frame["picture"]) - real) ** 2) for frame in film["frames"]]
    assert np.argmin(gaps) == film["named"][0]
    assert film["frames"][film["named"][0]]["alt"] == lab.description


def test_the_limit_is_marked_between_the_stops_on_either_side_of_it(filmed):
    film, _ = filmed
    stops = [float(text) for text in film["controls"][0]["texts"]]
    for frame in film["frames"]:
        limit, place = 1 / int(texts(film, frame)[1]), frame["marks"][0][0] * (len(stops) - 1)
        if stops[0] < limit < stops[-1]:
            assert stops[int(np.floor(place))] <= limit <= stops[int(np.ceil(place))]


@pytest.mark.parametrize(
    ("named", "cause"), [({"count": 13}, "unlucky"), ({"count": 501}, "500"), ({"size": 1}, "size")]
)
def test_a_named_setting_without_a_picture_is_an_error(named, cause, tmp_path):
    lab = wave_lab()
    with pytest.raises(ValueError, match=f"no picture at .*{cause}"):
        filming.film(lab, lab.settings, [named], tmp_path)


OPTIONS = {"a": range(201), "b": range(20), "c": range(3)}
SETTINGS = st.fixed_dictionaries({name: st.sampled_from(at) for name, at in OPTIONS.items()})


@given(SETTINGS, st.lists(SETTINGS, max_size=3))
def test_every_control_moves_and_named_settings_are_reached_in_any_order(start, named):
    frames = list(shots.essential(start, OPTIONS, named))
    for name in OPTIONS:
        assert any(at[name] != start[name] and at | {name: start[name]} == start for at in frames)
    for before, wanted in pairwise([start, *named]):
        for order in permutations(wanted):
            for count in (1, 2, 3):
                moved = {name: wanted[name] for name in order[:count]}
                assert start | moved in frames and before | moved in frames


@given(SETTINGS)
def test_the_ends_of_every_control_come_first(start):
    first = list(islice(shots.further(start, OPTIONS, []), 9))
    assert all(start | {name: at[end]} in first for name, at in OPTIONS.items() for end in (0, -1))


@pytest.mark.parametrize("keywords", ["step", "step=2 *", "step=print(1)", "step 0.1"])
def test_a_comment_holds_only_keywords_with_literals(keywords):
    with pytest.raises(ValueError, match="is not of the form"):
        shots.named_settings(f"Try <!-- set {keywords} -->")


def test_a_comment_that_is_quoted_as_code_names_nothing():
    assert not shots.named_settings("Write `<!-- set step=1 -->`, or\n```\n<!-- set x -->\n```")
