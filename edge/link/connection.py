"""One MQTT 5 connection, driven by the thread that made it.

Each connection has a new paho client. Paho's own reconnecting would keep a second, unbounded queue of messages.
"""

import itertools
import math
import select
import socket
import ssl
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from edge.hostnames import why_not_found
from edge.link.rivals import MARK
from edge.link.settings import MqttSettings
from edge.link.time_floor import TimeFloor
from edge.link.tls import Tls

CONNECT_S = 10.0
WINDOW = 20
MAX_PACKET_BYTES = 4 << 20
"""The broker is asked not to send anything larger."""
FRAMING_BYTES = 64
"""The most that a packet adds to its topic and payload."""
LOGIN_REFUSED = {"Not authorized", "Bad user name or password"}
ENDED = "the connection to the broker ended"
HUNG_UP = "the broker hung up at once: that port may want mqtts://, or a client certificate that it trusts"


class LinkDownError(Exception):
    """The message says why, in an installer's terms."""


class ThrownOffError(LinkDownError):
    """The broker accepted the login and later hung up, as it does when the same account logs in again."""


class Broker(NamedTuple):
    """A broker, and who to be there."""

    settings: MqttSettings
    tls: Tls | None
    name: str
    """The client id, and the user name if the settings have a password but no user."""

    @classmethod
    def of(cls, settings: MqttSettings, name: str, folder: Path = Path(), floor: TimeFloor | None = None) -> Self:
        """Reads the certificates, whose names start from `folder`. Raises InputError."""
        return cls(settings, Tls.of(settings, folder, floor or TimeFloor()) if settings.tls else None, name)


def connect_properties(**values: int) -> Properties:
    properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    for name, value in values.items():
        setattr(properties, name, value)
    return properties


class Connection:
    def __init__(self, broker: Broker, will_topic: str | None = None, mark: str | None = None) -> None:
        """Returns once the broker has accepted the login. Every method but `close` may raise LinkDownError.

        `mark` goes with the will and with every retained message, to tell who sent it.
        """
        self.window = WINDOW
        """How many messages may await acknowledgement."""
        self.acks: deque[tuple[int, ReasonCode]] = deque()
        self.messages: deque[MQTTMessage] = deque()
        self._fault: str | None = None
        self._answered = self._accepted = False
        self._largest_packet = math.inf
        self._unsent = itertools.count(-1, -1)
        self._mark = mark
        self._client = self._new_client(broker)
        if will_topic:
            self._client.will_set(
                will_topic, "offline", qos=1, retain=True, properties=self._marked(PacketTypes.WILLMESSAGE)
            )
        self._dial(broker)
        deadline = time.monotonic() + CONNECT_S
        while not self._client.is_connected():
            if time.monotonic() > deadline:
                self._fault = "the broker does not answer"
            self.pump(0.2)

    def _new_client(self, broker: Broker) -> Client:
        settings = broker.settings
        client = Client(CallbackAPIVersion.VERSION2, broker.name, protocol=MQTTv5)
        if settings.username or settings.password:
            password = settings.password.get_secret_value() if settings.password else None
            client.username_pw_set(settings.username or broker.name, password)
        if broker.tls:
            broker.tls.follow_clock()
            client.tls_set_context(broker.tls)
        client.on_connect, client.on_disconnect = self._connected, self._disconnected
        client.on_publish = lambda _client, _data, mid, reason, _properties: self.acks.append((mid, reason))
        client.on_subscribe = lambda _client, _data, mid, reasons, _properties: self.acks.append((mid, reasons[0]))
        client.on_message = lambda _client, _data, message: self.messages.append(message)
        return client

    def _dial(self, broker: Broker) -> None:
        settings = broker.settings
        limits = connect_properties(MaximumPacketSize=MAX_PACKET_BYTES)
        try:
            # A clean start, so that no command waits at the broker to be run hours later.
            self._client.connect(
                settings.host, settings.port, settings.keepalive_s, clean_start=True, properties=limits
            )
            self._socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        except ssl.SSLCertVerificationError as error:
            reason = str(getattr(error, "verify_message", error.strerror)).rstrip(".")
            raise LinkDownError(f"the broker's certificate is not trusted: {reason}") from None
        except ssl.SSLError as error:
            reason = str(error.reason or "no answer").lower().replace("_", " ")
            raise LinkDownError(f"the broker hung up at once: TLS failed on that port ({reason})") from None
        except socket.gaierror as error:
            raise LinkDownError(f"cannot reach the broker: {why_not_found(settings.host, error)}") from None
        except OSError as error:
            raise LinkDownError(f"cannot reach the broker: {error.strerror or error}") from None

    def _connected(self, client: Client, data: Any, flags: Any, reason: ReasonCode, properties: Any) -> None:
        """A broker hangs up on a client that passes its limits, and paho heeds neither of them."""
        self._answered, self._largest_packet = True, getattr(properties, "MaximumPacketSize", math.inf)
        # The public setter refuses once the socket is open, which is before the limit is known.
        self.window = client._max_inflight_messages = min(WINDOW, getattr(properties, "ReceiveMaximum", WINDOW))
        self._accepted = not reason.is_failure
        if str(reason) in LOGIN_REFUSED:
            self._fault = "the broker refused the login: check the user name and password"
        elif reason.is_failure:
            self._fault = f"the broker refused the connection: {str(reason).lower()}"

    def _disconnected(self, client: Client, data: Any, flags: Any, reason: ReasonCode, properties: Any) -> None:
        cause = "" if str(reason) == "Unspecified error" else f": {str(reason).lower()}"
        self._fault = self._fault or (ENDED + cause if self._answered else HUNG_UP)

    def _socket(self) -> Any:
        if self._fault or not (link := self._client.socket()):
            self.close()
            raise (ThrownOffError if self._accepted else LinkDownError)(self._fault or ENDED)
        return link

    def subscribe(self, topic: str) -> int:
        """Stored messages are not replayed, and one that is being stored arrives with its retain flag."""
        options = SubscribeOptions(1, retainAsPublished=True, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND)
        return self._client.subscribe(topic, options=options)[1] or 0

    def recall(self, topic: str) -> None:
        """Asks for the topic's stored message, and for others' later ones."""
        self._client.subscribe(topic, options=SubscribeOptions(0, noLocal=True))

    def _marked(self, packet: int) -> Properties:
        properties = Properties(packet)  # type: ignore[no-untyped-call]
        if self._mark:
            properties.UserProperty = MARK, self._mark
        return properties

    def fits(self, topic: str, payload: bytes) -> bool:
        return len(topic) + len(payload) + FRAMING_BYTES <= self._largest_packet

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> int:
        """Returns the number that its acknowledgement will have. What is too large is refused in the broker's name."""
        if not self.fits(topic, payload):
            self.acks.append((next(self._unsent), ReasonCode(PacketTypes.DISCONNECT, "Packet too large")))
            return self.acks[-1][0]
        properties = self._marked(PacketTypes.PUBLISH) if retain else None
        return self._client.publish(topic, payload, qos=1, retain=retain, properties=properties).mid

    def pump(self, timeout: float, wakers: Sequence[socket.socket] = ()) -> None:
        """Waits for traffic or a waker, and fills `acks` and `messages`."""
        link = self._socket()
        buffered = isinstance(link, ssl.SSLSocket) and link.pending()
        select.select([link, *wakers], [link] if self._client.want_write() else [], [], 0 if buffered else timeout)
        try:
            self._client.loop_read()
            self._client.loop_write()
            self._client.loop_misc()
        except Exception as error:  # Paho lets all sorts escape when its peer does not speak MQTT.
            self._fault = f"the broker's answer is not MQTT 5 ({type(error).__name__})"
        self._socket()

    def close(self, *, gracefully: bool = False) -> None:
        """Unless it is graceful, the broker publishes the last will."""
        if gracefully:
            self._client.disconnect()
        if link := self._client.socket():
            with suppress(OSError):
                link.close()
