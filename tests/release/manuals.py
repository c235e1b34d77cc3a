"""Git's manual, as Debian's package git-doc installs it, served on loopback with a search engine that lists it."""

from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from bowen.demo.simulators.messages import SimReply, json_reply

FOLDER = Path("/usr/share/doc/git-doc")
COMMANDS = ("git-commit", "git-reset", "git-stash", "git-tag", "git-bisect")


class Manuals:
    """Answers every search, in SearXNG's shape, with the same five titles. So choosing the evidence is Bowen's work."""

    def __init__(self, host):
        assert FOLDER.is_dir(), "Install Debian's package git-doc."
        self._pages = {f"/{name}.html": (FOLDER / f"{name}.html").read_bytes() for name in COMMANDS}
        host.start(self)

    async def respond(self, request):
        if request.path == "/search":
            rows = [{"url": f"{self.url}/{name}.html", "title": name, "content": "A manual page."} for name in COMMANDS]
            return json_reply({"results": rows})
        if page := self._pages.get(request.path):
            return SimReply(200, page, {"content-type": "text/html; charset=utf-8"})
        return SimReply(404)

    def text_at(self, url):
        return LexborHTMLParser(self._pages[url.removeprefix(self.url)].decode()).body.text()
