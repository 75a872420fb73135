"""A shop on the official SDK, behind a key. It prints its port, and then each refund."""

import socket

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from starlette.responses import PlainTextResponse

shop = MCPServer("shop", log_level="ERROR")


@shop.tool(annotations=ToolAnnotations(read_only_hint=True))
def balance(currency: str = "EUR") -> dict[str, int]:
    """Gives the balance.

    It is in cents.
    """
    return {currency: 1200}


@shop.tool()
def refund(amount: int) -> str:
    """Pays a customer back."""
    print(f"refund {amount}", flush=True)
    return "Refunded."


mcp = shop.streamable_http_app(transport_security=TransportSecuritySettings(allowed_hosts=["shop.example"]))


async def guarded(scope, receive, send):
    key = dict(scope.get("headers", [])).get(b"x-api-key", b"").decode()
    if scope["type"] == "http" and key != "shop-key-0123456789":
        return await PlainTextResponse(f"{key} is no key", 401)(scope, receive, send)
    await mcp(scope, receive, send)


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(guarded, log_level="error")).run([listener])
