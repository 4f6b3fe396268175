"""Parameters that several toolsets have."""

from typing import Annotated

from pydantic import Field

WAIT_SECONDS = 15

Offset = Annotated[int, Field(ge=0, description="The last reply's next_offset.")]
WaitSeconds = Annotated[float, Field(ge=0, le=300, description="For running work.")]
Budget = Annotated[str | None, Field(description="Such as 20calls,2usd,10m.")]
