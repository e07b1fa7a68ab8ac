"""The four methods of Kim et al.: as published, and anchored to a word table."""
