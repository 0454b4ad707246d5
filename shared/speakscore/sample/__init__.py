"""A short recording to try the service with, synthesised by Piper in its public-domain LJSpeech voice."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("answer.wav")
SAMPLE_TEXT = "My favourite season is autumn, because the weather is cool and the trees change colour."
