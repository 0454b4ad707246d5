"""Networks that read the states of Whisper's encoder, and their weights for each feature version."""
