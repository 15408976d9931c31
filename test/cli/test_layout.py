"""The source's includes against the table of folders in the architecture page."""

import re

import pytest
from product import ROOT

PAGE = (ROOT / "docs/architecture.md").read_text()
FOLDERS = re.findall(r"^\| `(\w+)` \|", PAGE, re.MULTILINE)


def test_the_page_lists_every_folder():
    assert sorted(FOLDERS) == sorted(folder.name for folder in (ROOT / "src").iterdir())


@pytest.mark.parametrize("folder", FOLDERS)
def test_includes_point_only_upward(folder):
    source = "".join(path.read_text() for path in (ROOT / "src" / folder).glob("*pp"))
    included = set(re.findall(r'#include "(\w+)/', source))
    assert included <= set(FOLDERS[: FOLDERS.index(folder) + 1])
    assert bool(re.search(r"#include <(pcap|tins)", source)) == (folder == "capture")
