"""Program text with marks around the parts that a shrinker may drop or simplify.

The marks are control characters, so the rules can build programs as ordinary strings.
"""

import re
from dataclasses import dataclass, field

_OPEN, _TEXT, _CLOSE = "\x01", "\x02", "\x03"
STATEMENT, VALUE, VECTOR, OPTIONAL = "statement", "value", "vector", "optional"
COLON = "\x04"  # becomes the colon before a list of ", item", unless the list is empty


def mark(key, text):
    """Any key but the four above links spans that go together, as a parameter and its uses."""
    return f"{_OPEN}{key}{_TEXT}{text}{_CLOSE}"


@dataclass(eq=False)
class Span:
    key: str
    parts: list = field(default_factory=list)

    def descendants(self):
        for part in self.parts:
            if isinstance(part, Span):
                yield part
                yield from part.descendants()

    def text(self):
        return "".join(part if isinstance(part, str) else part.text() for part in self.parts)


def parse(marked):
    stack = [Span("")]
    for key, close, text in re.findall(r"\x01(.*?)\x02|(\x03)|([^\x01\x03]+)", marked):
        if key:
            stack.append(Span(key))
            stack[-2].parts.append(stack[-1])
        elif close:
            stack.pop()
        else:
            stack[-1].parts.append(text)
    return stack[0]


def render(span):
    """The C++ text, indented. Lists are written as ", item", so any item can be dropped."""
    text = re.sub(r"([({[]), ", r"\1", span.text()).replace(f"{COLON}, ", " : ").replace(COLON, "")
    lines, depth = [], 0
    for line in filter(None, map(str.strip, text.splitlines())):
        lines.append("  " * (depth - line.startswith("}")) + line + "\n")
        depth += line.count("{") - line.count("}")
    return "".join(lines)
