"""A small shop on the Python SDKs. Usage: python shop.py KIND. Prints its port."""

import socket
import sys
from typing import Any

import uvicorn

kind = sys.argv[1]
if kind == "sdk-v1":
    from mcp.server.fastmcp import Context
    from mcp.server.fastmcp import FastMCP as Server
elif kind.startswith("sdk"):
    from mcp.server.mcpserver import Context
    from mcp.server.mcpserver import MCPServer as Server
else:
    from fastmcp import Context
    from fastmcp import FastMCP as Server
from mcp.types import ToolAnnotations

shop = Server("tea-shop")
orders: list[str] = []
READ = ToolAnnotations.model_validate({"readOnlyHint": True})
WRITE = ToolAnnotations.model_validate({"destructiveHint": True})


# The three return types differ on purpose: the SDKs put each in another place in the result.
@shop.tool(annotations=READ)
def list_products() -> dict[str, Any] | None:
    return {"ok": True, "data": {"products": [{"sku": "TEA-1", "name": "烏龍茶", "price": "12.50"}]}}


@shop.tool(annotations=READ)
def query_order(order_id: str, context: Context) -> dict:
    if order_id == "crash":
        raise RuntimeError("the database is down")
    if order_id == "missing":
        return {"ok": False, "error_code": "ORDER_NOT_FOUND", "message": "No such order."}
    key = context.request_context.request.headers.get("x-shop-key")
    data = {"order_id": order_id, "orders": len(orders), "shop_key": key == "open-sesame"}
    return {"ok": True, "data": data, "display": {"title": f"Order {order_id}"}}


@shop.tool(annotations=WRITE)
def create_order(address: str) -> dict[str, Any]:
    orders.append(address)
    return {"ok": True, "data": {"order_id": f"SO-{len(orders)}"}}


apps = {
    "sdk-v1": lambda: shop.streamable_http_app(),
    "sdk": lambda: shop.streamable_http_app(),
    "sdk-stateless": lambda: shop.streamable_http_app(stateless_http=True, json_response=True),
    "fastmcp": lambda: shop.http_app(),
    "fastmcp-sse": lambda: shop.http_app(transport="sse"),
}
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(apps[kind](), log_level="critical")).run(sockets=[listener])
