"""Japanese speech from Open JTalk.

It needs Debian's `open-jtalk` and `open-jtalk-mecab-naist-jdic`, and in `SPEAKSCORE_HTS_VOICE` the path of
the voice Mei (`mei_normal.htsvoice`, from MMDAgent or pyopenjtalk).
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from speakscore.audio.decoding import decode
from speakscore.languages.ja.kana import kana_of

_DICTIONARY = "/var/lib/mecab/dic/open-jtalk/naist-jdic"
_AS_OUR_PHONES = {"cl": "Q", "v": "b", "sil": "", "pau": "", "kw": "k u w", "gw": "g u w"}


def synthesise(text: str, speed: float = 1.0, depth: float = 0.0) -> tuple[np.ndarray, str]:
    """The samples, and the kana that were said. A `depth` of 0 is a woman's voice, and 1 is like a man's."""
    with tempfile.TemporaryDirectory() as folder:
        audio, trace = Path(folder, "speech.wav"), Path(folder, "trace.txt")
        options = {"-x": _DICTIONARY, "-m": os.environ["SPEAKSCORE_HTS_VOICE"], "-ow": audio, "-ot": trace}
        options |= {"-r": speed, "-fm": -15 * depth, "-a": 0.55 + 0.08 * depth, "-g": -6}
        arguments = [str(part) for option in options.items() for part in option]
        subprocess.run(["open_jtalk", *arguments], input=text.encode(), check=True)
        labels = re.findall(r"^\d+ \d+ \w+\^\w+-(\w+)\+", trace.read_text(errors="replace"), re.MULTILINE)
        spelt = (re.sub("(.)y", r"\1 y", label if label == "N" else label.lower()) for label in labels)
        phones = " ".join(_AS_OUR_PHONES.get(label, label) for label in spelt).split()
        return decode(audio.read_bytes()), kana_of(phones)
