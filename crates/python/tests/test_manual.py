"""The manual's examples, in their order, and the package's."""

import doctest
import re
from pathlib import Path

import occlude

MANUAL = Path(__file__).parents[3] / "docs/python.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)


def run(examples):
    assert len(examples) >= 5
    names = {}
    for example in examples:
        exec(example, names)


def test_the_examples_with_numpy():
    run([example for example in EXAMPLES if "import torch" not in example])


def test_all_the_examples(torch):
    run(EXAMPLES)


def test_the_packages_docstring():
    failed, attempted = doctest.testmod(occlude)
    assert attempted and not failed
