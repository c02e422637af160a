"""Opens a network camera, and says why if it cannot be found or refuses the login."""

import errno
import re
import socket
from contextlib import suppress
from http.client import HTTPException, parse_headers
from urllib.parse import urlsplit

import av
from av.container import InputContainer
from pydantic import SecretStr

from edge.camera.limits import DECODER_LIMITS
from edge.camera.settings import source_name
from edge.errors import InputError
from edge.hostnames import why_not_found

OPTIONS = {
    "protocol_whitelist": "rtsp,tcp",
    # UDP would need listening ports, and loses parts of pictures.
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "fpsprobesize": "0",
}
TIMEOUT_S = 5.0
USUAL_PORT = 554
MAX_STATUS_LINE = 1024
SHA_DIGEST = re.compile(r'algorithm\s*=\s*"?(SHA-?[\d-]{0,6}\d)', re.IGNORECASE)


def open_rtsp(address: SecretStr) -> InputContainer:
    url = address.get_secret_value()
    try:
        return av.open(url, "r", "rtsp", OPTIONS | DECODER_LIMITS, timeout=TIMEOUT_S, metadata_errors="replace")
    except av.HTTPUnauthorizedError:
        raise InputError(f"Cannot open {source_name(address)}: 401 Unauthorized. {_remedy(url)}") from None
    except av.FFmpegError as error:
        if error.errno == errno.EIO:
            _check_name(address)
        raise


def _check_name(address: SecretStr) -> None:
    """FFmpeg reports a name that it cannot look up as an input/output error."""
    host = urlsplit(address.get_secret_value()).hostname or ""
    try:
        socket.getaddrinfo(host.encode(), None)
    except socket.gaierror as error:
        raise InputError(f"Cannot open {source_name(address)}: {why_not_found(host, error)}.") from None


def _remedy(url: str) -> str:
    """FFmpeg answers only the last digest challenge, and only with MD5. It does not tell what it was asked for."""
    digests = [challenge for challenge in _challenges(url) if challenge.lower().startswith("digest")]
    if digests and (wanted := SHA_DIGEST.search(digests[-1])):
        return (
            f"The camera asks for {wanted[1].upper()} digest authentication, which Catwalk cannot give, whatever the "
            "password. In the camera's own settings, set the RTSP digest algorithm to MD5 alone."
        )
    return "Check the user name and password in the address."


def _challenges(url: str) -> list[str]:
    """The ways of logging in that the camera offers to a request without a login."""
    parts = urlsplit(url)
    anonymous = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    with (
        suppress(OSError, HTTPException),
        socket.create_connection((parts.hostname, parts.port or USUAL_PORT), TIMEOUT_S) as connection,
        connection.makefile("rb") as reply,
    ):
        connection.sendall(f"DESCRIBE {anonymous} RTSP/1.0\r\nCSeq: 1\r\n\r\n".encode())
        reply.readline(MAX_STATUS_LINE)
        return parse_headers(reply).get_all("WWW-Authenticate", [])
    return []
