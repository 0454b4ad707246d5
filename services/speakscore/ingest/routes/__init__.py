"""Each module holds a FastAPI `router`. Paths under `/v1/` need an API key; the others are open."""
