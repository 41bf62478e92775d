"""What options_test.cpp has Python do."""

import numpy as np


def check_stored_forms(it):
    given = (np.arange(45 * 61 * 37) + 1).reshape(45, 61, 37) / 10
    assert it["float"].dtype == "f4" and np.array_equal(it["float"], given.astype("f4"))
    assert np.array_equal(np.sort(it["flat"]), given.astype("f4").ravel())
    assert it["half"].dtype == "f2" and np.array_equal(it["half"], given.astype("f2"))
    assert np.array_equal(it["rounded"], np.round(given * 2) / 2)
    assert np.all(abs(it["bits"][:] - given) <= given / 64)
    assert not np.any(it["bits"][:].view("u4") << 14)
    assert it["scalar"][()] == np.float32(0.1) and it["short"].dtype == "i2"
    assert it["complex"].dtype == "c8" and it["complex"][0] == np.complex64(0.1 + 2j)
    assert dict(it["rounded"].attrs) == {"cisternTolerance": 0.3}
    assert dict(it["bits"].attrs) == {"cisternGivenType": b"float64",
                                      "_QuantizeBitRoundNumberOfSignificantBits": 5}


def check_rules(it):
    assert it["p/id"][0] == it["n"][0] == 2**60 + 1 and not it["p/id"].attrs and not it["n"].attrs
    assert it["p/x"].dtype == "f4"
    assert it["p/x"][0] == 1.25 == it["y"][0]
    assert it["p/exact"][0] == 1.3
    assert it["p/x"].attrs["cisternTolerance"] == 0.123456789012


def check_added_rows(it):
    assert list(it["x"]) == [1.5, 1.5, 1.25, np.float32(1.3)]
    assert it["x"].attrs["cisternTolerance"] == 0.25
