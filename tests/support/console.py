"""The admin as a browser uses it: through the whole application, with CSRF checks on."""

from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from django.contrib.auth.models import Group, User
from selectolax.lexbor import LexborHTMLParser

CATALOGUE = Path(__file__).parents[2] / "bowen/locale/zh_Hans/LC_MESSAGES/django.po"
PASSWORD = "a password for staff"

PROVIDERS = "/admin/bowen_providers/provider/"
KEYS = "/admin/bowen_providers/apikey/"
CLIENTS = "/admin/bowen_balancer/client/"
SEARCHES = "/admin/bowen_balancer/searchlog/"
HISTORY = "/admin/bowen_balancer/change/"
BREAKERS = "/admin/bowen_balancer/breaker/"
SCENES = "/admin/bowen_balancer/scene/"
ROUTING = "/admin/bowen_balancer/routingsettings/"
RANKING = "/admin/bowen_balancer/rankingsettings/"
CACHE = "/admin/bowen_balancer/cachesettings/"
AUDIT = "/admin/bowen_balancer/auditsettings/"
CHANNELS = "/admin/bowen_balancer/alertchannel/"
PLAYGROUND = "/admin/playground/"


def compile_translations():
    """As the build does. A checkout's compiled file is ignored by git, and may be older than its source."""
    compiled = CATALOGUE.with_suffix(".mo")
    if not compiled.exists() or compiled.stat().st_mtime < CATALOGUE.stat().st_mtime:
        with CATALOGUE.open("rb") as source, compiled.open("wb") as target:
            write_mo(target, read_po(source))


class Page:
    def __init__(self, response):
        self.response, self.status, self.html = response, response.status_code, response.text
        self.tree = LexborHTMLParser(self.html)

    def texts(self, selector):
        return [" ".join(node.text(separator=" ").split()) for node in self.tree.css(selector)]

    @property
    def text(self):
        return self.texts("#page")[0]

    @property
    def errors(self):
        """What is said under the fields of a form."""
        return " ".join(self.texts("form .text-red-600 li"))

    def fields(self):
        """What the page's main form would send as it stands."""
        values = {}
        for node in self.tree.css("#content form [name]"):
            given = node.attributes
            if node.tag == "textarea":
                value = node.text()
            elif node.tag == "select":
                value = (node.css_first("[selected]") or node.css_first("option")).attributes["value"]
            elif node.tag == "button" or (given.get("type") in ("checkbox", "radio") and "checked" not in given):
                continue
            else:
                value = given.get("value", "on" if given.get("type") == "checkbox" else "")
            values.setdefault(given["name"], []).append(value or "")
        return values


class Staff:
    def __init__(self, http):
        self.http = http

    async def get(self, path, **params):
        return Page(await self.http.get(path, params=params or None, follow_redirects=True))

    async def post(self, path, follow_redirects=True, **fields):
        fields["csrfmiddlewaretoken"] = self.http.cookies["bowen_csrf"]
        return Page(await self.http.post(path, data=fields, follow_redirects=follow_redirects))

    async def submit(self, path, **changes):
        """Open a form, change these fields, and save. None unticks a box."""
        return await self.save(await self.get(path), **changes)

    async def confirm(self, page):
        """Tick the box under the consequences that a page lists, and save again."""
        return await self.save(page, confirmed=page.tree.css_first("[name=confirmed]").attributes["value"])

    async def save(self, page, **changes):
        """Save the form of a page that is already open."""
        path, fields = page.response.url.raw_path.decode(), page.fields() | changes
        return await self.post(path, **{name: value for name, value in fields.items() if value is not None})


async def log_in(http, name, password=PASSWORD, *, follow_redirects=True):
    await http.get("/admin/login/")
    return await Staff(http).post("/admin/login/", follow_redirects, username=name, password=password)


async def staff(world, role="superuser"):
    """A new user of that name, logged in, in the group of that name."""
    user = User.objects.create_user(role, password=PASSWORD, is_staff=True, is_superuser=role == "superuser")
    user.groups.set(Group.objects.filter(name=role))
    http = world.client_for(on_loopback=True)
    assert (await log_in(http, role, follow_redirects=False)).response.is_redirect  # the dashboard is slow to draw
    return Staff(http)
