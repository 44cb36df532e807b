"""A real SMTP server for tests: smtp.py plain | starttls CERT KEY | smtps CERT KEY.

It prints its port, and then each mail as a line of JSON, as Python's own parser reads it. With TLS it takes
mail only from the user "shop@mail.example" with the password "p/ss word". It refuses refused@mail.example.
"""

import asyncio
import email
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult


class Printer:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address == "refused@mail.example":
            return f"550 There is no {address}"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        headers = {name.lower(): str(value) for name, value in mail.items()}
        body = mail.get_content().replace("\r\n", "\n")
        print(json.dumps({"to": envelope.rcpt_tos, "headers": headers, "body": body}), flush=True)
        return "250 OK"


def authenticate(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"shop@mail.example", b"p/ss word"), handled=False)


async def main(mode, *files):
    tls, options = None, {}
    if mode != "plain":
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*files)
        options = {"authenticator": authenticate, "auth_required": True, "auth_require_tls": mode == "starttls"}
    if mode == "starttls":
        options |= {"tls_context": tls, "require_starttls": True}
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Printer(), hostname="mail.example", **options), "127.0.0.1", 0, ssl=tls if mode == "smtps" else None
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main(*sys.argv[1:]))
