"""Who may talk to the service: this machine's own pages and programs, if they hold the token."""

import secrets
import sys
import traceback
from dataclasses import dataclass

from fastapi import Request
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOSTS = ("127.0.0.1", "localhost")
# Scripts and styles hold nothing personal, and a launch link carries a secret of its own.
_OPEN_PATHS = ("/static/", "/launch/")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    """ASGI middleware. It refuses a request before its body is read."""

    app: ASGIApp
    token: str
    port: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_started
            if message["type"] == "http.response.start":
                has_started = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        responder = self._refusal(Request(scope)) or self.app
        try:
            await responder(scope, receive, send_with_headers)
        except Exception as error:
            if has_started:
                raise  # The limit on a request's size cuts an answer off in this way.
            _report_without_text(error)
            failure = error_response(500, "this is a bug in undershare; see its terminal")
            await failure(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> JSONResponse | None:
        # Another site can point its own name at 127.0.0.1, or send a request from its own page.
        host = request.headers.get("host")
        if host not in [f"{name}:{self.port}" for name in _HOSTS]:
            return error_response(403, f"the Host must be 127.0.0.1:{self.port}")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return error_response(403, "requests from other sites are refused")
        if request.scope["path"].startswith(_OPEN_PATHS) or self._has_token(request):
            return None
        refusal = error_response(401, "this needs the token that `undershare serve` printed")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _has_token(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            # A browser that opens a link cannot send a header.
            is_page = not request.scope["path"].startswith("/api/")
            given = request.query_params.get("token", "") if is_page else ""
        return secrets.compare_digest(given.encode(), self.token.encode())


def error_response(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)


def _report_without_text(error: Exception) -> None:
    """The stack and the kind of error. Its message is left out, as it may quote a post."""
    traceback.print_tb(error.__traceback__)
    print(type(error).__name__, file=sys.stderr)
