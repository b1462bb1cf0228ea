"""Every public name has a numpydoc docstring that covers its parameters, and its examples run."""

import ast
import doctest
import inspect
import re
from dataclasses import dataclass
from textwrap import dedent

import pytest

import evobrain as eb
from evobrain.evolution.options import OPTIONS


def faults(public):
    """Read from the source, since a dataclass makes up a docstring for itself."""
    if not ast.get_docstring(ast.parse(dedent(inspect.getsource(public))).body[0]):
        return ["no docstring"]
    text = inspect.getdoc(public)
    if "Attributes\n---" in text or public is eb.InputError:
        return []
    described = set(re.findall(r"^\**(\w+)(?: : .*)?\n    ", text, re.M))
    return [name for name in inspect.signature(public).parameters if name not in described]


@pytest.mark.parametrize("name", eb.__all__)
def test_a_public_name_is_documented_and_its_example_runs(name):
    public = getattr(eb, name)
    assert faults(public) == []
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(public), {"eb": eb}, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_the_check_can_fail():
    @dataclass
    class Bare:
        size: int

    def vague(size):
        """Says nothing of its parameter."""

    assert (faults(Bare), faults(vague)) == (["no docstring"], ["size"])


def test_help_and_the_command_line_show_every_option(command):
    assert set(OPTIONS) <= set(inspect.signature(eb.evolve).parameters)
    shown = command("evolve", "--help")
    for name, (_, option) in OPTIONS.items():
        assert (f"--{name.replace('_', '-').removesuffix('s')}" in shown) == (option.typed_as is not None)
