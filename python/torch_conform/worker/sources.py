"""What differs between two versions of a Python file, and a digest of the source at a site."""

from __future__ import annotations

import ast
import functools
import hashlib
import linecache
import re
from collections.abc import Iterator
from typing import NamedTuple

import torch

from .kernels import TORCH, Site

#: A statement of a module, without its decorators, starts at each of these.
STATEMENT = re.compile(r"^(?:(?:def|class) (\w+)|(\w+))", re.MULTILINE)


class Statement(NamedTuple):
    """Of a module, or of a class in it."""

    name: str
    node: ast.stmt
    first_line: int
    lines: tuple[str, ...]

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, ast.FunctionDef)

    def outside_its_body(self) -> list[ast.AST]:
        """What runs when the module does."""
        parts = self.node.decorator_list if isinstance(self.node, ast.FunctionDef) else [self.node]
        return [node for part in parts for node in ast.walk(part)]


def statements_of(text: str) -> list[Statement]:
    lines = text.split("\n")

    def within(body: list[ast.stmt], prefix: str) -> Iterator[Statement]:
        for node in body:
            if isinstance(node, ast.ClassDef):
                yield from within(node.body, f"{prefix}{node.name}.")
                continue
            first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
            name = prefix + getattr(node, "name", "<module>")
            yield Statement(name, node, first, tuple(lines[first - 1 : node.end_lineno]))

    return list(within(ast.parse(text).body, ""))


def differences(old_text: str, new_text: str) -> tuple[list[Statement], list[Statement]]:
    """The statements that only the one has, and only the other. Comments do not count."""
    old, new = statements_of(old_text), statements_of(new_text)
    for key in (lambda one: (one.name, one.lines), lambda one: (one.name, ast.dump(one.node))):
        common = set(map(key, old)) & set(map(key, new))
        old, new = ([one for one in side if key(one) not in common] for side in (old, new))
    return old, new


def first_new_line(statement: Statement, old: list[Statement]) -> int:
    before = [one.lines for one in old if one.name == statement.name]
    for number, line in enumerate(statement.lines):
        if before and all(lines[number : number + 1] != (line,) for lines in before):
            return statement.first_line + number
    return statement.node.lineno


@functools.cache
def blocks_of(file: str) -> list[tuple[str, str, int]]:
    """Each statement's name, text and last line. To parse the file would take far longer."""
    text = "".join(linecache.getlines(re.sub("^torch/", lambda _: TORCH, file)))
    starts = list(STATEMENT.finditer(text))
    ends = [one.start() for one in starts[1:]] + [len(text)]
    blocks, line = [], text.count("\n", 0, starts[0].start()) if starts else 0
    for start, end in zip(starts, ends, strict=False):
        line += text.count("\n", start.start(), end)
        own = re.split(r"\n[@#]", text[start.start() : end])[0].strip()
        blocks.append((start[1] or start[2], own, line))
    return blocks


def digest_at(site: Site) -> str:
    """Of the statement at the site, and of all in its file that this one names, at any remove."""
    if not site["file"].endswith(".py"):
        return str(torch.version.git_version)[:16] if site["function"].startswith("aten::") else ""
    blocks = blocks_of(site["file"])
    texts = [text for _, text, last in blocks if last >= site["line"]][:1]
    defined: dict[str, list[str]] = {}
    for name, text, _ in blocks:
        if re.match(r"def |class |\w+ *[:=]", text):
            defined.setdefault(name, []).append(text)
    for text in texts:
        for name in re.findall(r"(?<![\w.])(?<!def )\w+", text):
            texts += defined.pop(name, ()) if name != "_" else ()
    return hashlib.sha256("".join(texts).encode(errors="replace")).hexdigest()[:16] if texts else ""
