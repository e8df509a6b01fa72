import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_k2.history import columns
from neat_k2.history.columns import unpack
from neat_k2.history.values import from_json, is_plain, to_json

SCALARS = [st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.binary()]
PLAIN = st.recursive(
    st.one_of(SCALARS),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.tuples(inner, inner),
        st.dictionaries(st.sampled_from(["$", "a", 1, (1, 2)]), inner, max_size=3),
    ),
    max_leaves=6,
)
UNIFORM = [*SCALARS, st.tuples(st.integers(-300, 70000), st.integers()), PLAIN]


def pack(named):
    return bytes(columns.pack(named))


@given(PLAIN)
def test_plain_values_come_back_exactly_from_strict_json(value):
    text = to_json(value)
    json.loads(text, parse_constant=pytest.fail)
    assert repr(from_json(text)) == repr(value)


def test_arrays_and_sets_come_back_and_numpy_scalars_become_python_ones():
    array = np.array([[1.5, math.inf], [math.nan, 0]], np.float32)
    back = from_json(to_json([array, {1, 2}, np.float32(0.5), np.int64(3), np.True_]))
    np.testing.assert_array_equal(back[0], array, strict=True)
    assert repr(back[1:]) == "[{1, 2}, 0.5, 3, True]"


def test_objects_are_neither_written_nor_read():
    loop = []
    loop.append(loop)
    assert not any(map(is_plain, [print, [object()], np.array([None]), loop]))
    with pytest.raises(TypeError, match="not plain"):
        from_json('{"$": ["array", ["O", [1], [0]]]}')


@given(st.one_of([st.lists(values, max_size=5) for values in UNIFORM]), st.sampled_from([1, 40]))
def test_list_columns_come_back_exactly(values, repeats):
    column = [value for value in values for _ in range(repeats)]
    back = unpack(pack({"before": [True], "column": column, "after": [0.5]}))
    assert repr(back) == repr({"before": [True], "column": column, "after": [0.5]})


@pytest.mark.parametrize("limit", [2**7, 2**15, 2**31])
def test_integers_are_narrowed_only_as_far_as_they_fit(limit):
    for values in ([limit - 1, -limit], [limit], [-limit - 1]):
        assert unpack(pack({"x": np.array(values)}))["x"].tolist() == values


def test_runs_take_little_room_and_keep_the_sign_of_zero():
    values = np.repeat([0.0, -0.0, math.nan, 2.5], 10_000).tolist()
    blob = pack({"x": values})
    assert len(blob) < 200
    assert repr(unpack(blob)["x"]) == repr(values)


def test_single_precision_is_used_only_where_it_is_exact():
    halves = [index / 2 for index in range(1000)]
    assert len(pack({"x": halves})) < 4100
    for odd in (-0.0, 0.1, 1e300, 5e-324, math.inf, math.nan):
        assert repr(unpack(pack({"x": [*halves, odd]}))["x"]) == repr([*halves, odd])


def test_any_changed_byte_is_noticed():
    blob = pack({"x": np.arange(5.0), "words": ["a", "b"]})
    for place in range(len(blob)):
        changed = bytearray(blob)
        changed[place] ^= 4
        with pytest.raises(ValueError, match="checksum"):
            unpack(bytes(changed))
