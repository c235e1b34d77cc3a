"""Recognises a challenge, login or error page that a site sent in place of the page that was asked for.

It goes by the text, so that it serves for a vendor's text too. A stock phrase counts only as a whole title or
sentence of a short page: an article that quotes one is still read.
"""

import re

from pagetext.document.syntax import without_links

_MAX_MARKDOWN_CHARS = 8000
_MAX_CHARS_WITH_ONE_SIGN = 400
_MAX_LOGIN_CHARS = 800
_MAX_CHARS = 1500
_OPENING_CHARS = 120

_CHALLENGE = (
    r"(?:please )?(?:verify(?:ing)?|confirm|prove|making sure)(?: that)? you(?: are|'re) (?:a )?"
    r"(?:human|not a (?:ro)?bot)(?: (?:by|to) .{1,60})?",
    r"are you (?:a )?(?:human|robot)|robot (?:check|or human)|human verification|bot verification",
    r"just a moment|attention required|one more step|pardon our interruption|security checkpoint|ddos-guard",
    r"(?:checking|(?:we're )?verifying) (?:your browser|if the site connection is secure)(?: before .{1,80})?",
    r"performing security verification|.{1,80} needs to review the security of your connection before proceeding",
    r"this website (?:uses|is using) a security service to protect .{1,60}",
    r"(?:please )?enable (?:javascript and cookies to continue|js and disable any ad blocker)",
    r"(?:please )?(?:complete|solve) the (?:following )?(?:captcha|security check|challenge)(?: (?:to|below).{0,80})?",
    r"(?:enter|type) the characters you see (?:below|in this image)|press (?:&|and) hold(?: to confirm .{1,60})?",
    r"sorry, we just need to make sure you're not a robot|unfortunately, bots use \w+ too",
    r"our systems have detected unusual traffic from your computer network",
    r"this page checks to see if it's really you sending the requests, and not a robot",
    r"(?:sorry, )?you(?: have|'ve) been blocked(?: by .{1,40})?|why have i been blocked",
    r"access to this page has been denied|request unsuccessful|incapsula incident id.{1,60}",
    r"(?:cloudflare )?ray id: \w{16}.{0,120}",
    r"安全验证|人机验证|请完成(?:安全|人机|下方)?验证.{0,20}|bestätigen sie, dass sie ein mensch sind.{0,60}",
)
_LOGIN = (
    r"(?:please |you (?:must|need to) )?(?:log ?in|sign in|be (?:logged|signed) in)(?: or \w+(?: up)?)?"
    r" to (?:continue(?: to .{1,40})?|(?:view|see|access|read) this \w+)",
    r"(?:login|sign-in|authentication) required|请先?登录后?(?:查看|继续|访问).{0,10}",
)
_ERROR = (
    r"(?:(?:http )?error:? )?(?:40[134]|410|429|50[0234])[ :]+(?:error|(?:page |file )?not found|forbidden"
    r"|unauthorized|gone|too many requests|internal server error|bad gateway|gateway time-?out"
    r"|service (?:temporarily )?unavailable)",
    r"(?:http )?error:? (?:40[134]|410|429|50[0234])|404|bad gateway",
    r"(?:oops, |sorry, )?(?:page not found|not found|access denied|something went wrong|an error (?:has )?occurred)",
    r"internal server error|service (?:temporarily )?unavailable|too many requests",
    r"(?:site )?(?:under|down for) maintenance",
    r"(?:sorry, )?(?:this|that|the) (?:requested )?(?:page|url)(?: \S+| you(?: are|'re| were) looking for)?"
    r" (?:(?:could not|couldn't|cannot|can't) be found|(?:does not|doesn't) exist|was not found(?: on this server)?)",
    r"you don't have permission to access .{1,200} on this server|error establishing a database connection",
    r"(?:您访问的)?页面(?:不存在|未找到)|seite nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada",
)
# These mean a login page only together: many pages have a link to sign in, or speak of passwords.
_LOGIN_TITLE = re.compile(r"(?:log ?in|sign[ -]in|登录|anmelden)(?: to .{1,40}| or sign up)?")
_LOGIN_FORM = re.compile(r"(?:forgot(?:ten)? (?:your )?)?password|(?:忘记)?密码|passwort(?: vergessen)?")
_PASSWORD_FIELD = re.compile(r"""type=["']?password""", re.IGNORECASE)
_CAUSE = "the site sent {} in place of the page"
_SIGNS = (
    # What the page is, its phrases, and how long it may be with two of them. A challenge explains itself at length;
    # an error page that does is a manual's page about that error.
    ("a challenge, such as a captcha,", re.compile("|".join(_CHALLENGE)), _MAX_CHARS),
    ("a login page", re.compile("|".join(_LOGIN)), _MAX_LOGIN_CHARS),
    ("an error page", re.compile("|".join(_ERROR)), _MAX_CHARS_WITH_ONE_SIGN),
)
_BREAK = re.compile(r"\n|[.!?…]+(?:\s|$)|[。！？]| [|·•–—-] ")
_MARKUP = re.compile(r"\{#[^{}\n]*+\}|[*#]+")
_MENU_LINE = re.compile(r"^[ *-]*+(?:!?\[[^\n]*\)[ |·]*+)$", re.MULTILINE)


def obstacle(title: str, text: str, *, html: str = "") -> str | None:
    """Why the text is not the page that was asked for, or None if it seems to be."""
    if len(text) > _MAX_MARKDOWN_CHARS or "```" in text or "|\n|" in text:
        return None
    own = _MARKUP.sub("", without_links(_MENU_LINE.sub("", text))).strip()
    if (chars := len(" ".join(own.split()))) > _MAX_CHARS:
        return None
    titles, sentences = _phrases(title[:300]), _phrases(own)
    opening = titles + _opening(sentences)
    for kind, pattern, most_chars in _SIGNS:
        if any(map(pattern.fullmatch, opening)):
            signs = set(filter(pattern.fullmatch, titles + sentences))
            if chars <= (most_chars if len(signs) > 1 else _MAX_CHARS_WITH_ONE_SIGN):
                return _CAUSE.format(kind)
    if chars <= _MAX_LOGIN_CHARS and any(map(_LOGIN_TITLE.fullmatch, titles + sentences[:1])):
        labels = _phrases(_MARKUP.sub("", without_links(text)))
        if _PASSWORD_FIELD.search(html) or any(map(_LOGIN_FORM.fullmatch, labels)):
            return _CAUSE.format("a login page")
    return None


def _phrases(text: str) -> list[str]:
    parts = _BREAK.split(text.lower().replace("’", "'"))
    return [phrase for part in parts if (phrase := " ".join(part.split()).rstrip(":"))]


def _opening(phrases: list[str]) -> list[str]:
    """The phrases that start within the text's opening."""
    chars = 0
    for count, phrase in enumerate(phrases, 1):
        if (chars := chars + len(phrase)) > _OPENING_CHARS:
            return phrases[:count]
    return phrases
