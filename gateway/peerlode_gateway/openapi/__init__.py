"""The OpenAPI document: what FastAPI derives from the routes, and what the conventions add to each."""
