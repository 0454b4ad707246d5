"""Each module holds a Typer `app`, and imports anything heavy inside its commands so that help is quick."""
