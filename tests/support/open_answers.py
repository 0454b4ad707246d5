"""Model-written answers of known quality, and their language features."""

from speakscore.records import Task
from speakscore.scoring.scorers.language import FAMILIES
from tests.support.measured import evenly, features_of, recognised

FLUENT = (
    "I'd say my favourite hobby is gardening, which I got into a few years ago when we moved into a house "
    "with a little yard. What I love about it is that it forces me to slow down, because you simply can't "
    "rush a plant. By the time I come back in, I've usually forgotten whatever was bothering me, and it's "
    "rewarding to eat something you grew yourself."
)
BEGINNER = (
    "Me is prefer market. Many peoples is coming there and they buying vegetable. I am go with my mother in "
    "Sunday. There have many shop. I like very much because all thing is cheap."
)
ONE_ERROR = (
    "I live in a small town near the sea with my family. My older brother have a boat, so we often go "
    "fishing together when the weather is good."
)


def language_features(words, **task):
    recognition = recognised(evenly(words) if isinstance(words, str) else words)
    return features_of(recognition, task=Task(**task), families=FAMILIES)
