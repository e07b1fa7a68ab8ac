"""From strings to words, to counts, to weights."""
