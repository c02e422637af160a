"""Stands in for a Windows domain controller: DNS that has one name, and time with 10 s of root dispersion.

usage: domain_controller.py ADDRESS NAME
"""

import select
import socket
import struct
import sys
import time

SINCE_1900 = 2208988800


def name_reply(query, address, name):
    question = query[12 : query.index(0, 12) + 5]
    known = question[:-5] == b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))
    has_answer = known and question[-4:-2] == b"\0\1"
    answer = struct.pack("!HHHIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(address) if has_answer else b""
    return query[:2] + struct.pack("!5H", 0x8580 if known else 0x8583, 1, has_answer, 0, 0) + question + answer


def time_reply(query):
    now = struct.pack("!Q", int((time.time() + SINCE_1900) * 2**32))
    return struct.pack("!BBbbII4s", 0x1C, 1, 6, -6, 0, 10 << 16, b"LOCL") + now + query[40:48] + now + now


def main(address, name):
    names, clock = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
    names.bind((address, 53))
    clock.bind((address, 123))
    while True:
        for server in select.select([names, clock], [], [])[0]:
            query, client = server.recvfrom(512)
            server.sendto(name_reply(query, address, name) if server is names else time_reply(query), client)


if __name__ == "__main__":
    main(*sys.argv[1:])
