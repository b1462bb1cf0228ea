"""The sections of a model file. The numbers in them are checked as they are resolved."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from evobrain.errors import InputError, listing
from evobrain.files.toml import lower_keys

ROLES = 'To model an asymmetric game, make the roles states: give each a payoff matrix, a sense that tells them apart, and rival = { first = "second", second = "first" }'


class Section(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        keys = lower_keys(written)
        for key in keys:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; expected one of: {listing(cls.model_fields)}")
        return keys


Validated = TypeVar("Validated", bound=Section)


class Reading(Section):
    """How to read a table, for every command that takes one."""

    state: str | None = None
    senses: list[str] | None = None
    weight: str | Literal[False] | None = None  # False: no column is one
    columns: list[str] | None = None
    categorical: list[str] = Field(default_factory=list)
    numeric: list[str] = Field(default_factory=list)
    missing: list[str] = Field(default_factory=list)
    skip_missing_state: bool = False
    decimal: Literal[".", ","] | None = None
    ignore_case: bool | None = None
    encoding: str | None = None
    sheet: str | None = None

    @field_validator("senses", "columns", "categorical", "numeric", "missing", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        if given is None or isinstance(given, Mapping):
            return given
        return list(
            map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given])
        )

    @field_validator("state", "weight", mode="before")
    @classmethod
    def _named(cls, given: Any) -> Any:
        return str(given) if type(given) is int else given


class Table(Reading):
    file: str | None = None
    state: str
    holdout: Any = 0
    holdout_seed: int = Field(default=0, ge=0)


class ContestSection(Section):
    actions: list[str]
    payoff: Any  # a matrix, or one for each state
    rival: dict[str, str] = Field(default_factory=dict)


class Step(Section):
    state: str | list[str] | None = None  # None: every one
    action: str | list[str] | None = None
    chance: Any = 1
    next: str | dict[str, Any] | None = None  # None: the same state
    observation: str | dict[str, Any] | None = None
    reward: Any = 0


class EnvironmentSection(Section):
    states: list[str] = Field(default=["any"], min_length=1)
    actions: list[str] = Field(default_factory=list)
    observations: list[str] | None = Field(default=None, min_length=1)
    start: str | dict[str, Any] | None = None
    first_observation: str | None = None
    steps: list[Step] = Field(default_factory=list)
    arms: dict[str, list[Any]] = Field(default_factory=dict)
    pomdp: str | None = None  # the text of a .POMDP file
    discount: Any = None
    horizon: Any = None
    sees_reward: bool | None = None


class ModelFile(Section):
    name: str = ""
    description: str = ""
    source: str = ""
    parameters: dict[str, Any] = Field(default_factory=dict)
    states: dict[str, Any] | None = Field(default=None, min_length=1)
    senses: dict[str, dict[str, Any]] = Field(default_factory=dict)
    table: Table | None = None
    contest: ContestSection | None = None
    environment: EnvironmentSection | None = None
    actions: dict[str, dict[str, Any]] = Field(default_factory=dict, min_length=1)
    outcomes: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_actions(self) -> "ModelFile":
        if not (self.actions or self.contest or self.environment):
            raise ValueError("actions: missing; it is required, or else a [contest] or an [environment]")
        return self


def validate(written: Mapping[str, Any]) -> ModelFile:
    return validated(ModelFile, written)


def validated(section: type[Validated], written: Mapping[str, Any]) -> Validated:
    try:
        return section.model_validate(dict(written))
    except ValidationError as error:
        raise InputError("; ".join(_fault(fault) for fault in error.errors()[:5])) from None


def _fault(fault: Any) -> str:
    wording = {
        "missing": "missing; it is required",
        "dict_type": f"expected a table of name = value, got {fault['input']!r:.60}",
        "model_type": f"expected a table of key = value, got {fault['input']!r:.60}",
        "too_short": "expected at least one entry",
        "value_error": fault["msg"].removeprefix("Value error, "),
    }
    message = wording.get(fault["type"], fault["msg"].replace("Input should be", "expected"))
    return ": ".join(filter(None, [".".join(map(str, fault["loc"])), message]))
