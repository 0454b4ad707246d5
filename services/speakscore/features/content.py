"""Whether an answer is about what was asked."""

from speakscore.embedding import similarity
from speakscore.features.kwd import keywords_heard
from speakscore.features.stretch import Family, Stretch, Values
from speakscore.phrases import distinct_phrases


def measure(stretch: Stretch) -> Values:
    task, values = stretch.answer.task, {}
    if keywords := distinct_phrases(task.keywords, stretch.language):
        values["keyword_coverage"] = len(set.union(*keywords_heard(stretch))) / len(keywords)
    if task.prompt and task.prompt.strip():
        values["prompt_similarity"] = similarity(task.prompt, stretch.text, task.language)
    if task.samples:
        values["sample_similarity"] = max(
            similarity(text, stretch.text, task.language) for text in task.samples
        )
    return values


FAMILY = Family(measure, ("keyword_coverage", "prompt_similarity", "sample_similarity"))
