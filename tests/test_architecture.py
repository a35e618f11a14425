"""What `docs/architecture.md` promises beyond the layers, which import-linter holds."""

import ast
import inspect
from collections import Counter
from pathlib import Path

from test_cli import commands

import morphindex

MODULES = [path for path in Path(morphindex.__file__).parent.rglob("*.py") if not path.name.startswith("_")]


def test_a_name_has_one_meaning():
    classes = [
        node.name
        for path in MODULES
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    ]
    assert len(classes) > 50
    assert [name for name, count in Counter(classes + [path.name for path in MODULES]).items() if count > 1] == []


def test_each_option_of_a_command_is_a_typed_keyword_of_its_method():
    others = {
        "db",
        "form",
        "pairs",
        "words",
        "sentences",
        "stemmer",
        "lang",
        "matrix",
    }  # these go another way
    for name, command in commands():
        owner = morphindex.Sts if name.startswith("sts") else morphindex.Index
        method = name.replace("sts score", "score_pairs").removeprefix("sts ").replace(" ", "_")
        keywords = inspect.signature(getattr(owner, "similar_pairs" if name == "similar" else method)).parameters
        passed = others | ({"where", "memory_limit"} if owner is morphindex.Sts else set())
        assert {option.name for option in command.params} - passed <= keywords.keys(), name
        assert all(each.kind is not each.VAR_KEYWORD for each in keywords.values()), name
        assert [key for key, each in keywords.items() if each.annotation is each.empty] == ["self"], name
