"""Runs over files: streaming, resumable, and summed up at the end."""
