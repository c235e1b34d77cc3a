"""When evidence is weak, and how a question matches pages in another language."""

import pytest

from tests.support.ranking import FILLER, LEXICAL, documents

RAKU = f"{FILLER}\n\nA raku kiln is fired for an hour."
CHINESE = "".join(f"第{number}号架子上晾着许多陶罐。" for number in range(200))
LONG = "\n\n".join(f"Shelf {number} holds pots that are drying in the shed." for number in range(3000))


async def ask(question, *pages):
    return await LEXICAL.evidence([question], documents(*pages), 300, 60)


@pytest.mark.parametrize(("middle", "weak"), [(FILLER[:400], False), (LONG, True)], ids=["short", "long"])
async def test_scattered_words_count_for_less_in_much_text(middle, weak):
    page = f"The glaze has a crack.\n\n{middle}\n\nThe roof needs repair before the winter."
    assert (await ask("repair glaze crack winter", page)).weak is weak


async def test_one_passage_with_the_whole_question_is_enough_in_much_text():
    assert not (await ask("anagama", f"{LONG}\n\nThe anagama burns wood.")).weak


@pytest.mark.parametrize(
    ("question", "weak"),
    [
        ("窑要烧多久？", False),
        ("Wie lange wird der Ofen in der Werkstatt geheizt?", False),
        ("Raku 窑要烧多久？", False),
        ("Kubernetes 节点怎么排空？", True),
        ("Wer hat 1998 die Wahl gewonnen?", True),
        ("¿Cuántos hornos hay en Inglaterra?", False),
        ("¿Cuántos hornos había en el siglo XVIII?", False),
        ("¿Cuál es el valor de work_mem?", True),
    ],
)
async def test_a_question_in_another_language_is_weak_if_the_pages_lack_its_numbers_or_identifiers(question, weak):
    assert (await ask(question, RAKU)).weak is weak


@pytest.mark.parametrize(
    ("question", "filler", "fact"),
    [
        ("工厂的温度是多少？", FILLER, "Temperatures in the factories reach 40 degrees."),
        ("联合国在哪里？", FILLER, "The United Nations sits by the river."),
        ("What is the temperature in US factories?", CHINESE, "美国工厂里的温度是四十度。"),
    ],
    ids=["chinese", "phrase", "english"],
)
async def test_chinese_and_english_match_each_other(question, filler, fact):
    found = await ask(question, f"{filler}\n\n{fact}\n\n{filler}")
    assert fact in found.text and not found.weak


@pytest.mark.parametrize(
    ("question", "page"),
    [("哪个国家的总统辞职了？", FILLER), ("Which country's president resigned?", CHINESE)],
    ids=["chinese", "english"],
)
async def test_a_question_is_weak_if_the_pages_lack_the_translations_of_its_words(question, page):
    assert (await ask(question, page)).weak


async def test_one_missing_translation_does_not_make_a_question_weak():
    assert not (await ask("乐烧的温度是多少？", RAKU)).weak


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("Which country's president resigned?", "這個國家的總統辭職了。" * 20),
        ("Which country's president resigned?", "その国の大統領は辞任しました。" * 20),
        ("哪个国家的总统辞职了？", "Der Präsident ist nicht mehr im Amt, und das Land wählt. " * 20),
    ],
    ids=["traditional", "japanese", "german"],
)
async def test_pages_in_a_language_that_the_glossary_lacks_are_not_judged_by_it(question, page):
    assert not (await ask(question, page)).weak
