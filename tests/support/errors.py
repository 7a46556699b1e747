"""Asserting on errors without depending on their wording."""

from contextlib import contextmanager

import pytest

from tableside.rules.errors import RuleError


@contextmanager
def expect_error(code, *values, error_type=RuleError):
    """Expect an error with `code` whose message names each of `values`, such as a field or a number."""
    with pytest.raises(error_type) as raised:
        yield raised
    assert raised.value.code == code, str(raised.value)
    for value in values:
        assert str(value) in str(raised.value)
