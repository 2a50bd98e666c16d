"""Cuts a message into statements, questions and small talk."""
