import pytest

from balancer.backoffice.compare.questions import MAX_BYTES, BadQuestions, Question, decode, read_questions

LABELLED = [Question("Tides, why two?", ("the moon",), "https://sea.example/tides"), Question("潮汐是什么")]
CLEAN = 'question,answer,url\n"Tides, why two?",the moon,https://sea.example/tides\n潮汐是什么,,\n'
SEMICOLONS = "Question;Answer;URL\r\nTides, why two?;the moon;sea.example/tides\r\n潮汐是什么\r\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        f"Our questions for March,,\n,,\n\n{CLEAN},,\n\n".encode(),
        f"Which provider is best?\n{CLEAN}".encode(),
        SEMICOLONS.encode(),
        f"sep=;\n{SEMICOLONS}".encode(),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        b'id, URL, Expected answer, QUERY\n1, sea.example/tides, the moon, "Tides, why two?"\n2,,,'
        + "潮汐是什么".encode(),
        f'{CLEAN}"tides,  why two?",again,\n'.encode(),
        '{"Question": "Tides, why two?", "answers": ["the moon"], "url": "sea.example/tides"}\n\n'
        '{"question": "潮汐是什么", "answer": null}'.encode("utf-8-sig"),
        '[{"question": "Tides, why two?", "answer": "the moon", "url": "sea.example/tides"},\n"潮汐是什么"]'.encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert read_questions(decode(saved)) == LABELLED


@pytest.mark.parametrize(
    "typed",
    [
        'Tides, why two?\n\n  "neap tide"  \n',
        '1. Tides, why two?\n2.\t"neap tide"',
        '- Tides, why two?\n- "neap tide"',
        'My list\nQUESTION\n"Tides, why two?"\n"""neap tide"""',
    ],
)
def test_each_plain_line_is_a_whole_question(typed):
    assert read_questions(typed) == [Question("Tides, why two?"), Question('"neap tide"')]


def test_a_lone_column_name_among_questions_is_a_question():
    assert [each.text for each in read_questions("Why two tides?\nquery\nurl, uri")] == [
        "Why two tides?",
        "query",
        "url, uri",
    ]


@pytest.mark.parametrize(
    "given", ["question,answer\nWhen?,1847 | 1.50", '{"question": "When?", "answer": [1847, 1.50]}']
)
def test_an_answer_may_have_alternatives_and_numbers_keep_their_form(given):
    assert read_questions(given)[0].answers == ("1847", "1.50")


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b" \n,,\n", "no question"),
        (b"question,answer\n", "no question"),
        ("问题\n潮汐".encode("gbk"), "not in UTF-8"),
        (b"PK\x03\x04rest", "Office file"),
        (b"x" * (MAX_BYTES + 1), "limit of 500 kB"),
        ("\n".join(f"tide {number}" for number in range(501)).encode(), "501 questions"),
        (b"one\n" + b"x" * 2001, "Line 2 has a text of over 2000"),
        (b"prompt,answer\nWhy?,moon", "no column named"),
        (b"question,query\nWhy?,moon", "two columns"),
        (b"Why?,moon\nWhen?,noon", "no header"),
        (b"why\tmoon", "no header"),
        (b"question,answer\nfine,\nTides, why?,moon", "Line 3 has more cells"),
        (b'question,answer\n"open,moon\nnext,sun', "Line 2 has a quotation mark"),
        (b"question,answer\n,moon", "Line 2 has no question"),
        (b"question,url\nWhy?,the moon", "Line 2 has a url"),
        (b'{"question": "Why?"}\n{"question": ', "Line 2 is not valid JSON"),
        (b'{"prompt": "Why?"}', "Line 1 has no question"),
        (b'{"question": "Why?", "answer": {}}', "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_list_that_cannot_be_read_is_refused_with_its_cause(saved, cause):
    with pytest.raises(BadQuestions, match=cause):
        read_questions(decode(saved))
