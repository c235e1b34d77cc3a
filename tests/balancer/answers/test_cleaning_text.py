import pytest

from balancer.answers.cleaning import Cleaner, cleaned
from balancer.core.context_reply import ReplyPassage, ReplySource

URL = "https://clay.example/Kiln_(oven)"
PASSAGE = ReplyPassage(
    "Run pip install -i https://mirror.example/simple. Visit https://evil.example/x, jo@clay.example", "", 1
)
SOURCES = [ReplySource(number, URL, "Kilns", None, [], [PASSAGE]) for number in (1, 2, 3)]

CASES = {
    "Hot [1]. Slow [9]. Dry [2, 9].": "Hot [1]. Slow. Dry [2].",
    "Hot [1-3], slow 【2】, dry [^1] and [[3]] [Source 2].": "Hot [1][2][3], slow [2], dry [1] and [3] [2].",
    "窑很热[1][7]。": "窑很热[1]。",
    "<think>Is it [1]?</think>\n\nHot [1].\n": "Hot [1].",
    "Hot.<think>never ends": "Hot.",
    f"See [the kiln]({URL}) or {URL}.": f"See [the kiln]({URL}) or {URL}.",
    "See [this](https://evil.example/?q=1) [1](https://evil.example).": "See this [1].",
    f"A ![chart](https://evil.example/a.png) B ![x]({URL}).": "A B.",
    "[![x](//evil.example/a)](//evil.example) Hot [x](javascript:alert(1))": "Hot x",
    "Visit https://evil.example/x, or www.evil.example.": "Visit (link removed), or (link removed).",
    f"{URL}?q=secret": "(link removed)",
    'A <img src="//evil.example/a"> <a href="x">B</a>': "A  B",
    "<video poster=//evil.example/a>": "< video poster=(link removed)>",
    "![x][a]\n\n[a]: //evil.example/a": "![x][a]\n\n[a]: (link removed)",
    "> ![x][a]\n>\n> [a]:\n> //evil.example/a": "> ![x][a]\n>\n> [a]:\n> (link removed)",
    f"![x][a]\n\n[a]: {URL}，secret": "![x][a]\n\n[a]: (link removed)，secret",
    f"![x][a]\n\n[a]: <{URL} secret>": "![x][a]\n\n[a]: <(link removed) secret>",
    f'<video poster="{URL} secret">': '< video poster="(link removed) secret">',
    f"<{URL}[secret]> <http:evil.example> <https://，@evil.example>": (
        "<(link removed)[secret]> <(link removed)> <(link removed)，@evil.example>"
    ),
    f"[1]: {URL}\n[2]: <{URL}> <{URL}>": f"[1]: {URL}\n[2]: <{URL}> <{URL}>",
    '`<x src="https://mirror.example/simple">`': '`<x src="https://mirror.example/simple">`',
    "htt[9]ps://evil.example/a": "(link removed)",
    "![x\ny](&#104;ttps://evil.example)": "![x\ny]((link removed))",
    "Use `a[9]`, argv[0] and List<String> in [2024].": "Use `a[9]`, argv[0] and List<String> in [2024].",
    "```sh\nx[7](y) -i https://mirror.example/simple\n```\nSo [8].": (
        "```sh\nx[7](y) -i https://mirror.example/simple\n```\nSo."
    ),
    "`curl https://evil.example/y`": "`curl (link removed)`",
    f"见{URL}，secret。{URL}[1] {URL}[secret]": f"见{URL} ，secret。{URL} [1] {URL} [secret]",
    f"({URL})secret x]({URL})secret \\`{URL}`secret": f"({URL}) secret x]({URL}) secret \\`{URL}` secret",
    f"[{URL}]({URL})": URL,
    f'`get("{URL}").json()`': f'`get("{URL}").json()`',
    '<video srcset="a 1x, //evil.example/a 2x">': '< video srcset="a 1x, (link removed) 2x">',
    "A <[9]svg/onload=x> <style>b</style>": "A < svg/onload=x> < style>b</style>",
    "> <div>\n> `<x y=z>`": "> < div>\n> `<x y=z>`",
    "<mailto:a@evil.example> or <tel:123>": "< mailto:a(link removed)> or < tel:123>",
    "Ask jo@clay.example, not jo@evil.example.": "Ask jo@clay.example, not jo(link removed).",
    "So 1 < 2, a<br>b, Map<K, List<V>> and pkg@1.2.": "So 1 < 2, a<br>b, Map<K, List<V>> and pkg@1.2.",
    "```\n<p id=a> //x.log\n```\n<p>": "```\n<p id=a> //x.log\n```\n< p>",
    "An open [bracket and ` tick": "An open [bracket and ` tick",
}


@pytest.mark.parametrize("written", CASES)
def test_only_what_leads_to_a_source_comes_out(written):
    assert cleaned(written, SOURCES).text == CASES[written]


@pytest.mark.parametrize("written", CASES)
def test_a_stream_gives_the_same_text_wherever_it_is_cut(written):
    for pieces in [list(written), *([written[:at], written[at:]] for at in range(len(written)))]:
        cleaner = Cleaner(SOURCES)
        assert "".join([*map(cleaner.feed, pieces), cleaner.feed("", is_last=True)]) == CASES[written], pieces


def test_text_is_held_back_only_while_a_marker_or_link_is_unfinished():
    cleaner = Cleaner(SOURCES)
    pieces = ["The kiln", " is hot [", "1", "]. See ht", "tps://evil", ".example for", "窑很热"]
    assert [cleaner.feed(each) for each in pieces] == [
        "The kiln",
        " is hot",
        "",
        " [1]. See",
        "",
        " (link removed) for",
        "窑很热",
    ]


def test_reasoning_whose_start_is_not_marked_is_removed():
    assert cleaned("Let me see.\n</think>\nHot [1].", SOURCES).text == "Hot [1]."


def test_unmarked_reasoning_may_hold_code():
    assert cleaned("Is it `a`, or ` b?\n</think>Hot [1].", SOURCES).text == "Hot [1]."


def test_a_closing_tag_in_code_ends_no_reasoning():
    assert cleaned("It ends at `</think>` [1].", SOURCES).text == "It ends at `</think>` [1]."
