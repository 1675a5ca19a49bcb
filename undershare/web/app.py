"""The application: its endpoints, its pages, and how errors are answered."""

import secrets
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException as StarletteHTTPException

from undershare import console
from undershare.web import forms, norms, posts
from undershare.web.guard import Guard, error_response
from undershare.web.services import Services

_STATIC = Path(__file__).parent / "static"
_THEME = Path(__file__).parents[1] / "theme.css"
_MAX_BODY_BYTES = 2**20

_pages = APIRouter(include_in_schema=False)


def create_app(services: Services, token: str, port: int) -> FastAPI:
    app = FastAPI(
        title="undershare",
        summary="Check and redact posts, keep sharing norms, and minimise forms.",
        version="1",
        docs_url=None,  # These two pages load their scripts from another site.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=_MAX_BODY_BYTES,
    )
    app.state.services = services
    app.state.launch_codes = {}
    app.add_middleware(Guard, token=token, port=port)
    for router in (posts.router, norms.router, forms.router):
        # The guard checks the token. This dependency describes it in the OpenAPI document.
        app.include_router(router, prefix="/api", dependencies=[Depends(HTTPBearer())])
    app.include_router(_pages)
    app.mount("/static", StaticFiles(directory=_STATIC))
    for mistake in console.USERS_MISTAKES:
        app.add_exception_handler(mistake, _users_mistake)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.exception_handler(StarletteHTTPException)(_http_error)
    return app


def launch_path(app: FastAPI, token: str) -> str:
    """A link to the page that works once.

    The browser is started with this instead of the token, because other users of the machine can
    read a program's arguments.
    """
    code = secrets.token_urlsafe()
    app.state.launch_codes[code] = token
    return f"/launch/{code}"


@_pages.get("/launch/{code}")
async def _launch(code: str, request: Request) -> Response:
    if token := request.app.state.launch_codes.pop(code, None):
        return RedirectResponse(f"/?token={token}")
    raise HTTPException(401, "this link was used; open the one that `undershare serve` printed")


@_pages.get("/")
async def _index() -> Response:
    return FileResponse(_STATIC / "index.html")


@_pages.get("/static/theme.css")
async def _theme() -> Response:
    return FileResponse(_THEME)


async def _users_mistake(request: Request, error: Exception) -> Response:
    return error_response(400, console.one_line(error))


async def _invalid_request(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return error_response(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")


async def _http_error(request: Request, error: StarletteHTTPException) -> Response:
    return error_response(error.status_code, error.detail)
