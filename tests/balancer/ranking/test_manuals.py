"""Evidence from documentation, from the page's HTML to the reply."""

import asyncio
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancer.ranking.service import WEAK, SourceText
from pagetext.document import find_section, parse, section_text
from pagetext.formats.parse import parse_page
from pagetext.pages import Fetched
from tests.support.ranking import FILLER, LEXICAL, cut, documents


def read(body, name="manual.html", media_type="text/html"):
    return parse_page(Fetched(f"https://clay.example/{name}", media_type, "utf-8", body.encode()), "markdown").content


def definitions(entries):
    return "<dl>" + "".join(f"<dt id='{term.split()[0]}'>{term}<dd>{text}" for term, text in entries.items()) + "</dl>"


async def ask(question, html, max_chars=600):
    return await LEXICAL.evidence([question], [SourceText("https://clay.example/", "", read(html))], max_chars, 60)


async def test_an_example_stands_under_its_own_title():
    examples = {
        "Undo add": "<pre>vcs reset</pre>",
        "Undo a commit and keep the changes": "<pre>vcs reset --soft HEAD^</pre><p>The files stay as they were.",
        "Undo a commit, making it a branch": "<pre>vcs branch topic</pre>",
        "Undo commits permanently": "<pre>vcs reset --hard HEAD~3</pre>",
    }
    found = await ask("undo the last commit but keep my changes", f"<h2>Examples</h2>{definitions(examples)}")
    assert "### Undo a commit and keep the changes\n```\nvcs reset --soft HEAD^\n```" in found.text
    assert "--hard" not in found.text or "permanently\n```\nvcs reset --hard" in found.text


async def test_a_default_comes_under_the_name_of_its_setting():
    settings = {
        "maintenance_work_mem (integer)": "<p>Memory for upkeep. The default value is larger than work_mem: 64MB.",
        "logical_work_mem (integer)": "<p>Memory for decoding. Its value defaults to 64MB, far above work_mem.",
        "work_mem (integer)": f"<p>Sets the memory that one sort may use. It is 4MB by default. {FILLER}",
    }
    found = await ask("default value of work_mem", f"<h2>Memory</h2>{definitions(settings)}", 500)
    [quote] = [each for each in found.sources[0].passages if " 4MB" in each.text]
    assert (quote.heading, quote.url) == ("work_mem (integer)", "https://clay.example/#work_mem")
    assert "### maintenance_work_mem (integer)\nMemory for upkeep." in found.text


async def test_a_question_that_names_several_things_gets_each():
    modes = {
        "--soft": "<p>Keeps the index. " + "".join(f"Use soft, and not mixed, in case {n}. " for n in range(40)),
        "--mixed": "<p>Resets the index, unlike soft, which is why mixed is the default.",
        "--keep": f"<p>{FILLER}",
        "--hard": "<p>Discards every change to the files.",
    }
    found = await ask("--soft vs --mixed vs --hard", f"<h2>Modes</h2>{definitions(modes)}", 500)
    assert all(each in found.text for each in ("--soft\nKeeps", "--mixed\nResets", "--hard\nDiscards"))


async def test_a_lead_in_comes_with_its_command():
    filler = "".join(f"<p>Das Regal {n} ist mit den Töpfen gefüllt, die auf dem Hof trocknen." for n in range(50))
    page = f"{filler}<p>Mit folgendem Befehl wird die Zeitzone geändert:<pre>uhr --setzen</pre>{filler}"
    assert "geändert:\n\n```\nuhr --setzen\n```" in (await ask("Wie ändere ich die Zeitzone?", page)).text


async def test_a_short_page_gives_its_steps_and_not_its_navigation():
    around = "<div class={}><table><tr><th>Replication: quick setup<tr><td><a href=a>Prev</a></table></div>"
    commands = ["level = logical", "CREATE PUBLICATION pots;", "CREATE SUBSCRIPTION shop;"]
    leads = ["First set this option in the file", "Then run this on the publisher", "And this on the subscriber"]
    steps = "".join(f"<p>{lead}:<pre>{command}</pre>" for lead, command in zip(leads, commands, strict=True))
    page = f"{around.format('navheader')}<h2>Quick setup of replication</h2>{steps}{around.format('navfooter')}"
    text = (await ask("steps to set up logical replication", page, 2000)).text
    assert all(command in text for command in commands) and "Prev" not in text


async def test_a_question_with_no_page_on_it_is_weak_and_short():
    found = await ask("how to drain a Kubernetes node that holds pods", f"<p>{FILLER}", 4000)
    assert (found.weak, found.notes) == (True, (WEAK,)) and len(found.text) <= 1000


async def test_a_source_file_gives_whole_functions_with_their_indents():
    methods = [f"    def step_{n}(self):\n        self.heat += {n}\n\n        return self.heat" for n in range(60)]
    methods[41] = '    @timed\n    def cool_slowly(self):\n        # wait\n        note = """\n\n"""\n        return 0'
    source = read("import os\n\n\nclass Kiln:\n" + "\n\n".join(methods), "kiln.py", "text/plain")
    kept = await cut(source, "cool_slowly", 170)
    assert kept.startswith("```python\n") and kept.endswith(f"class Kiln:\n…\n{methods[41]}\n…\n```")


async def test_an_option_comes_with_the_name_of_what_it_belongs_to():
    filters = "".join(f"<h2>{name}</h2>{definitions({'size': f'<p>Default is {n}.'})}" for n, name in enumerate("xyz"))
    assert "## y\n### size\nDefault is 1." in (await ask("default size of y", filters)).text


async def test_an_item_of_a_long_list_comes_with_its_lead_in():
    items = "".join(f"<li>Shelf {n} holds pots that are drying in the shed." for n in range(60))
    found = await ask(
        "anagama", f"<p>Never use any of these:<ul>{items}<li>An anagama, since it cracks all the large pots.</ul>"
    )
    assert found.text.index("Never use any of these:\n- ") < found.text.index("- An anagama")


async def test_a_short_procedure_is_whole_beside_a_page_that_has_more_of_the_words():
    leads = ["First allow replication", "Then run this on the publisher", "And this on the subscriber"]
    steps = "".join(f"<p>{lead}, as the owner of the database:<pre>run {n}</pre>" for n, lead in enumerate(leads))
    rival = "".join(f"<p>Logical replication may also move shelf {n} to a newer version." for n in range(30))
    pages = read(f"<h2 id=logical-replication-setup>Quick setup</h2>{steps}"), read(f"<h2>Upgrading</h2>{rival}")
    found = await LEXICAL.evidence(["logical replication"], documents(*pages), 900, 60)
    assert all(f"run {n}" in found.text for n in range(3))


async def test_a_note_on_a_line_of_code_comes_with_that_code():
    notes = f"<li>{FILLER[:300]}<li>This empties the anagama before it has cooled down."
    page = f"<h2>Firing</h2><pre>kiln load &lt;1&gt;\nkiln open &lt;2&gt;</pre><ol>{notes}</ol>"
    text = (await ask("anagama", page, 300)).text
    assert text.index("kiln open <2>") < text.index("2. This empties")


async def test_an_option_far_down_a_section_comes_with_its_first_line():
    options = "".join(f"<p>Shelf {n}: holds the pots that are drying in the shed." for n in range(60))
    page = f"<h2>Camera</h2><p>Open the menu with the gear to see these options.{options}<p>Storage: where films go."
    assert "Open the menu with the gear" in (await ask("storage", page, 300)).text


async def test_a_synonym_matches():
    found = await ask("keep", f"<p>{FILLER}<p>This command leaves all of your files as they were.", 150)
    assert "leaves all of your files" in found.text


async def test_a_sentence_that_a_blank_line_breaks_is_given_whole():
    sentence = (
        "The anagama in the yard is fired with nothing but wood from the\n\nforest that lies behind the old mill."
    )
    assert sentence in await cut(f"{FILLER}\n\n{sentence}\n\n{FILLER}", "anagama", 120)


@pytest.mark.parametrize("heading", ["y > size", "## y", "## y (continued)"])
def test_a_heading_as_a_reply_shows_it_leads_to_its_section(heading):
    filters = "".join(f"<h2>{name}</h2>{definitions({'size': f'<p>Default is {n}.'})}" for n, name in enumerate("xyz"))
    document = parse(read(filters))
    assert section_text(document, find_section(document, heading)).endswith("Default is 1.")


# Each block's words carry the number of its section, so that a reply shows where every line came from.
BLOCKS = [
    "Raku s{0} is quick.",
    "Do this to s{0}:",
    "s{0} " * 150,
    "A glaze s{0} melts. " * 30,
    "```\n# s{0} raku\n\n    code(s{0})  \n\tglaze(s{0})\n```",
    "```sh\n" + "  fire --raku s{0}\n\n" * 60 + "end s{0}\n```",
    "1. Load s{0}.\n2. Fire raku s{0}:\n   ```\n   go s{0}\n   ```",
    "- a glaze s{0} for the pots on the shelf\n" * 20,
    "| s{0} | cone |\n| --- | --- |\n" + "| raku s{0} | 6 |\n" * 40,
]
sections = st.lists(st.tuples(st.integers(1, 4), st.lists(st.sampled_from(BLOCKS), max_size=4)), min_size=1, max_size=6)


@settings(max_examples=200, deadline=None)
@given(sections, st.sampled_from(["raku", "glaze", "fire code", "s2 cone"]), st.integers(500, 3000))
def test_each_line_stands_under_its_own_heading_and_code_is_exact(sections, question, max_chars):
    page = "\n\n".join(
        "\n\n".join([f"{'#' * level} Part s{number}", *(block.format(number) for block in blocks)])
        for number, (level, blocks) in enumerate(sections)
    )
    text = asyncio.run(LEXICAL.evidence([question], documents(page), max_chars, 60)).text
    heading, in_code = None, False
    for line in text.split("\n")[1:]:
        if line.strip().startswith("```"):
            in_code = not in_code
        elif in_code:
            assert line == "…" or line in page.split("\n")
        elif line.startswith("#"):
            heading = line.split()[-1]
        assert set(re.findall(r"\bs\d\b", line)) <= {heading}
    assert not in_code and len(text) <= max_chars
