"""The manual tells the truth. For each page, in a folder with a copy of configs/:

- a block whose first line is `# name.ext` is saved under that name, and a model is checked. One of
  the recipes is also run, and must give results with no warning;
- each command of a `sh` block that starts with `aggsim` or `tools/dev run` is run, and must succeed;
- a block after `<!-- from: PATH -->` must stand in that file;
- each line of a block after `<!-- output -->` must have been printed by the command before it;
- each link must lead somewhere.
"""
import os
import re
import shutil
import subprocess
import sys

import pytest
from harness import BIN, CONFIGS, ROOT, aggsim, run, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (?:from: (\S+)|(output)) -->\n+)?```(\w*)\n(.*?)^```$",
                   re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def squeezed(text):
    return "\n".join(line.strip() for line in text.strip().splitlines())


def commands_of(block):
    for line in block.replace("\\\n", " ").splitlines():
        line = re.sub(r"^tools/dev run ", "aggsim run ", line)
        if line.startswith(("aggsim ", "aggsim-python ")):
            yield line


@each_page
def test_what_a_page_shows_works(page, tmp_path):
    shutil.copytree(CONFIGS, tmp_path / "configs")
    (tmp_path / "build").symlink_to(BIN.parent)
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    if page.stem == "library":  # Its programs need Debian's pandas and SciPy.
        environment["AGGSIM_PYTHON"] = sys.executable
    models = []
    printed = []
    for source, is_output, language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if source:
            assert squeezed(block) in squeezed((ROOT / source).read_text(encoding="utf-8")), source
        if is_output:
            assert [line for line in block.splitlines() if line not in printed] == []
        if named := re.match(r"# ([\w./-]+\.\w+)\n", block):
            text = block[named.end():] if language == "csv" else block
            models.append(write(tmp_path, named[1], text, executable=language == "python"))
        elif language == "sh":
            for command in commands_of(block):
                done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=tmp_path, timeout=120,
                                      env=environment, stdin=subprocess.DEVNULL, capture_output=True,
                                      text=True)
                assert done.returncode == 0, f"{command}\n{done.stderr}"
                printed = done.stdout.splitlines()
    for model in models:
        if model.suffix == ".yaml":
            aggsim("check", model, cwd=tmp_path)
            if page.stem == "recipes":
                results = run(model, "--group", "auto", "--out", model.with_suffix(""))
                assert [text for text in results["warnings"] if "thinned" not in text] == [], model.name
                assert any(name.endswith(".age") and figures["count"] > 10
                           for name, figures in results["statistics"].items())


@each_page
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
