"""TLS for a board whose clock may say 1970."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from edge.errors import InputError
from edge.link.settings import MqttSettings
from edge.link.time_floor import TimeFloor
from edge.storage import why_unreadable

MAX_PEM_BYTES = 1_000_000
BROKER_CHAIN = "the broker's certificate chain"
NO_CHECK_TIME = 0x200000
"""OpenSSL's X509_V_FLAG_NO_CHECK_TIME, which the ssl module passes on but does not name."""
CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.DOTALL)
# A certificate's validity is its first DER sequence of two times, each with a short or a full year.
VALIDITY = re.compile(rb"\x30[\x1e\x20\x22](?:\x17\x0d|\x18\x0f)\d+Z(?:\x17\x0d|\x18\x0f)(\d{12}|\d{14})Z")


def reveal(setting: object) -> str:
    return setting.get_secret_value() if isinstance(setting, SecretStr) else str(setting)


def is_pem(setting: str) -> bool:
    return "-----BEGIN " in setting


def read_pem(key: str, setting: str, folder: Path) -> str:
    """The PEM blocks that a setting holds or names."""
    text = setting
    if not is_pem(setting):
        try:
            with (folder / setting).open(encoding="utf-8", errors="replace") as file:
                text = file.read(MAX_PEM_BYTES)
        except (OSError, ValueError) as error:
            # The setting is not quoted: it may be a private key that has lost its first line.
            cause = why_unreadable(folder / setting, error) if isinstance(error, OSError) else "not a file name"
            raise InputError(f"{key} is neither PEM text nor a file that can be read ({cause}).") from None
    blocks = re.findall(r"-----BEGIN [A-Z0-9 ]+-----[ -~\s]+?-----END [A-Z0-9 ]+-----", text, re.ASCII)
    if not blocks:
        raise InputError(f"{key} holds no whole PEM block, from -----BEGIN to -----END. Save it as Base-64, in UTF-8.")
    return "\n".join(line.strip() for block in blocks for line in block.splitlines()) + "\n"


def expiry(pem: str) -> float:
    """When the first of the certificates in the text runs out, in seconds since 1970."""
    return min(map(_not_after, CERTIFICATE.findall(pem)), default=float("inf"))


def _not_after(certificate: str) -> float:
    validity = VALIDITY.search(ssl.PEM_cert_to_DER_cert(certificate))
    if not validity:
        return 0.0
    digits = validity[1].decode()
    century = "" if len(digits) == 14 else "20" if digits < "50" else "19"
    return datetime.strptime(century + digits, "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()


class _Socket(ssl.SSLSocket):
    def do_handshake(self, block: bool = False) -> None:
        super().do_handshake(block)
        inner: Any = self  # Before Python 3.13, only the private object gives the chain.
        inner.context.inspect("".join(link.public_bytes() for link in inner._sslobj.get_verified_chain()))


class Tls(ssl.SSLContext):
    """Always verifies the broker's name and chain. Without a trusted clock, dates are checked against the floor."""

    sslsocket_class = _Socket
    floor: TimeFloor
    expiries: dict[str, float]
    """When the device's certificate runs out, and the broker's chain once it has been seen."""

    @classmethod
    def of(cls, settings: MqttSettings, folder: Path, floor: TimeFloor) -> "Tls":
        tls = cls(ssl.PROTOCOL_TLS_CLIENT)
        tls.floor, tls.expiries = floor, {}
        tls._trust(settings.ca and read_pem("mqtt.ca", settings.ca, folder))
        if settings.certificate and settings.key:
            key = read_pem("mqtt.key", reveal(settings.key), folder)
            tls._identify(read_pem("mqtt.certificate", settings.certificate, folder), key)
        return tls

    def _trust(self, authorities: str | None) -> None:
        if not authorities:
            self.load_default_certs()
            return
        with _explained("mqtt.ca is not a certificate"):
            self.load_verify_locations(cadata=authorities)

    def _identify(self, certificate: str, key: str) -> None:
        # OpenSSL reads keys only from files. This one lives in memory, as the disk may be read-only.
        with os.fdopen(os.memfd_create("identity"), "w") as file:
            file.write(certificate + key)
            file.flush()
            with _explained("mqtt.certificate and mqtt.key are not a certificate and its unencrypted key"):
                self.load_cert_chain(f"/proc/self/fd/{file.fileno()}", password="")
                self.expiries["the device's certificate"] = expiry(certificate)

    def inherit(self, earlier: "Tls") -> None:
        """The broker's chain counts as unchanged until it is seen again, so a warning of its end does not lapse."""
        if BROKER_CHAIN in earlier.expiries:
            self.expiries.setdefault(BROKER_CHAIN, earlier.expiries[BROKER_CHAIN])

    def follow_clock(self) -> None:
        """Call before each connection."""
        flags = self.verify_flags & ~NO_CHECK_TIME
        self.verify_flags = ssl.VerifyFlags(flags if self.floor.trusts_clock() else flags | NO_CHECK_TIME)

    def inspect(self, chain: str) -> None:
        """Runs within the handshake, so before any password is sent."""
        ends = self.expiries[BROKER_CHAIN] = expiry(chain)
        if ends < self.floor.now():
            raise ssl.SSLCertVerificationError(ssl.SSL_ERROR_SSL, "certificate has expired")


@contextmanager
def _explained(problem: str) -> Iterator[None]:
    try:
        yield
    except (ssl.SSLError, ValueError) as error:
        reason = getattr(error, "reason", None)
        raise InputError(f"{problem} ({reason.lower().replace('_', ' ')})." if reason else f"{problem}.") from None
