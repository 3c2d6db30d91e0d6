"""The API's own page: Swagger UI, served from the files of a Python package, so that it works offline."""

import base64
import hashlib

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from starlette.staticfiles import StaticFiles

# The document is named relative to the page, so that both work under a proxy's prefix.
_SCRIPT = """SwaggerUIBundle({
  url: "openapi.json", dom_id: "#api", deepLinking: true, displayOperationId: true, filter: true,
  tryItOutEnabled: true, defaultModelsExpandDepth: 0, validatorUrl: null,
});"""
_PAGE = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>peerlode API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="api"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script>{_SCRIPT}</script>
</html>
"""
_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
_POLICY = (
    f"default-src 'self'; script-src 'self' 'sha256-{_HASH}'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'none'"
)

router = APIRouter(include_in_schema=False)
router.mount("/docs/", StaticFiles(packages=[("fastapi_offline", "static")]))


@router.get("/docs")
async def get_docs() -> Response:
    return HTMLResponse(_PAGE, headers={"Content-Security-Policy": _POLICY})
