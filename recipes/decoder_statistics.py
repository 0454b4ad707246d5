"""Measures the states on which the English decoder is calibrated: python -m recipes.decoder_statistics

It uses the training parts of speechocean762 and LibriSpeech, and half of the English Common Voice clips.
"""

from collections.abc import Iterator

import numpy as np
from safetensors.numpy import save_file

from recipes.corpus import clips, require_corpora, sentences
from speakscore.asr.recognisers.whisper.convert import fetch, read_weights
from speakscore.asr.recognisers.whisper.english.convert import STATISTICS
from speakscore.asr.stage import default_whisper, speech_for
from speakscore.records import DEFAULT_RECOGNISER, Recipe

_RANK = 128
_SHRINKAGE = 0.1  # of the covariance toward its diagonal
_SOLVED_TOKENS = 4000  # whose logits give back the state


def _readings() -> Iterator[tuple[np.ndarray, str]]:
    for sentence in sentences("train")[::8]:
        yield sentence.samples(), sentence.text.capitalize() + "."
    for clip in clips("librispeech/train")[4::5] + clips("commonvoice-en/clips")[1::2]:
        yield clip.samples(), clip.text.capitalize() + "." if clip.text.isupper() else clip.text


def _states(embeddings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some of the encoder's last states, and the decoder's last states under teacher forcing."""
    whisper, frames, tokens = default_whisper(), [], []
    decoder, from_logits = whisper.decoder, np.linalg.pinv(embeddings[:_SOLVED_TOKENS]).T
    for samples, text in _readings():
        speech = speech_for(samples, Recipe())
        if len(speech.windows) == 1:
            padded = whisper.padded(whisper.encode(speech, speech.windows[0]).last)
            ids = decoder.ids(" " + text.replace(" i ", " I "))
            logits = decoder.prefill(decoder.memory([padded]), decoder.prompt("en") + ids).logits
            frames.append(padded[::8].copy())
            tokens.append(logits[-len(ids) - 1 :, :_SOLVED_TOKENS] @ from_logits)
    return np.concatenate(frames), np.concatenate(tokens)


def _low_rank(states: np.ndarray, embeddings: np.ndarray) -> dict[str, np.ndarray]:
    """The map of the decoder's state through `_RANK` numbers with the least squared error in the logits."""
    covariance = np.cov(states.T)
    variances, axes = np.linalg.eigh(covariance + _SHRINKAGE * np.diag(covariance.diagonal()))
    root = axes * np.sqrt(variances)
    kept = np.linalg.eigh(root.T @ np.cov(embeddings.T) @ root)[1][:, -_RANK:]
    return {"token_mean": states.mean(axis=0), "down": np.linalg.inv(root).T @ kept, "up": root @ kept}


def main() -> None:
    require_corpora()
    weights = read_weights(fetch(DEFAULT_RECOGNISER.partition(":")[2]), "decoder")
    embeddings = weights["embed_tokens.weight"][: default_whisper().decoder.end + 1]
    frames, tokens = _states(embeddings)
    mean = frames.mean(axis=0)
    names = sorted(name for name in weights if name.endswith(("k_proj.weight", "v_proj.weight")))
    peaks = [
        np.abs((frames - mean) @ weights[name].T).max(axis=0) for name in names if "encoder_attn" in name
    ]
    arrays = {"frame_mean": mean, "memory_peaks": np.array(peaks), **_low_rank(tokens, embeddings)}
    save_file({name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}, STATISTICS)


if __name__ == "__main__":
    main()
