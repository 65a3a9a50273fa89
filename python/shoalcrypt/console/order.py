"""The page's form, checked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, cast, get_args

from shoalcrypt import _native
from shoalcrypt._errors import UsageError
from shoalcrypt._placement import Transfer
from shoalcrypt.console.folder import file_inside

ENDINGS = [f".{name}" for name in _native.formats()]


@dataclass(frozen=True)
class Order:
    action: str
    source: Path
    output: Path
    replaces: bool
    cipher: str | None
    allows_broken: bool
    key: str | Path | None
    """A recipient, or a file of recipients or of secret keys."""
    passphrase: str | None = field(repr=False)
    unit_size: str | None
    on: str
    workers: int | None
    transfer: Transfer

    @classmethod
    def from_form(cls, fields: object) -> Self:
        form = _Form(fields)
        action = form.choice("action", "encrypt", "decrypt")
        source = form.required("file", "choose a file")
        by_passphrase = form.choice("key_kind", "key", "passphrase") == "passphrase"
        place = form.choice("place", "threads", "grid", "address")
        return cls(
            action=action,
            source=file_inside(source),
            output=file_inside(form.text("output") or _default_output(action, source)),
            replaces=bool(form.text("replace")),
            cipher=form.text("cipher") or None,
            allows_broken=bool(form.text("allow_broken")),
            key=None if by_passphrase else _key(action, form.required("key", "give a key")),
            passphrase=_passphrase(action, form) if by_passphrase else None,
            unit_size=form.text("unit_size").strip() or None,
            on=_address(form.text("address").strip()) if place == "address" else place,
            workers=_count(form.text("workers").strip()),
            transfer=cast(Transfer, form.choice("transfer", *get_args(Transfer))),
        )


class _Form:
    def __init__(self, fields: object) -> None:
        if not isinstance(fields, dict) or not all(isinstance(v, str) for v in fields.values()):
            raise UsageError("a form is a JSON object of strings")
        self._fields: dict[str, str] = fields
        passphrase = fields.get("passphrase", "")
        if any("\ud800" <= letter <= "\udfff" for letter in passphrase + self.text("cipher")):
            raise UsageError("the passphrase or the cipher is not Unicode text")
        # Before anything can quote a field in a message.
        public = (text for name, text in fields.items() if not name.startswith("passphrase"))
        if any("AGE-SECRET-KEY-" in text.upper() for text in public):
            raise UsageError("that is a secret key: give the name of its file instead")

    def text(self, name: str) -> str:
        return self._fields.get(name, "")

    def required(self, name: str, complaint: str) -> str:
        if not self.text(name):
            raise UsageError(complaint)
        return self.text(name)

    def choice(self, name: str, *choices: str) -> str:
        """The first choice is the default."""
        chosen = self.text(name) or choices[0]
        if chosen not in choices:
            raise UsageError(f"{name} is one of {', '.join(choices)}")
        return chosen


def _default_output(action: str, source: str) -> str:
    if action == "encrypt":
        return source + ENDINGS[0]
    if Path(source).suffix.lower() not in ENDINGS:
        raise UsageError(f"{source} does not end in .shoal, so the output needs a name")
    return str(Path(source).with_suffix(""))


def _key(action: str, text: str) -> str | Path:
    is_recipient = text.strip().startswith(("age1", "ssh-")) and "." not in text.split()[0]
    return text.strip() if action == "encrypt" and is_recipient else file_inside(text)


def _passphrase(action: str, form: _Form) -> str:
    passphrase = form.required("passphrase", "give a passphrase")
    if action == "encrypt" and form.text("passphrase_again") != passphrase:
        raise UsageError("the two passphrases differ")
    return passphrase


def _address(text: str) -> str:
    if ":" not in text:
        raise UsageError("a manager's address is HOST:PORT")
    return text


def _count(text: str) -> int | None:
    if text and not (text.isdecimal() and len(text) < 6 and int(text) > 0):
        raise UsageError("the number of threads or executors is a whole number, from 1")
    return int(text) if text else None
