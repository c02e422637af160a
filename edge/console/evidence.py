"""Copies each alert's pictures and clip from its device, and checks them."""

import asyncio
import base64
import hashlib
import shutil
import sqlite3
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from edge.console.database import Fields
from edge.console.incidents import Incidents
from edge.console.switchboard import Switchboard
from edge.errors import InputError
from edge.link.commands import CHUNK_BYTES, Copied, Fetch
from edge.link.evidence.recorder import EvidenceEvent
from edge.link.evidence.store import Evidence, EvidenceFile
from edge.storage import write_atomically

MAX_BYTES = 64 << 20
RESERVE_BYTES = 200 << 20
"""Left free for the record. Meanwhile evidence waits on the devices."""
READY_WITHIN_S = 120
AT_ONCE = 8


class Vault:
    def __init__(self, folder: Path, db: sqlite3.Connection, incidents: Incidents, switchboard: Switchboard) -> None:
        self._folder, self._db, self._incidents, self._switchboard = folder, db, incidents, switchboard
        self._turns = asyncio.Semaphore(AT_ONCE)

    @property
    def full(self) -> bool:
        return shutil.disk_usage(self._folder).free < RESERVE_BYTES

    def path(self, number: int, name: str) -> Path:
        return self._folder / "evidence" / str(number) / name

    def altered(self, number: int, recording: Fields) -> list[str]:
        """The files that no longer have the hash which the record holds."""
        paths = {self.path(number, file["name"]): file["sha256"] for file in recording["details"].get("files", ())}
        return [path.name for path, known in paths.items() if not path.exists() or _hash(path.read_bytes()) != known]

    async def collect(self, device: str) -> bool:
        """Copies what the device owes, newest first. Returns whether that is all done."""
        query = "SELECT * FROM incidents INDEXED BY incidents_to_copy WHERE device = ? AND copying ORDER BY n DESC"
        owed = self._db.execute(query + " LIMIT 10", (device,)).fetchall()
        done = [not self.full and await self._settle(row) for row in owed]
        return all(done) and not self._db.execute(query, (device,)).fetchone()

    async def _settle(self, row: sqlite3.Row) -> bool:
        announced = EvidenceEvent.model_validate_json(row["announced"]) if row["announced"] else None
        try:
            if not (listed := await self._listing(row, announced)):
                return False
            await self._copy(row, listed, announced.files if announced else listed.files)
        except (InputError, ValueError, LookupError, TypeError) as error:
            why = error if isinstance(error, InputError) else "The device's answer made no sense."
            self._incidents.add_recording(row["n"], f"No copy was made. {why}"[:500], {})
        return True

    async def _listing(self, row: sqlite3.Row, announced: EvidenceEvent | None) -> Evidence | None:
        """None while the device may still be making it."""
        if announced and announced.error:
            raise InputError(f"The device says: {announced.error}")
        try:
            reply = await self._switchboard.ask(row["device"], Fetch(evidence=_name(row)))
        except InputError:
            recorded = datetime.fromisoformat(self._incidents.brief(row["n"])["recorded"])
            if announced or time.time() - recorded.timestamp() > READY_WITHIN_S:
                raise InputError("The device no longer has it.") from None
            return None
        return Evidence.model_validate(reply["evidence"])

    async def _copy(self, row: sqlite3.Row, listed: Evidence, files: Sequence[EvidenceFile]) -> None:
        device, name = row["device"], _name(row)
        if sum(file.bytes for file in files) > MAX_BYTES:
            raise InputError(f"It is over the limit of {MAX_BYTES >> 20} MB, and stays on the device.")
        async with self._turns:
            copies = {file.name: await self._download(device, name, file) for file in files}
            for file_name, data in copies.items():
                await asyncio.to_thread(write_atomically, self.path(row["n"], file_name), data)
        details = {"folder": f"evidence/{row['n']}", "start": listed.start, "files": [f.model_dump() for f in files]}
        self._incidents.add_recording(row["n"], f"Copied to {details['folder']}, and the hashes match.", details)
        self._switchboard.tell(device, Copied(evidence=name))

    async def _download(self, device: str, name: str, file: EvidenceFile) -> bytes:
        data = b""
        for offset in range(0, file.bytes, CHUNK_BYTES):
            fetch = Fetch(evidence=name, name=file.name, offset=offset, size=CHUNK_BYTES)
            data += base64.b64decode((await self._switchboard.ask(device, fetch))["data"])[:CHUNK_BYTES]
        if _hash(data) != file.sha256:
            raise InputError(f"{file.name} does not match its hash.")
        return data


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _name(incident: sqlite3.Row) -> str:
    return f"{incident['boot']}-{incident['seq']}"
