"""Commands that rebuild the Japanese mora model and the bundle `ja-starter`."""
