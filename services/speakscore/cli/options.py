"""Options that several commands take."""

from typing import Annotated

import typer

LOCAL_URL = "http://127.0.0.1:8000"
TenantOption = Annotated[str, typer.Option("--tenant", help="Whose answers and models.")]
