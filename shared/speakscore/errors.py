"""The base of every error whose message is written for the user."""


class SpeakscoreError(Exception):
    """The command line prints the message and exits 1; the API maps it to a problem document."""
