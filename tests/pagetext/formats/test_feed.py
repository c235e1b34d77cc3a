import pytest

from pagetext.formats.feed import MAX_FEED_BYTES
from pagetext.formats.parse import parse_page
from pagetext.pages import Fetched, PageError

RSS = """<?xml version="1.0"?><!-- made by hand --><rss version="2.0"><channel><title>Clay</title>
<item><title>Kilns &amp; cones</title><link>/kilns</link><pubDate>Thu, 15 Jan 2026 09:00:00 GMT</pubDate>
<description><![CDATA[<h1>Heat</h1><p>Fire slowly.<span hidden>Buy now.</span>]]></description></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Clay</title><entry><title>vector&lt;int&gt;</title>
<updated>2026-01-15T09:00:00Z</updated><summary>Short.</summary><content>The whole text.</content></entry></feed>"""


def read(text, media_type="application/xml", codec="utf-8"):
    return parse_page(Fetched("https://clay.example/feed", media_type, None, text.encode(codec)), "markdown")


@pytest.mark.parametrize("media_type", ["application/rss+xml", "text/html", ""])
def test_each_entry_of_rss_is_a_section_with_its_date_and_address(media_type):
    document = read(RSS, media_type)
    entry = "## Kilns & cones\n\n2026-01-15 · https://clay.example/kilns\n\n### Heat\n\nFire slowly."
    assert (document.title, document.content, document.note) == ("Clay", f"# Clay\n\n{entry}", "")


def test_an_entry_of_atom_gives_its_summary_and_its_text():
    assert read(ATOM).content == "# Clay\n\n## vector<int>\n\n2026-01-15\n\nShort.\n\nThe whole text."


def test_a_summary_that_was_cut_from_the_text_is_not_repeated():
    opening = "Fire the kiln slowly, so that the glaze melts and the clay"
    feed = ATOM.replace("Short.", f"{opening}… More").replace("The whole text.", f"{opening} does not crack.")
    assert read(feed).content.endswith(f"2026-01-15\n\n{opening} does not crack.")


def test_a_podcast_keeps_its_summary_and_subtitles():
    names = 'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"'
    episode = "<item><title>Cones</title><itunes:subtitle>On heat.</itunes:subtitle></item>"
    feed = f"<rss {names}><channel><itunes:summary>Potters talk.</itunes:summary>{episode}</channel></rss>"
    assert read(feed).content == "Potters talk.\n\n## Cones\n\nOn heat."


def test_a_crawl_can_follow_the_entries():
    assert read(RSS).links == [("https://clay.example/kilns", "Kilns & cones")]


def test_the_feeds_own_encoding_is_used():
    feed = RSS.replace("?>", ' encoding="koi8-r"?>').replace("Clay", "Глина")
    assert read(feed, codec="koi8-r").title == "Глина"


def test_a_feed_that_is_cut_short_has_a_note():
    assert "entries may be missing" in read(RSS[:-10]).note


def test_other_xml_stays_as_it_is():
    assert read("<feedback>Good</feedback>").content == "<feedback>Good</feedback>"


def test_a_feed_over_the_limit_fails_by_name():
    with pytest.raises(PageError, match="feed is over the limit of 5 MiB"):
        read(RSS + " " * MAX_FEED_BYTES)
