"""What notebooks show, as an XML parser reads it, and the keys that they complete."""

from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

import cistern

MARKUP = '<img src=x onerror="alert(1)">&amp; $x$'


def rows_of(shown):
    page = ElementTree.fromstring(shown._repr_html_().encode())
    assert {element.tag for element in page.iter()} <= {"div", "b", "code", "table", "tr", "td"}
    assert not any((element.text or "").strip() for element in page.iter() if element.tag != "code")
    return [[cell.text or "" for cell in line.iter("code")]
            for line in page.iter() if line.tag in ("tr", "b")]


@pytest.fixture
def series(tmp_path):
    for number in range(0, 80, 10):
        with h5py.File(tmp_path / f"sim_{number}.h5", "w") as file:
            step = file.create_group(f"data/{number}")
            step.create_dataset("fields/T", data=np.arange(24.0).reshape(3, 8), compression="gzip")
            step["fields/T"].attrs["units"] = "K"
            step.update(energy=1.5, atoms=np.zeros(0, [("id", "u4"), ("x", "f4")]))
            step.create_group("empty")
            step.attrs["time"] = number / 4
    return cistern.Series(tmp_path / "sim")


def test_a_series_an_iteration_and_a_dataset_show_what_they_hold(series):
    contents = [["fields/T", "float64", "(3, 8)", "K"], ["energy", "float64", "1.5", ""],
                ["empty"], ["time", "17.5"]]
    for shown, expected in [
            (series, [["Iterations: 8"], ["0, 10, 20, 30, 40, 50, ... 70"], *contents]),
            (series[70], contents),
            (series[70]["fields"], [["T", "float64", "(3, 8)", "K"]]),
            (series[70]["atoms"], [["axes", "(0)"]]),
            (series[70]["fields/T"], [["filters", "gzip"], ["units", "K"],
                                      ["0.0, 1.0, 2.0, 3.0, 4.0, 5.0, ..."]])]:
        rows = rows_of(shown)
        assert [row for row in expected if row not in rows] == []


def test_keys_complete(series):
    assert series._ipython_key_completions_() == list(range(0, 80, 10))
    step = series[0]
    assert step._ipython_key_completions_() == ["atoms", "empty", "energy", "fields", "fields/T"]
    assert step["fields"]._ipython_key_completions_() == ["T"]
    assert step["atoms"]._ipython_key_completions_() == ["id", "x"]
    assert step.attrs._ipython_key_completions_() == ["time"]


def test_text_from_a_file_stays_text(tmp_path):
    with h5py.File(tmp_path / "<b>_0.h5", "w") as file:
        step = file.create_group("data/0")
        step[MARKUP] = MARKUP
        step[MARKUP].attrs.update({MARKUP: MARKUP, "units": MARKUP})
        step[b"\xff\x1b"] = 1
    series = cistern.Series(tmp_path / "<b>")
    assert [MARKUP, "object", MARKUP, MARKUP] in rows_of(series)
    assert ["\\udcff\\x1b", "int64", "1", ""] in rows_of(series)
    assert [MARKUP, MARKUP] in rows_of(series[0][MARKUP])


def test_a_page_is_short_however_much_there_is(tmp_path):
    with h5py.File(tmp_path / "many.h5", "w") as file:
        file.update({f"{number:04}": number for number in range(1000)})
        file.attrs.update(text="long" * 10**4, numbers=np.arange(5000))
        file.create_dataset("huge", (10**5,) * 3, "f8", chunks=(8,) * 3)
    file = cistern.open_file(tmp_path / "many.h5")
    assert ["and 901 more"] in rows_of(file) and len(file._repr_html_()) < 30_000
    assert rows_of(file["huge"])[-1] == ["0.0, " * 6 + "..."]


def test_what_cannot_be_read_shows_its_error(series, tmp_path):
    assert "names no file" in rows_of(cistern.Series(tmp_path / "typo"))[-1][0]
    series.file(70).write_bytes(b"")
    rows = rows_of(series)
    assert ["Iterations: 8"] in rows and "sim_70.h5" in rows[-1][0]
