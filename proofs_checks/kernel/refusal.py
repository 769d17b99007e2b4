"""The kernel's only way to say no."""


class Refusal(Exception):
    """A step does not follow, or is beyond a stated limit."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refusal(reason)
