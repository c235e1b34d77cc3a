import pytest

from pagetext.formats.parse import parse_page
from pagetext.obstacles import obstacle
from pagetext.pages import Fetched, PageError

PROSE = "The workshop keeps its wheels, shelves and buckets in good order all year round. "
MENU = "".join(f"- [Glaze number {number}](https://clay.example/{number})\n" for number in range(60))


def read(html):
    return parse_page(Fetched("https://clay.example/", "text/html", None, html.encode()), "markdown")


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ('<h1>Verify you are human</h1><form><div class="g-recaptcha"></div><button>Go</button></form>', "challenge"),
        ("<title>Just a moment...</title><h1>clay.example</h1><p>This may take a few seconds.", "challenge"),
        ("<title>Sign in · Clay</title><p>Welcome back</p><form><input type=password></form>", "login page"),
        ("<title>Clay</title><h1>404 Not Found</h1><hr>nginx", "error page"),
    ],
)
def test_a_page_in_the_way_fails_and_is_left_to_another_reader(html, kind):
    with pytest.raises(PageError, match=kind) as caught:
        read(html)
    assert caught.value.try_another


def test_an_essay_about_captchas_is_read():
    essay = f"<title>Verify you are human</title><h1>Verify you are human</h1><p>Are you a robot? {PROSE * 25}"
    assert PROSE in read(essay).content


@pytest.mark.parametrize(
    ("title", "text", "kind"),
    [
        ("", "# clay.example\n\nVerify you are human by completing the action below.", "challenge"),
        ("Attention Required! | Cloudflare", f"# Sorry, you have been blocked\n\n{PROSE * 9}", "challenge"),
        ("", "请完成安全验证", "challenge"),
        ("Clay", "You must be logged in to view this page.", "login page"),
        ("", "# Log in\n\nEmail\n\n[Forgot password?](https://clay.example/reset)", "login page"),
        ("Clay", f"{MENU}\n# Page not found\n\nTry the search box.", "error page"),
        ("Access Denied", "Reference 18.5f", "error page"),
    ],
)
def test_a_vendors_text_is_judged_by_its_words(title, text, kind):
    assert kind in obstacle(title, text)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("On captchas", 'Sites ask you to "verify you are human", and people tire of it.'),
        ("404 Not Found - HTTP", f"# 404 Not Found\n\n{PROSE * 8}"),
        ("Contact", f"{PROSE * 2}\n\nPlease complete the captcha."),
        ("Kilns", f"Sign in\n\n{PROSE}"),
        ("Sign in", "Open the app, and choose your workshop from the list."),
        ("Not found", "```\nraise NotFound\n```"),
        ("Kilns fired", "500\n\nkilns were fired this year."),
    ],
)
def test_a_short_page_that_only_uses_such_words_is_read(title, text):
    assert obstacle(title, text) is None
