"""Options that several commands take."""

from typing import Annotated

import typer

TenantOption = Annotated[str, typer.Option("--tenant", help="Whose answers and models.")]
