"""Other people's text, made safe to show."""


def printable(text: str) -> str:
    """One line, in which characters that could steer a terminal are spelt out as escapes."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
