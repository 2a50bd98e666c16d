"""The story MemNN, which answers from what the user told it."""
