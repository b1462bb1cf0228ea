"""The manual's examples run: each page's TOML is saved under the name in its first line, then its Python runs."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if "```python" in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text()
    for name, model in re.findall(r"```toml\n# (\S+\.toml)\n(.*?)```", text, re.S):
        Path(name).write_text(model)
    Path("examples.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)))
    assert "eb" in runpy.run_path("examples.py")
