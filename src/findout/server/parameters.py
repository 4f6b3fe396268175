"""Parameters that several toolsets have."""

from typing import Annotated

from pydantic import Field

WAIT_SECONDS = 15

Offset = Annotated[int, Field(ge=0, description="Where to go on from, as the last page gave it.")]
WaitSeconds = Annotated[
    float, Field(ge=0, le=300, description="How long to wait for running work before replying.")
]
