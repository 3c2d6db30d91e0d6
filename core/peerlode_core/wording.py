"""Numbers in messages."""


def counted(number: float, noun: str) -> str:
    return f"{number:,.15g} {noun}{'s' * (number != 1)}"
