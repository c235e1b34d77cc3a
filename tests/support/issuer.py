"""A simulated OpenID Connect issuer on loopback, which logs in whoever a test names, and can be made to misbehave."""

import base64
import hashlib
import json
import secrets
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.receivers import Receiver

CLIENT_ID, CLIENT_SECRET, AUDIENCE = "bowen", "the-issuers-secret", "api://bowen"


@cache
def key(name="current"):
    return rsa.generate_private_key(65537, 2048)


def s256(verifier):
    return base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")


class Issuer(Receiver):
    def __init__(self):
        self.calls, self.userinfo, self._codes, issuer = [], {}, {}, self
        self.scopes = ["openid", "profile", "email"]  # with offline_access, it gives refresh tokens
        self.people = {}  # the claims that a refresh gives, by subject; for anyone else it is refused
        self.refresh_tokens = {}  # the subject of each, until it is used
        self.refreshes_id_token = True
        self.documents = {}  # by path, in place of the usual ones; None is an outage

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                issuer.calls.append(self.path)
                document = (issuer._documents() | issuer.documents).get(self.path)
                self.answer(503 if document is None else 200, document)

            def do_POST(self):
                given = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
                basic = "Basic " + base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
                if given["grant_type"] == "refresh_token" and self.headers["Authorization"] == basic:
                    return self.answer(*issuer._refreshed(given["refresh_token"]))
                asked, sub, id_token = issuer._codes.pop(given["code"], ({}, "", ""))
                sent = (self.headers["Authorization"], s256(given["code_verifier"]), given["redirect_uri"])
                if sent != (basic, asked.get("code_challenge"), asked.get("redirect_uri")):
                    return self.answer(400, {"error": "invalid_grant"})
                tokens = {"id_token": id_token, "access_token": "opaque", "token_type": "Bearer"}
                return self.answer(
                    200, tokens | (issuer._refresh_token(sub) if "offline_access" in asked["scope"] else {})
                )

            def answer(self, status, body):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def _documents(self):
        paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        addresses = {name: f"{self.url}/{path}" for name, path in (paths | {"userinfo_endpoint": "me"}).items()}
        public = jwt.algorithms.RSAAlgorithm.to_jwk(key().public_key(), as_dict=True) | {"kid": "current"}
        discovery = {"issuer": self.url, "scopes_supported": self.scopes, **addresses}
        return {"/.well-known/openid-configuration": discovery, "/keys": {"keys": [public]}, "/me": self.userinfo}

    def _refresh_token(self, sub):
        self.refresh_tokens[token := secrets.token_hex(16)] = sub
        return {"refresh_token": token}

    def _refreshed(self, token):
        self.calls.append("refresh")
        if self.documents.get("/token", True) is None:
            return 503, {}
        if (sub := self.refresh_tokens.pop(token, None)) not in self.people:
            return 400, {"error": "invalid_grant"}
        tokens = {"access_token": "opaque", **self._refresh_token(sub)}
        if self.refreshes_id_token:
            tokens["id_token"] = self.token(**{"sub": sub, "aud": CLIENT_ID, **self.people[sub]})
        return 200, tokens

    def token(self, sub, *, algorithm="RS256", signed_with=None, kid="current", **claims):
        usual = {"iss": self.url, "sub": sub, "aud": AUDIENCE, "iat": time.time(), "exp": time.time() + 600}
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode(claims, None if algorithm == "none" else signed_with or key(), algorithm, {"kid": kid})

    def approve(self, location, sub, **claims):
        """Where the issuer would send the browser back to."""
        asked, code = dict(parse_qsl(urlsplit(location).query)), secrets.token_hex(8)
        assert location.startswith(f"{self.url}/auth?")
        assert (asked["client_id"], asked["code_challenge_method"]) == (CLIENT_ID, "S256")
        self._codes[code] = asked, sub, self.token(sub, **{"aud": CLIENT_ID, "nonce": asked["nonce"], **claims})
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
