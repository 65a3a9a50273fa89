"""Times one C library's ciphers. Run as a process of its own, since versions share symbol names.

Usage: python -m bench.libraries openssl|libgcrypt|nettle PATH
"""

import ctypes
import json
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import partial

STEP = 256 << 10
KEY_BYTES = {"aes-256-gcm": 32, "twofish": 32, "blowfish": 16, "3des": 24, "des": 8, "rc4": 16}

SOURCE = ctypes.create_string_buffer(bytes(i % 251 for i in range(STEP)), STEP)
TARGET = ctypes.create_string_buffer(STEP)

Modes = Iterator[tuple[str, str, Callable[[], object]]]
"""A cipher, a mode, and a call that encrypts SOURCE into TARGET."""


def key(cipher: str) -> bytes:
    return bytes(7 * i % 256 for i in range(KEY_BYTES[cipher]))


def openssl(library: ctypes.CDLL) -> Modes:
    library.EVP_CIPHER_CTX_new.restype = library.EVP_CIPHER_fetch.restype = c_void_p
    for provider in (b"default", b"legacy"):
        library.OSSL_PROVIDER_load(None, provider)
    for cipher, mode, name in [
        ("aes-256-gcm", "gcm", b"AES-256-GCM"),
        ("blowfish", "ecb", b"BF-ECB"),
        ("3des", "ecb", b"DES-EDE3-ECB"),
        ("des", "ecb", b"DES-ECB"),
        ("rc4", "stream", b"RC4"),
    ]:
        context = c_void_p(library.EVP_CIPHER_CTX_new())
        algorithm = c_void_p(library.EVP_CIPHER_fetch(None, name, None))
        if library.EVP_EncryptInit_ex(context, algorithm, None, key(cipher), bytes(16)) != 1:
            sys.exit(f"this OpenSSL has no {name.decode()}")
        arguments = (context, TARGET, ctypes.byref(c_int()), SOURCE, STEP)
        yield cipher, mode, partial(library.EVP_EncryptUpdate, *arguments)


def libgcrypt(library: ctypes.CDLL) -> Modes:
    names = {"aes-256-gcm": "AES256", "rc4": "ARCFOUR"}
    numbers = {"ecb": 1, "stream": 4, "ctr": 6, "gcm": 9}
    for cipher in KEY_BYTES:
        for mode in {"aes-256-gcm": ["gcm"], "rc4": ["stream"]}.get(cipher, ["ecb", "ctr"]):
            handle = c_void_p()
            algorithm = library.gcry_cipher_map_name(names.get(cipher, cipher.upper()).encode())
            opening = (ctypes.byref(handle), algorithm, numbers[mode], 0)
            keying = (handle, key(cipher), c_size_t(KEY_BYTES[cipher]))
            if library.gcry_cipher_open(*opening) or library.gcry_cipher_setkey(*keying):
                sys.exit(f"this libgcrypt has no {cipher} in {mode} mode")
            if mode == "gcm":
                library.gcry_cipher_setiv(handle, bytes(12), c_size_t(12))
            arguments = (handle, TARGET, c_size_t(STEP), SOURCE, c_size_t(STEP))
            yield cipher, mode, partial(library.gcry_cipher_encrypt, *arguments)


def nettle(library: ctypes.CDLL) -> Modes:
    names = {"aes-256-gcm": "gcm_aes256", "3des": "des3", "rc4": "arcfour"}
    for cipher in KEY_BYTES:
        prefix = f"nettle_{names.get(cipher, cipher)}"
        # Larger than any of Nettle's contexts.
        context = ctypes.create_string_buffer(16 << 10)
        length = [c_size_t(KEY_BYTES[cipher])] if cipher in ("twofish", "blowfish", "rc4") else []
        library[f"{prefix}_set_key"](context, *length, key(cipher))
        mode = {"aes-256-gcm": "gcm", "rc4": "stream"}.get(cipher, "ecb")
        if mode == "gcm":
            library[f"{prefix}_set_iv"](context, c_size_t(12), bytes(12))
        encrypt = library[f"{prefix}_{'crypt' if cipher == 'rc4' else 'encrypt'}"]
        yield cipher, mode, partial(encrypt, context, c_size_t(STEP), TARGET, SOURCE)


def version(kind: str, library: ctypes.CDLL) -> str:
    if kind == "nettle":
        return f"Nettle {library.nettle_version_major()}.{library.nettle_version_minor()}"
    if kind == "openssl":
        return f"OpenSSL {library.OPENSSL_version_major()}.{library.OPENSSL_version_minor()}"
    library.gcry_check_version.restype = c_char_p
    return f"libgcrypt {library.gcry_check_version(None).decode().rsplit('.', 1)[0]}"


def best_speed(step: Callable[[], object]) -> float:
    """MB/s in the fastest of a quarter second's steps."""
    shortest, deadline = float("inf"), time.perf_counter() + 0.25
    while (start := time.perf_counter()) < deadline:
        step()
        shortest = min(shortest, time.perf_counter() - start)
    return STEP / shortest / 1e6


def main() -> None:
    kind, path = sys.argv[1:]
    library = ctypes.CDLL(path)
    # libgcrypt starts up when it is asked for its version.
    name = version(kind, library)
    results = []
    modes = {"openssl": openssl, "libgcrypt": libgcrypt, "nettle": nettle}[kind]
    for cipher, mode, step in modes(library):
        ctypes.memset(TARGET, 0, STEP)
        step()
        check = zlib.crc32(TARGET.raw)
        results.append({"cipher": cipher, "mode": mode, "crc32": check, "mb_s": best_speed(step)})
    print(json.dumps({"library": name, "results": results}))


if __name__ == "__main__":
    main()
