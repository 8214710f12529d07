"""Checking an estimator's parameters. scikit-learn's own means to that are private, and change between releases."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from unmix._core import Error


class ParameterError(Error, TypeError):
    """Both a ValueError and a TypeError, as scikit-learn's is."""


@dataclass(frozen=True)
class Rule:
    wording: str
    allows: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(f"{self.wording} or {other.wording}", lambda value: self.allows(value) or other.allows(value))


Rules = dict[str, Rule]

NONE = Rule("None", lambda value: value is None)
FALSE = Rule("False", lambda value: isinstance(value, bool | np.bool_) and not value)
BOOLEAN = Rule("a bool", lambda value: isinstance(value, bool | np.bool_))
WHOLE = Rule("an int from 0 up", lambda value: isinstance(value, Integral) and int(value) >= 0)
COUNT = Rule("an int from 1 up", lambda value: isinstance(value, Integral) and int(value) >= 1)
SHARE = Rule("a float between 0 and 1", lambda value: isinstance(value, Real) and 0 < float(value) < 1)
POSITIVE = Rule("a float above 0", lambda value: isinstance(value, Real) and 0 < float(value) < np.inf)
NOT_NEGATIVE = Rule("a float from 0 up", lambda value: isinstance(value, Real) and 0 <= float(value) < np.inf)
ARRAY = Rule("an array", lambda value: np.ndim(value) > 0)
CALLABLE = Rule("a callable", callable)
DICT = Rule("a dict", lambda value: isinstance(value, dict))
SEED = Rule("an int from 0 to 2**32 - 1", lambda value: WHOLE.allows(value) and value < 2**32)
RANDOM_STATE = SEED | Rule("a RandomState", lambda value: isinstance(value, np.random.RandomState)) | NONE


def one_of(*words: str) -> Rule:
    return Rule(" or ".join(map(repr, words)), lambda value: isinstance(value, str) and value in words)


def check_parameters(estimator: Any) -> None:
    """Holds the estimator to its class's `_rules`. A subclass may have fewer parameters."""
    for name, value in estimator.get_params(deep=False).items():
        rule = estimator._rules.get(name)
        if rule and not rule.allows(value):
            kind = type(estimator).__name__
            raise ParameterError(f"The {name!r} parameter of {kind} must be {rule.wording}. Got {value!r} instead.")
