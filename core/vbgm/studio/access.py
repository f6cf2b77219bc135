"""Who is let in: the browser that was given the secret, on the studio's own page, and no other."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none';"
    " form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NO_SECRET = "To open the studio, use the address that `vbgm studio` printed when it started."


class Guard:
    """The secret in the first address becomes a cookie, which every later request must have."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port = app, port
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        # A browser gives one host's cookies to all of its ports, so each studio names its own.
        self._cookie = f"vbgm-studio-{port}"
        self._secret, self._single_use = secrets.token_urlsafe(24), set[str]()

    def address(self, *, single_use: bool = False) -> str:
        """The first address. Other users can read a browser's arguments, so its one works once."""
        token = secrets.token_urlsafe(24) if single_use else self._secret
        self._single_use |= {token} - {self._secret}
        return f"http://127.0.0.1:{self._port}/?token={token}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse a request, or pass it on."""
        request = Request(scope)
        token = request.query_params.get("token", "")
        invited = self._is_secret(token) or token in self._single_use
        refusal = self._refusal(request, invited=invited)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({k: v for k, v in _HEADERS.items() if k not in headers})
                if invited and not refusal:
                    cookie = f"{self._cookie}={self._secret}; HttpOnly; Path=/; SameSite=Lax"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        if not refusal:
            self._single_use.discard(token)
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request, *, invited: bool) -> str:
        # A web site can have its own name lead to this machine, and is then its own origin here.
        if (host := request.headers.get("host", "")) not in self._hosts:
            return "The studio answers only to 127.0.0.1 and localhost."
        # A link from elsewhere may open the page, which does nothing until the user does.
        opening = request.method == "GET" and request.url.path == "/"
        site = request.headers.get("sec-fetch-site", "none")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}" or not (
            opening or site in ("same-origin", "none")
        ):
            return "The studio answers only to its own page."
        known = invited or self._is_secret(request.cookies.get(self._cookie, ""))
        return "" if known else _NO_SECRET

    def _is_secret(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), self._secret.encode())
