"""Other people's text, made fit to show."""


def printable(value: object) -> str:
    """On one line, valid as UTF-8, and unable to steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def complaint(output: str) -> str:
    """The one line of a failed program's output that best says why: Shoal's own, or the last."""
    lines = [line.strip() for line in output.splitlines() if any(map(str.isalnum, line))]
    ours = [line for line in lines if line.startswith("shoal: ") and "warning:" not in line]
    line = ours[0].removeprefix("shoal: ") if ours else lines[-1] if lines else "it gave no reason"
    return printable(line[:300])
