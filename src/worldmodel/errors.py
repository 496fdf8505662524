"""The one exception that users see."""


class UserError(Exception):
    """Something that the caller can put right. The message names the step that failed and the remedy."""
