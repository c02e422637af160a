"""The [evidence] section."""

from typing import Annotated

from pydantic import Field

from edge.settings import Settings


class EvidenceSettings(Settings):
    quota_mb: Annotated[float, Field(ge=0, le=1_000_000)] = 500
    """Room for the pictures and clips of alerts. With 0, none are kept."""
