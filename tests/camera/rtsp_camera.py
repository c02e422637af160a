"""An RTSP camera on loopback: H.264 over TCP, behind a password."""

import base64
import re
import socketserver
import struct
import threading
import time
from contextlib import contextmanager, suppress

import av

from tests.footage import flag

PASSWORD = "s3cr3t/pass"
SDP = "v=0\r\ns=-\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:v\r\n"
FPS = 50


def _units():
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt, codec.options = 160, 120, "yuv420p", {"tune": "zerolatency"}
    (packet,) = codec.encode(av.VideoFrame.from_ndarray(flag(), "bgr24"))
    return re.split(b"\0?\0\0\1", bytes(packet))[1:]


class Session(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.calls += 1
        with suppress(OSError):
            while request := b"".join(iter(lambda: self.rfile.readline().lstrip(b"\r\n"), b"")).decode():
                if self._answer(request) and request.startswith("PLAY"):
                    return self._play()
        return None

    def _answer(self, request):
        allowed = base64.b64encode(f"admin:{PASSWORD}".encode()).decode() in request
        body = SDP if allowed and request.startswith("DESCRIBE") else ""
        lines = [
            "RTSP/1.0 200 OK" if allowed else "RTSP/1.0 401 Unauthorized",
            *(f"WWW-Authenticate: {challenge}" for challenge in self.server.challenges if not allowed),
            re.search(r"CSeq: \d+", request)[0],
            "Session: 1",
            "Transport: RTP/AVP/TCP;unicast;interleaved=0-1",
            f"Content-Length: {len(body)}",
        ]
        self.wfile.write(("\r\n".join(lines) + "\r\n\r\n" + body).encode())
        return allowed

    def _play(self):
        units = _units()
        for number in range(self.server.frames * len(units)):
            frame, part = divmod(number, len(units))
            last = part == len(units) - 1
            packet = struct.pack("!BBHII", 0x80, 96 | last << 7, number, frame * 90_000 // FPS, 1) + units[part]
            self.wfile.write(struct.pack("!cBH", b"$", 0, len(packet)) + packet)
            time.sleep(last / FPS)
        self.server.silence.wait()


@contextmanager
def rtsp_camera(frames, hang_up=True, challenges=('Basic realm="camera"',)):
    """Each connection gets `frames` frames, and then is closed or falls silent."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Session) as server:
        server.frames, server.calls, server.silence = frames, 0, threading.Event()
        server.challenges = challenges
        server.url = f"rtsp://admin:{PASSWORD.replace('/', '%2F')}@127.0.0.1:{server.server_address[1]}/live"
        if hang_up:
            server.silence.set()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.silence.set()
            server.shutdown()
