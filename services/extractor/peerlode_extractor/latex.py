"""LaTeX as plain text."""

import logging
import re
from functools import cache, lru_cache
from typing import Any

from peerlode_extractor.entries import BadRecordError

LONGEST = 100_000
_SPECIAL = re.compile(r"[\\$~`]|--|''")
# Most fields have no more than these, and the parser takes a millisecond for each field that it sees.
_SIMPLE = re.compile(
    r"""\\[`'^"~=.](?:\{(?:\\[ij]|[A-Za-z])\}|\\[ij]\b ?|[A-Za-z])|\\[cvuHkr](?:\{[A-Za-z]\}| [A-Za-z])"""
    r"""|\\(?:ss|[oOlLi]|ae|AE|oe|OE|aa|AA)\b ?|\\[&%#_]|---?|``|''|~"""
)
_SIGNS = {"braceleft": "{", "braceright": "}", "less": "<", "greater": ">", "asciicircum": "^", "asciigrave": "`"}

logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


def text(latex: str) -> str:
    if _SPECIAL.search(latex):
        if _SPECIAL.search(_SIMPLE.sub("", latex)):
            return _parsed(latex)
        latex = _SIMPLE.sub(lambda found: _simple(found[0]), latex)
    return latex.replace("{", "").replace("}", "")


def _parsed(latex: str) -> str:
    if len(latex) > LONGEST:
        raise BadRecordError(f"a field is longer than {LONGEST:,} characters")
    # Exports leave %, & and a lone $ bare and mean them literally, where LaTeX would drop text.
    bare = r"(?<!\\)[%&$]" if len(re.findall(r"(?<!\\)\$", latex)) % 2 else r"(?<!\\)[%&]"
    try:
        return str(_converter().latex_to_text(re.sub(bare, r"\\\g<0>", latex)))
    except (LookupError, TypeError, AttributeError, ValueError):  # pylatexenc, on a macro without its arguments
        return re.sub(r"[\\{}]", "", latex)
    except RecursionError:
        raise BadRecordError("braces are nested too deeply") from None


_simple = lru_cache(maxsize=1 << 12)(_parsed)


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    macros = get_default_latex_context_db()
    logos = [MacroTextSpec(logo, logo) for logo in ("TeX", "LaTeX", "BibTeX")]
    signs = [MacroTextSpec(f"text{name}", sign) for name, sign in _SIGNS.items()]
    macros.add_context_category("additions", logos + signs, prepend=True)
    return LatexNodes2Text(macros)
