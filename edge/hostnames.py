"""What to tell an installer about a host name that cannot be looked up."""

import socket

NOT_FOUND = "cannot be looked up"
NO_MDNS = "Catwalk's image does not ask by mDNS (Bonjour, Avahi), so give such a host by its address"


def is_local(host: str) -> bool:
    return host.lower().rstrip(".").endswith(".local")


def why_not_found(host: str, error: socket.gaierror) -> str:
    cause = "no DNS server answers" if error.errno == socket.EAI_AGAIN else "DNS does not have it"
    return f"the name {host} {NOT_FOUND}: {cause}" + (f". {NO_MDNS}" if is_local(host) else "")
