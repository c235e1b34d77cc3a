"""The list of the manual's pages, for its index and for the site's navigation."""

from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"

_FIRST_PAGES = ("index.md", "getting-started.md", "quick-start.zh.md")
# The order of each folder. A page that is not named here comes last.
_ORDER = {
    "guides": """connect-an-agent get-evidence read-a-site get-answers choose-providers cap-spending add-a-source
        test-with-recordings let-a-company-in prove-the-audit deploy docker upgrade move-in""",
    "concepts": "routing searching evidence ranking reading configuration admin audit policy security architecture",
    "reference": """errors fields tools mcp rest facades apps answers reader rankers recordings settings
        variables commands provider-kinds providers states sources plugins clients people audit seals sinks operations
        proxies metrics tracing limits benchmarks quality verification""",
}


def _pages(folder: str) -> list[Path]:
    place = {name: number for number, name in enumerate(_ORDER[folder].split())}
    return sorted((DOCS / folder).glob("*.md"), key=lambda page: (place.get(page.stem, len(place)), page.stem))


def _link(page: Path) -> str:
    title = page.read_text("utf-8").partition("\n")[0].removeprefix("# ")
    return f"- [{title}]({page.relative_to(DOCS).as_posix()})"


def index() -> str:
    return "\n\n".join(f"## {folder.title()}\n\n" + "\n".join(map(_link, _pages(folder))) for folder in _ORDER)


def navigation() -> str:
    sections = {"Getting started": list(_FIRST_PAGES)}
    sections |= {folder.title(): [f"{folder}/{page.name}" for page in _pages(folder)] for folder in _ORDER}
    return "\n".join(
        f"  - {title}:" + "".join(f"\n      - {name}" for name in names) for title, names in sections.items()
    )
