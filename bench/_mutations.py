"""Finds the small mistakes that could be made in a C++ source, and writes them all into it.

It reads tokens and does not parse. That is enough for formatted code, in which an operator is
binary exactly if it has space on both sides.
"""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

IGNORED = r"//.*|^\#.*|^.*\bconstexpr\b.*;|^\s*table\.set\([^;]*;"
TOKEN = re.compile(rf'{IGNORED}|("[^"]*"|\d[\w.]*|\w+|&&|\|\||<<|->|::|[-+*<>=!]=|\S)', re.M)
# Loosest first.
LEVELS = [", ; ? : = += -= *= return", "||", "&&", "== !=", "< <= > >=", "<<", "+ -", "* / %"]
PRECEDENCE = {text: level for level, texts in enumerate(LEVELS) for text in texts.split()}
OTHER_OPERATORS = {
    "off by one": {"<": "<=", "<=": "<", ">": ">=", ">=": ">"},
    "swapped comparison": {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "!=", "!=": "=="},
    "wrong arithmetic": {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/"},
}
#: What makes the original expression as much a statement or a condition as its replacement is.
CONVERSIONS = {"dropped check": "void", "dropped clause": "::mutants::truth"}


@dataclass(frozen=True)
class Mutant:
    id: str  # stays the same for as long as the mutated lines do
    rule: str
    file: str
    line: int
    start: int
    end: int
    original: str
    replacement: str

    def __str__(self) -> str:
        return f"{self.id} {self.file}:{self.line} {self.original} -> {self.replacement}"


#: The rule, the first and the last token, and what takes their place.
Edit = tuple[str, int, int, str]


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        matches = [match for match in TOKEN.finditer(text) if match[1]]
        self.tokens = [match[1] for match in matches]
        self.spans = [match.span() for match in matches]
        self.partner: dict[int, int] = {}
        opened = []
        for at, token in enumerate(self.tokens):
            if token in ("(", "[", "{"):
                opened.append(at)
            elif token in (")", "]", "}"):
                self.partner[at] = opened.pop()
                self.partner[self.partner[at]] = at

    def code(self, first: int, last: int) -> str:
        return " ".join(self.text[self.spans[first][0] : self.spans[last][1]].split())

    def precedence(self, at: int) -> int:
        """Tokens that are no binary operator bind tightest."""
        start, end = self.spans[at]
        is_spaced = self.text[start - 1].isspace() and self.text[end].isspace()
        level = PRECEDENCE.get(self.tokens[at], len(LEVELS))
        return level if level == 0 or is_spaced else len(LEVELS)

    def operand_end(self, at: int, step: int, loosest: int) -> int:
        """The far token of the operand beside `at`, which holds no operator below `loosest`."""
        while self.precedence(at + step) >= loosest:
            beyond = self.partner.get(at + step, at + step)
            if (beyond - at) * step <= 0:
                break
            at = beyond
        return at

    def operators(self) -> Iterator[tuple[int, str, int]]:
        for at, token in enumerate(self.tokens):
            if 0 < self.precedence(at) < len(LEVELS):
                yield at, token, self.precedence(at)


def dropped_checks(source: Source) -> Iterator[Edit]:
    for at, token in enumerate(source.tokens):
        if token.startswith("require") and source.tokens[at + 1] == "(":
            last = source.partner[at + 1]
            if source.tokens[last + 1] == ";":
                yield "dropped check", at - 2 if token == "require" else at, last, "void()"


def dropped_clauses(source: Source) -> Iterator[Edit]:
    for at, token, level in source.operators():
        if neutral := {"&&": "true", "||": "false"}.get(token):
            yield "dropped clause", source.operand_end(at, -1, level + 1), at - 1, neutral
            yield "dropped clause", at + 1, source.operand_end(at, 1, level + 1), neutral


def other_operators(source: Source) -> Iterator[Edit]:
    for at, token, level in source.operators():
        first, last = source.operand_end(at, -1, level), source.operand_end(at, 1, level + 1)
        left, right = source.code(first, at - 1), source.code(at + 1, last)
        joins_text = token == "+" and '"' in left + right
        for rule, others in OTHER_OPERATORS.items():
            if token in others and not joins_text:
                yield rule, first, last, f"{left} {others[token]} {right}"


def other_numbers(source: Source) -> Iterator[Edit]:
    for at, token in enumerate(source.tokens):
        if token.isdigit():
            yield "off by one", at, at, str(int(token) + 1)


def other_tensors(source: Source) -> Iterator[Edit]:
    """Each use of a function's tensor parameter becomes one of the next such parameter."""
    for opening, closing in source.partner.items():
        if source.tokens[opening] != "(" or source.tokens[closing + 1] != "{":
            continue
        names = re.findall(r"Tensor(?:Meta|OrNumber)& (\w+)[,)]", source.code(opening, closing))
        following = dict(zip(names, names[1:] + names[:1], strict=True))
        for at in range(closing + 1, source.partner[closing + 1]):
            token = source.tokens[at]
            if following.get(token, token) != token and source.tokens[at - 1] != ".":
                yield "swapped operand", at, at, following[token]


def mutants_of(file: str, text: str) -> list[Mutant]:
    source = Source(text)
    rules = (dropped_checks, dropped_clauses, other_operators, other_numbers, other_tensors)
    seen: Counter[str] = Counter()
    mutants = []
    for rule, first, last, new in sorted({edit for find in rules for edit in find(source)}):
        start, end = source.spans[first][0], source.spans[last][1]
        lines = text[text.rfind("\n", 0, start) : text.find("\n", end)]
        key = f"{file} {lines.split()} {source.code(first, last)} {new}"
        seen[key] += 1
        name = hashlib.sha256(f"{key} {seen[key]}".encode()).hexdigest()[:8]
        line = text.count("\n", 0, start) + 1
        mutants.append(Mutant(name, rule, file, line, start, end, source.code(first, last), new))
    return mutants


def with_switches(text: str, mutants: list[Mutant]) -> str:
    """The source with every mutant in it, each behind its switch: see mutant_switch.h."""
    before: dict[int, str] = defaultdict(str)
    after: dict[int, str] = defaultdict(str)
    for mutant in sorted(mutants, key=lambda one: one.start - one.end):
        switch = f"::mutants::is_on<0x{mutant.id}>()"
        conversion = CONVERSIONS.get(mutant.rule, "")
        before[mutant.start] += f"({switch} ? ({mutant.replacement}) : {conversion}("
        after[mutant.end] += "))"
    return "".join(after[at] + before[at] + letter for at, letter in enumerate(text))
