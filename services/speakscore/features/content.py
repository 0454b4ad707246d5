"""Content features: keyword coverage, and similarity in meaning to the prompt and the sample answers."""

from speakscore.features.kwd import recognised_keywords
from speakscore.features.segment import Family, Segment, Values
from speakscore.features.text_encoder import similarity
from speakscore.languages.phrases import distinct_phrases


def measure(segment: Segment) -> Values:
    task, values = segment.answer.task, {}
    if keywords := distinct_phrases(task.keywords, segment.language):
        values["keyword_coverage"] = len(set.union(*recognised_keywords(segment))) / len(keywords)
    if (subject := task.topic or task.prompt) and subject.strip():
        values["prompt_similarity"] = similarity(subject, segment.text, task.language)
    if task.samples:
        values["sample_similarity"] = max(
            similarity(text, segment.text, task.language) for text in task.samples
        )
    return values


FAMILY = Family(measure, ("keyword_coverage", "prompt_similarity", "sample_similarity"))
