"""What a user should know, but that is no fault of the program."""


def give(message: str) -> None:
    """Without any set-up of `logging`, this goes to the standard error."""
    import logging

    logging.getLogger("tilering").warning("tilering: %s", message)
