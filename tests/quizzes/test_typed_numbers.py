import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizzes.formulas import show
from quizzes.typed_numbers import Unclear, read_number

SPELLINGS = {
    0.5: ["0.5", "0,5", "1/2", "5e-1", "5E−1", ".5", ",5", " +0.50 ", "1 / 2", "0,500", "1,5/3", "−1/−2", "０.５"],
    -7.2: ["-7.2", "−7,2", "–7.2", "- 7.2", "-36/5", "-7.200", "-0,72e1"],
    1000: ["1000", "1e3", "1000.", "1000,000", "1,000e3"],
    1.125: ["1.125", "1,1250", "9/8"],
}


@pytest.mark.parametrize(("typed", "number"), [(typed, number) for number, all in SPELLINGS.items() for typed in all])
def test_a_number_can_be_typed_in_any_common_spelling(typed, number):
    assert read_number(typed) == number


@pytest.mark.parametrize(
    ("typed", "question"),
    [
        ("1,000", "mean 1000 or 1?"),
        ("1.000", "mean 1000 or 1?"),
        ("−12,345", "mean -12345 or -12.345?"),
        ("100,000", "mean 100000 or 100?"),
        ("1/2,500", "mean 2500 or 2.5?"),
        *[(typed, "separators") for typed in ("1,000,000", "1.000,5", "1,000.5", "1 000", "1'000", "1_000")],
        *[(typed, "one number") for typed in ("", "nan", "inf", "1 1/2", "1½", "10²", "1/2/3", "50%", "--1", "1\0")],
        ("1/0", "zero"),
        ("1e999", "too large"),
        ("1e200/1e-200", "too large"),
        ("9" * 100_000, "too long"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_what_could_be_misread_is_asked_back(typed, question):
    with pytest.raises(Unclear) as asked_back:
        read_number(typed)
    assert question in str(asked_back.value)


@given(st.text("0123456789.,/eE+-− ٣²x", max_size=12))
def test_any_text_is_a_finite_number_or_is_asked_back(typed):
    with suppress(Unclear):
        assert math.isfinite(read_number(typed))


@given(st.integers(-(10**9), 10**9), st.integers(0, 8))
def test_a_number_can_be_typed_as_the_site_prints_it(digits, places):
    assert read_number(show(digits / 10**places)) == digits / 10**places
