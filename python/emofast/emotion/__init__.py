"""Emotion models: what they hold, how they score, how they are fitted and saved."""
