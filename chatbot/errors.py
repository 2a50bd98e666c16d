"""The one error that fronts show to the user."""


class ChatbotError(Exception):
    """Something that the user can put right; the message is one line that names the cause."""
