import pytest

from pagetext.ranking.languages import COMMON_WORDS
from pagetext.ranking.terms import find, fold, parse


def matches(query, text):
    parsed = parse(query, [text])
    return any(any(True for _ in find(term, parsed.language, fold(text))) for term in parsed.terms)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("cities", "The city is old."),
        ("running", "He runs."),
        ("Häusern", "Das Haus ist alt und die Tür auch."),
        ("chevaux", "Le cheval est dans la cour."),
        ("canciones", "La canción es de los años veinte y se canta por el sur."),
        ("красная", "Это красный дом, и он не новый."),
        ("kitaplar", "Bu kitap çok eski ve güzel."),
        ("किताबें", "यह किताब मेज़ पर है"),
        ("cafe", "CAFÉ"),
        ("景德镇在哪里", "瓷都景德镇位于江西。"),
        ("窯の温度は", "温度を上げる。"),
        ("가마의 온도", "온도를 올린다."),
        ("เตาเผา", "นี่คือเตาเผาดิน"),
        ("python", "用Python写"),
        ("readTimeout", "Set read_timeout."),
        ("1260", "Fire at 1260C."),
        ("the who", "The Who played."),
    ],
)
def test_other_forms_of_a_word_match(query, text):
    assert matches(query, text)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("art", "Start the article."),
        ("126", "Fire at 1260."),
        ("what is the kiln", "What is the time?"),
        ("kiln site:clay.example -raku", "Raku on a clay site."),
        ("什么是窑", "什么是猫"),
    ],
)
def test_parts_of_words_common_words_and_operators_do_not(query, text):
    assert not matches(query, text)


@pytest.mark.parametrize(
    ("query", "is_foreign"),
    [
        ("kiln firings per day", False),
        ("kiln set-var", False),
        ("kiln max_del_count", False),
        ("kilns clay.com", False),
        ("Wie heiß wird ein Raku-Ofen?", True),
        ("quanti gradi per il forno del raku", True),
    ],
)
def test_english_keywords_that_are_stop_words_elsewhere_do_not_make_a_query_foreign(query, is_foreign):
    assert parse(query, ["The kiln is fired for an hour, and then it cools."]).is_foreign is is_foreign


@pytest.mark.parametrize("language", COMMON_WORDS)
def test_each_language_is_told_by_its_own_words_and_has_a_stemmer(language):
    words = sorted(COMMON_WORDS[language])
    assert [fold(word) for word in words] == words
    assert parse(" ".join(words), []).language == language
