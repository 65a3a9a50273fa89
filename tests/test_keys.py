"""Keys and passphrases, as people really keep them."""

import subprocess
import unicodedata
from pathlib import Path

import pytest

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no-final-newline": lambda text: text.removesuffix("\n").encode(),
}
NO_MATCH = "no key matches (or the header is damaged)"


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_key_files_as_saved(shoal, plain, save):
    for name in ("key", "to"):
        text = Path(name).read_text().replace("\n", "  \n\n")
        Path(name).write_bytes(save(f"# Zoë's\n\t{text}"))
    sealed = shoal("encrypt", "-R", "to", input=b"text").stdout
    assert shoal("decrypt", "-i", "key", input=sealed).stdout == b"text"


def test_passphrases_from_every_source(shoal):
    passphrase = " déjà vu "
    variable = ["--passphrase-env", "WORDS"]
    sealed = shoal("encrypt", *variable, env={"WORDS": passphrase}, input=b"text").stdout
    for save in SAVED_AS.values():
        Path("words").write_bytes(save(f"{passphrase}\n"))
        assert shoal("decrypt", "--passphrase-file", "words", input=sealed).stdout == b"text"

    decomposed = unicodedata.normalize("NFD", passphrase)
    assert shoal("decrypt", *variable, env={"WORDS": decomposed}, input=sealed).stdout == b"text"
    assert NO_MATCH in shoal.fails("decrypt", *variable, env={"WORDS": "déjà vu"}, input=sealed)

    shoal("keygen", "-o", "key")
    assert "hint: give it with -p" in shoal.fails("decrypt", "-i", "key", input=sealed)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hunter2\r", "carriage return"),
        (b"\r\nhunter2\n", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b"hunter2\xe9", "UTF-8"),
    ],
)
def test_unusable_passphrase_files(shoal, content, cause):
    Path("words").write_bytes(content)
    message = shoal.fails("encrypt", "--passphrase-file", "words", "-o", "out")
    assert message.startswith("shoal: words: ")
    assert cause in message
    assert "hunter2" not in message


def test_a_missing_passphrase_is_explained(shoal):
    message = shoal.fails("encrypt", "--passphrase-env", "hunter2")
    assert "not set" in message
    assert "hunter2" not in message
    assert "is empty" in shoal.fails("encrypt", "--passphrase-env", "WORDS", env={"WORDS": ""})
    assert "hint: --passphrase-file" in shoal.fails("encrypt", "-p")


@pytest.mark.parametrize("flag", ["-p hunter2", "-phunter2", "--passphrase=hunter2"])
def test_a_passphrase_typed_as_an_argument_is_not_repeated(shoal, flag):
    message = shoal.fails("encrypt", "data", *flag.split(), code=2)
    assert "takes no value" in message
    assert "unter2" not in message


def test_too_little_memory_for_scrypt(native):
    flags, env = ["--passphrase-env", "WORDS", "-j1"], {"WORDS": "hunter2"}
    sealed = native("encrypt", *flags, env=env).stdout
    tight = ["sh", "-c", 'ulimit -v 250000; exec "$@"', "sh"]
    for command in ("encrypt", "decrypt"):
        message = native.fails(command, *flags, env=env, input=sealed, before=tight)
        assert "needs 256 MiB of memory" in message


def test_each_of_several_recipients_can_open(shoal, age):
    ours = shoal("keygen", "-o", "ours").stdout
    keygen = age.with_name("age-keygen")
    subprocess.run([keygen, "-pq", "-o", "theirs"], check=True, capture_output=True)
    theirs = subprocess.check_output([keygen, "-y", "theirs"])
    shoal("keygen", "--classic", "-o", "stranger")
    Path("data").write_bytes(b"text")
    shoal("encrypt", "data", "-r", ours, "-R", "-", input=theirs)
    for key in ("ours", "theirs"):
        assert shoal("decrypt", "data.shoal", "-i", "stranger", "-i", key, "-o-").stdout == b"text"


def test_kinds_of_recipient_do_not_mix(shoal, plain):
    post_quantum = shoal("keygen", "-o", "other").stdout
    assert "keygen --classic" in shoal.fails("encrypt", "data", "-r", post_quantum, "-R", "to")


def test_a_wrong_key_is_not_called_damage(shoal, sealed):
    shoal("keygen", "--classic", "-o", "other")
    args = ["decrypt", "data.shoal", "-o", "data", "--force"]
    assert shoal.fails(*args, "-i", "other") == f"shoal: data.shoal: {NO_MATCH}\n"
    assert "hint: name the key file" in shoal.fails(*args, "--passphrase-file", "to")


def test_no_message_shows_a_secret_key(shoal, sealed):
    secret = Path("key").read_text().split()[-1]
    Path("mistyped").write_text(f"# mine\n{secret[:-1]}\n")
    decrypt = ["decrypt", "data.shoal", "-o", "out"]
    for args, code, cause in [
        ([*decrypt, "-i", "mistyped"], 1, "mistyped: line 2: not an age identity"),
        ([*decrypt, "-i", "to"], 1, "where a secret key is expected"),
        ([*decrypt, "-i", secret], 2, "a secret key was given"),
        (["encrypt", "-r", secret], 2, "a secret key was given"),
        (["encrypt", "-R", "key"], 1, "key: line 2: a secret key"),
    ]:
        message = shoal.fails(*args, code=code)
        assert cause in message
        assert secret[20:40] not in message


def test_an_endless_or_empty_key_file_is_refused(shoal):
    assert "too large" in shoal.fails("decrypt", "-i", "/dev/zero")
    assert "no secret keys" in shoal.fails("decrypt", "-i", "/dev/null")
    assert "no recipients" in shoal.fails("encrypt", "-R", "/dev/null")
