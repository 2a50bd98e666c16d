"""From the user's bytes to clean text, words and stems."""
