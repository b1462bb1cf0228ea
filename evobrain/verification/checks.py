"""A check, and the negative control that shows that it can fail."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Check:
    name: str
    test: str  # what has to hold
    finding: str
    passed: bool
    figures: dict[str, Any]
    draw: Callable[[Figure], object]
    control: bool = False

    def as_control(self, name: str, fault: str) -> "Check":
        """The same test, made on something known to be faulty. It passes when the test fails."""
        return replace(
            self, name=name, test=f"{fault}, the same test must fail.", passed=not self.passed, control=True
        )
