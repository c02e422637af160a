"""Every command, as a model. These give the validation, the help and the JSON Schemas."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, StrictInt, model_validator

CHUNK_BYTES = 64 << 10
"""In base64 this passes a broker that takes 128 kB a packet, as hosted ones may."""
MAX_CHUNK_BYTES = 256 << 10
Name = Annotated[str, Field(max_length=128)]
Count = Annotated[int, Field(ge=0, le=1 << 53)]


class Command(BaseModel):
    """A subclass's docstring is its help."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )
    usage: ClassVar[str] = ""
    """Its arguments as typed. They fill the fields in order."""

    id: Name | StrictInt | None = None
    """Comes back in the reply. Over MQTT, a command that changes something needs one, and a new one each time."""
    command: str

    @property
    def changes(self) -> bool:
        return False


class Change(Command):
    """A command that is not run twice."""

    @property
    def changes(self) -> bool:
        return True


class Help(Command):
    """List the commands."""

    command: str = "help"


class Status(Command):
    """Show the state of the camera, broker, outbox and config."""

    command: str = "status"


class Doctor(Command):
    """Check the board, picture, ports, broker, clock and disk, with a fix for each fault."""

    command: str = "doctor"


class Get(Command):
    """Show the config, or one section or key. Secrets are hidden."""

    usage: ClassVar[str] = "[KEY]"
    command: str = "get"
    key: Name = ""


class Set(Change):
    """Change the config. Several keys at once: set KEY=VALUE KEY=VALUE."""

    usage: ClassVar[str] = "KEY VALUE"
    command: str = "set"
    values: dict[Name, Any] | None = None
    """Keys such as `mqtt.url` with their values. An object is merged into its section, and null removes a key."""
    toml: str | None = None
    """Or a whole new config file. A secret that is masked as `get` shows it stays as it is."""
    partial: bool = False
    """With `toml`: keep the sections that it leaves out, and the id, camera, game and zones unless it gives them."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.values is None) == (self.toml is None):
            raise ValueError("give either values or toml")
        return self


class Zones(Command):
    """Show the zones, or replace them all."""

    usage: ClassVar[str] = "[JSON]"
    command: str = "zones"
    zones: list[dict[Name, Any]] | None = None

    @property
    def changes(self) -> bool:
        return self.zones is not None


class Confirm(Change):
    """Confirm that the zones fit the present view, after the camera has moved."""

    command: str = "confirm"


class Snapshot(Command):
    """Take a JPEG picture."""

    usage: ClassVar[str] = "[WIDTH]"
    command: str = "snapshot"
    width: Annotated[int, Field(ge=16, le=1920)] = 1280
    """The most pixels along the longer side."""


class Relearn(Change):
    """Forget the background and the skin colours, and learn them again."""

    command: str = "relearn"


class Install(Change):
    """Install a model or a grammar."""

    usage: ClassVar[str] = "NAME BASE64"
    command: str = "install"
    name: Name
    """One of the file names under `models` in the status."""
    data: Base64Bytes


class Uninstall(Change):
    """Go back to the shipped model or grammar."""

    usage: ClassVar[str] = "NAME"
    command: str = "uninstall"
    name: Name


class Resend(Command):
    """Repeat the alerts that the device holds, or those after one event."""

    usage: ClassVar[str] = "[BOOT SEQ]"
    command: str = "resend"
    boot: Name = ""
    seq: Count = 0
    limit: Annotated[int, Field(ge=1, le=500)] = 100


class Evidence(Command):
    """List the evidence on the device, newest first."""

    usage: ClassVar[str] = "[SKIP]"
    command: str = "evidence"
    skip: Count = 0
    limit: Annotated[int, Field(ge=1, le=500)] = 20


class Fetch(Command):
    """Read part of a file of evidence."""

    usage: ClassVar[str] = "EVIDENCE [NAME]"
    command: str = "fetch"
    evidence: Name
    """The alert's `boot` and `seq`, joined by a dash."""
    name: Name | None = None
    """Without it, the reply lists the files."""
    offset: Count = 0
    size: Annotated[int, Field(ge=1, le=MAX_CHUNK_BYTES)] = CHUNK_BYTES


class Copied(Command):
    """Note that evidence is safe elsewhere, so that it is the first to make room."""

    usage: ClassVar[str] = "EVIDENCE"
    command: str = "copied"
    evidence: Name


class Restart(Change):
    """Start the program again."""

    command: str = "restart"


class FactoryReset(Change):
    """Erase the config, outbox, evidence and models. Only the serial port stays."""

    usage: ClassVar[str] = "DEVICE-ID"
    command: str = "factory-reset"
    confirm: Name = ""
    """The device's id."""


KINDS = sorted({*Command.__subclasses__(), *Change.__subclasses__()} - {Change}, key=lambda kind: kind.__name__)
COMMANDS: dict[str, type[Command]] = {kind.model_fields["command"].default: kind for kind in KINDS}


def summaries() -> dict[str, str]:
    """How each command is typed, and what it does."""
    return {f"{name} {kind.usage}".strip(): kind.__doc__ or "" for name, kind in COMMANDS.items()}
