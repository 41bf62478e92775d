"""The pages of the manual, as snippets, links and anchors."""

import collections
import dataclasses
import pathlib
import re

ROOT = pathlib.Path(__file__).resolve().parents[2]

FENCE = re.compile(r"(?P<indent> *)(?P<marks>`{3,}|~{3,}) *(?P<language>\S*).*")
SOURCE_MARK = re.compile(r" *<!-- from (\S+) --> *")
HEADING = re.compile(r"^#+ +(.*?) *$", re.MULTILINE)
CODE_SPAN = re.compile(r"`[^`]*`")
LINK = re.compile(r"""\]\(([^)\s]+)[^)]*\)|\b(?:src|href)="([^"]+)"|^\[[^]]+\]: +(\S+)""",
                  re.MULTILINE)


@dataclasses.dataclass
class Snippet:
    line: int
    language: str
    source: str  # The path in its mark, or "".
    lines: list = dataclasses.field(default_factory=list)
    is_closed: bool = False


class Page:
    def __init__(self, path):
        self.path = path
        self.snippets = []
        prose = []  # With an empty line for each line of code, so that line numbers stay.
        opening = None
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            is_code = bool(opening)
            if not opening:
                if opening := FENCE.fullmatch(line):
                    mark = SOURCE_MARK.fullmatch(prose[-1] if prose else "")
                    self.snippets.append(
                        Snippet(number, opening["language"], mark[1] if mark else ""))
            elif line.strip() == opening["marks"]:
                self.snippets[-1].is_closed = True
                opening = None
            else:
                self.snippets[-1].lines.append(line.removeprefix(opening["indent"]))
            prose.append("" if is_code or opening else line)
        self.prose = "\n".join(prose)

    def links(self):
        """Yields the line and the target of each link that does not lead to another site."""
        text = CODE_SPAN.sub(lambda span: "\n" * span[0].count("\n"), self.prose)
        for link in LINK.finditer(text):
            target = link[link.lastindex]
            if not re.match(r"\w+:", target):
                yield text.count("\n", 0, link.start()) + 1, target

    def anchors(self):
        """Yields the name that GitHub gives to each heading."""
        seen = collections.Counter()
        for heading in HEADING.findall(self.prose):
            title = re.sub(r"\]\([^)]*\)", "", heading)
            name = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def pages(root):
    return [Page(path) for path in [*sorted(root.glob("*.md")), *sorted(root.glob("docs/**/*.md"))]]
