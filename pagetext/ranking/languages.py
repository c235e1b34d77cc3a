"""Detects a text's language from its stop words. The same lists are used to drop stop words from queries."""

import re
from collections.abc import Collection

# The keys are Snowball's stemmer names. The words are in `terms.fold` form. English is first so that it wins a tie.
_COMMON = {
    "english": """a about after also an and are as at be been but by can could did do does for from had has have he her
        his how i if in into is it its many me much my not of on or our s said she should so t than that the their them
        there these they this to vs was we were what when where which while who whom whose why will with would you
        your""",
    "german": """aber als am auch auf aus bei das dass dem den der des die ein eine einem einen einer es fur hat ich im
        in ist kann man mit nach nicht oder sich sie sind uber um und von wann warum was welche welchem welchen
        welcher welches wenn wer werden wie wird wo wurde wurden zu zum zur""",
    "french": """a au aux avec ce cette comment d dans de des du elle en est et il l la le les ne ou par pas pour
        pourquoi qu quand que quel quelle quels qui se sont sur un une""",
    "spanish": """a al como con cual cuando cuanta cuantas cuanto cuantos de del donde el en es esta la las lo los mas
        para pero por que quien se son su sus un una y""",
    "portuguese": """a ao as com como da das de do dos e em mais na nao no o onde os para por qual quando que quem sao
        se um uma""",
    "italian": """a al alla che chi come con cosa da dei del della di dove e gli i il in l la le nel non per perche
        quale quando si sono un una""",
    "dutch": """aan als bij dat de die een en het hoe in is met naar niet om ook op te van voor waar waarom wat welke
        wie worden wordt zijn""",
    "swedish": "ar att av de den det en ett for fran har hur i inte med nar och om pa som till vad var varfor vem",
    "danish": "af at de den der det en er et for fra har hvad hvem hvor hvordan i ikke med og pa som til",
    "norwegian": "a av de den det en er et for fra har hva hvem hvor hvordan i ikke med og pa som til",
    "finnish": "ei etta ja joka kanssa kuin kuinka kun miksi mika missa mita miten myos oli on ovat se tai",
    "polish": "co czy dla dlaczego do gdzie i jak jest kiedy kto na nie o od oraz po przez sie to w z ze",
    "turkish": "bir bu cok da daha de gibi hangi icin ile kim mi ne neden nedir nerede olan olarak ve",
    "indonesian": "adalah apa bagaimana dalam dan dari dengan di ini itu ke mengapa pada siapa tidak untuk yang",
    "russian": "а в где для за и из или к как какой когда кто на не о от по почему с сколько такое у что это",
    "greek": "απο για δεν ειναι η και με να ο οι ποιοσ που πωσ σε στη στην στο τα την τησ τι το του των",
    "arabic": "أن أو أين إلى التي الذي على عن في كيف لماذا ما متى مع من هذا هل هو هي",
    "hindi": "और कब का कि की के कैसे को कौन क्या क्यों पर में यह से है हैं",
}
COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}
_COMMON_ANYWHERE = frozenset[str]().union(*COMMON_WORDS.values())
_ENOUGH_TO_LEAVE_ENGLISH = 2
_SCRIPTS = {
    name: re.compile(f"[{letters}]")
    for name, letters in {
        "japanese": "\u3041-\u30fa",  # before Chinese, whose characters it uses too
        "chinese": "\u3400-\u9fff",
        "korean": "\uac00-\ud7af",
        "cyrillic": "\u0400-\u04ff",
        "greek": "\u0370-\u03ff",
        "hebrew": "\u05d0-\u05ea",
        "arabic": "\u0620-\u06ff",
        "indic": "\u0900-\u0dff",
        "thai": "\u0e01-\u0eff",
    }.items()
}
_ANY_SCRIPT = re.compile("[" + "".join(each.pattern[1:-1] for each in _SCRIPTS.values()) + "]")
_SHARE_OF_A_SCRIPT = 0.08  # low, since texts in every script have code and names in Latin letters


def language_of(words: Collection[str]) -> str:
    """Returns the language with the most stop words among the folded `words`, or English if there are too few."""
    found = _COMMON_ANYWHERE.intersection(words)
    counts = {language: len(common & found) for language, common in COMMON_WORDS.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= _ENOUGH_TO_LEAVE_ENGLISH else "english"


def script_of(text: str) -> str:
    if not text.isascii() and _ANY_SCRIPT.search(text):
        for name, letter in _SCRIPTS.items():
            if len(letter.findall(text)) > max(1, _SHARE_OF_A_SCRIPT * len(text)):
                return name
    return "latin"
