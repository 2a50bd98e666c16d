"""A chatbot with a memory, built on Memory Networks."""
