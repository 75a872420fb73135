"""The official Python client: signs in if it has to, and searches the notes.

It prints the link to open, and reads the URL that the browser came back to.
"""

import asyncio
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import (
    AuthorizationCodeResult,
    OAuthClientInformationFull,
    OAuthClientMetadata,
    OAuthToken,
)

url, redirect = sys.argv[1:]


def load(model, name):
    return model.model_validate_json(Path(name).read_text()) if Path(name).exists() else None


class Files:
    async def get_tokens(self):
        return load(OAuthToken, "tokens.json")

    async def set_tokens(self, tokens):
        Path("tokens.json").write_text(tokens.model_dump_json())

    async def get_client_info(self):
        return load(OAuthClientInformationFull, "client.json")

    async def set_client_info(self, client):
        Path("client.json").write_text(client.model_dump_json())


async def show(link):
    print(link, flush=True)


async def come_back():
    return AuthorizationCodeResult(**dict(parse_qsl(urlsplit(input()).query)))


async def main():
    metadata = OAuthClientMetadata(client_name="Python client", redirect_uris=[redirect])
    auth = OAuthClientProvider(url, metadata, Files(), show, come_back)
    async with (
        httpx2.AsyncClient(auth=auth, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        print((await client.call_tool("notes_search", {})).content[0].text)


asyncio.run(main())
