"""The errors whose messages are shown to users."""


class RuleError(Exception):
    """A refused input. `cause` says what is wrong and `remedy` what to do about it.

    `code` identifies the error independently of its wording.
    """

    def __init__(self, cause: str, remedy: str = "", *, code: str = "") -> None:
        super().__init__(f"{cause} {remedy}" if remedy else cause)
        self.code = code


class RuleViolation(RuleError):
    """A command that a game rule forbids. The GM can force it."""


class ParseError(RuleError):
    """An unreadable line. `offset` is the position of the error in that line."""

    def __init__(self, message: str, offset: int = 0, *, code: str = "") -> None:
        super().__init__(message, code=code)
        self.offset = offset
