"""Which scene a query belongs to."""

import re
from collections.abc import Mapping
from functools import lru_cache

from balancer.core.config import SceneConfig
from balancer.core.errors import SearchError
from balancer.core.request import SearchRequest

_AUTO = "auto"


def pick_scene(request: SearchRequest, scenes: Mapping[str, SceneConfig]) -> SceneConfig:
    """The scene named, else the one with the most distinct keywords in the query. `auto` on a tie or no match."""
    auto = scenes.get(_AUTO) or SceneConfig(_AUTO, (), (), include_answer=False)
    if name := request.scene:
        if scene := scenes.get(name) or {**scenes, _AUTO: auto}.get(name.lower()):
            return scene
        raise SearchError.bad_input("scene", f"there is no scene {name!r}; there are: {', '.join(scenes)}")
    text = request.query.casefold()
    matches = [(len(set(_pattern(each.keywords).findall(text))), each) for each in scenes.values() if each.keywords]
    most = max((count for count, _ in matches), default=0)
    leaders = [scene for count, scene in matches if count == most]
    return leaders[0] if most and len(leaders) == 1 else auto


@lru_cache(maxsize=64)
def _pattern(keywords: tuple[str, ...]) -> re.Pattern[str]:
    """Compiles a scene's keywords. Latin ones match whole words only; Chinese has no spaces to go by."""

    def bounded(word: str) -> str:
        before = "(?<![a-z0-9])" if word[0].isascii() else ""
        return before + re.escape(word) + ("(?![a-z0-9])" if word[-1].isascii() else "")

    return re.compile("|".join(bounded(word.casefold()) for word in sorted(keywords, key=len, reverse=True)))
