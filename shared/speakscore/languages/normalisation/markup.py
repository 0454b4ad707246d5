"""The text that a reader sees of HTML."""

import html
import re
import unicodedata

_INLINE_TAGS = "a abbr b big cite code del em font i ins kbd mark q s small span strong sub sup u wbr"
_ATTRIBUTES = r"""(?:\s(?:[^<>"']|"[^<"]*"|'[^<']*')*+)?/?"""
_HIDDEN = re.compile(r"<(script|style|title)\b[^<>]*>[^<]*+(?:<(?!/?\1)[^<]*+)*+</\1\s*>", re.IGNORECASE)
_INLINE = re.compile(rf"</?(?:{_INLINE_TAGS.replace(' ', '|')}){_ATTRIBUTES}>", re.IGNORECASE)
_OTHER = re.compile(rf"</?[a-z][a-z0-9:]*{_ATTRIBUTES}>|<[!?][^<>]*>", re.IGNORECASE)


def visible_text(text: str) -> str:
    """The text without tags, scripts and invisible characters. Entities may have been escaped twice."""
    plain = html.unescape(html.unescape(_OTHER.sub(" ", _INLINE.sub("", _HIDDEN.sub(" ", text)))))
    return "".join(character for character in plain if unicodedata.category(character) != "Cf")
