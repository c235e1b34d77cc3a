import pytest

from balancer.answers.citations import citations_in
from balancer.core.answer_reply import Citation
from balancer.core.context_reply import ReplyPassage, ReplySource

TEXTS = (
    'Dr. Émile Harwick fired the kiln in 1847, at 1,260 degrees, for three days. He called it "a patient beast".',
    "Call kiln.fire(cone=6) in Glaze 2.4.1. 窑建于1847年。",
)
SOURCES = [
    ReplySource(number, f"https://clay.example/{number}", "Kilns", None, [], [ReplyPassage(text, "", 1)])
    for number, text in enumerate(TEXTS, 1)
]


def spans(answer):
    return [(answer[each.start : each.end], each.source) for each in citations_in(answer, SOURCES)]


def test_a_citation_spans_its_sentence():
    assert citations_in("Sun and moon line up [1].", SOURCES) == [Citation(0, 25, 1, True)]


def test_sentences_are_found_in_lists_after_abbreviations_and_in_chinese():
    answer = "No source here. Dr. Harwick fired it. [1] It is 2.4 [2][1]!\n\n1. Hot [2]\n窑很热[2]。很慢。[1]"
    assert spans(answer) == [
        ("Dr. Harwick fired it. [1]", 1),
        ("It is 2.4 [2][1]!", 2),
        ("It is 2.4 [2][1]!", 1),
        ("Hot [2]", 2),
        ("窑很热[2]。", 2),
        ("很慢。[1]", 1),
    ]


def test_an_index_in_code_is_no_marker():
    assert spans("Use `pots[1]`.\n```\npots[2]\n```") == []


@pytest.mark.parametrize(
    "sentence",
    [
        "However, Emile Harwick's kiln reached 1260 degrees over 3 days [1].",
        "He said that it was “A patient beast.” [1]",
        "Call `kiln.fire(cone = 6)` in Glaze 2.4 [2].",
        'Call "`kiln.fire(cone=6)`" [2].',
        "Harwick did not use Glaze [1][2].",
        "窑建于１８４７年[2]。",
    ],
)
def test_other_spellings_of_what_the_passages_say_are_supported(sentence):
    assert {each.supported for each in citations_in(sentence, SOURCES)} == {True}


@pytest.mark.parametrize(
    "sentence",
    [
        "It was fired in 1874 [1].",
        "It was fired at 260 degrees [1].",
        "It took four days [1].",
        "Harwick fired the kiln in 1260 [1].",
        "It was fired by Wedgwood [1].",
        "Josiah Harwick fired it [1].",
        'He called it "a hungry beast" [1].',
        "Call `kiln.burn(cone=6)` [2].",
        "```\nkiln.burn()\n```\n[2]",
        "It was fired by Harwick [2].",
        "窑建于1848年[2]。",
    ],
)
def test_a_number_name_quotation_or_code_that_is_not_in_the_cited_passages_is_unsupported(sentence):
    assert [each.supported for each in citations_in(sentence, SOURCES)] == [False]
