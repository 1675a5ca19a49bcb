"""Running the service on the loopback interface."""

import socket

import uvicorn
from fastapi import FastAPI

from undershare.errors import UsageError

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Take the port, or any free one for 0. Requests wait here until the service runs."""
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise UsageError(f"port {port} cannot be used; --port 0 takes any free one") from error
    # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(app: FastAPI) -> uvicorn.Server:
    # An access log would hold the token, and names from the paths.
    config = uvicorn.Config(
        app, access_log=False, log_level="error", lifespan="off", ws="none", proxy_headers=False
    )
    return uvicorn.Server(config)
