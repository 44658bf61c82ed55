"""ASCII for text that is nearly ASCII."""

import unicodedata
from typing import Final

_PLAIN: Final = {
    0xB1: "+/-",
    0xC6: "AE",
    0xD7: "x",
    0xD8: "O",
    0xDF: "ss",
    0xE6: "ae",
    0xF8: "o",
    0x153: "oe",
    0x2013: "-",
    0x2014: "-",
    0x2018: "'",
    0x2019: "'",
    0x201C: '"',
    0x201D: '"',
    0x2192: "->",
    0x2212: "-",
    0x2264: "<=",
    0x2265: ">=",
}


def transliterate(text: str) -> str:
    """Take accents off and straighten punctuation. Other scripts are left as they are."""
    decomposed = unicodedata.normalize("NFKD", text.translate(_PLAIN))
    return "".join(c for c in decomposed if not unicodedata.combining(c))


def identifier(name: str) -> str:
    """An ASCII identifier: `cafe` for an accented one, `alpha` for the Greek letter."""
    return "".join(_letter(c) for c in transliterate(name))


def _letter(c: str) -> str:
    if c.isascii():
        return c if c.isalnum() else "_"
    words = unicodedata.name(c, "").split()
    if len(words) == 4 and words[0] == "GREEK" and words[2] == "LETTER":
        return words[3].capitalize() if c.isupper() else words[3].lower()
    return f"u{ord(c):04x}"
