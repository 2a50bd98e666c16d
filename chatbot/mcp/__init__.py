"""Serves the memory to other programs, over the Model Context Protocol."""
