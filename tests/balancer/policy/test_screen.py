import base64
import random
import string
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer.core.callers import hash_token
from balancer.models import PolicySettings
from balancer.policy.own_secrets import OwnSecrets
from balancer.policy.screen import Screen, redacted
from balancer.policy.secret_shapes import SHAPES
from tests.support.policy import AWS, CARD, GITHUB, OPENAI, made_up

HEX = "0123456789abcdef"
STORED, TOKEN = made_up(32, HEX), "our-own-token-2031"
JWT = ".".join(
    base64.urlsafe_b64encode(part).decode().rstrip("=") for part in (b'{"alg":"HS256"}', b'{"sub":"ada"}', b"\xfb" * 32)
)
PEM = f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{made_up(64)}\n{made_up(30)}==\n-----END RSA PRIVATE KEY-----"


def screen_of(**fields):
    policy = PolicySettings(**{"personal_data": "redact"} | fields).compiled("install")
    return Screen([policy], OwnSecrets([STORED, "EMPTY"], {hash_token(TOKEN)}))


def cleaned(text, **fields):
    return redacted(text, screen_of(**fields).find(text))


SECRETS = [
    AWS,
    "ASIA" + made_up(15, "QWERTYUP") + "3",
    GITHUB,
    OPENAI,
    JWT,
    PEM,
    STORED,
    "AIza" + made_up(35),
    "GOCSPX-" + made_up(28),
    "LTAI" + made_up(20),
    "AKID" + made_up(32),
    "dop_v1_" + made_up(64, HEX),
    "dapi" + made_up(33, HEX),
    "hvs." + made_up(40),
    "github_pat_" + made_up(22) + "_" + made_up(59),
    "glpat-" + made_up(20),
    "ATATT3" + made_up(90),
    "npm_" + made_up(36),
    "pypi-AgE" + made_up(80),
    "dckr_pat_" + made_up(27),
    "sk_live_" + made_up(24),
    "sq0atp-" + made_up(22),
    "shpat_" + made_up(34, HEX),
    "xoxb-" + "1234567890-9876543210-" + made_up(24),
    "123456789:AA" + made_up(33),
    f"SG.{made_up(22)}.{made_up(43)}",
    "sk-" + made_up(35, HEX),
    "sk-ant-api03-" + made_up(93),
    "hf_" + made_up(34),
    "nvapi-" + made_up(64),
    "tvly-dev-" + made_up(32),
    "fc-" + made_up(36, HEX),
    "bw-" + made_up(43),
    "AGE-SECRET-KEY-1" + made_up(58).upper(),
]
IN_CONTEXT = [
    ("aws_secret_access_key = {}", made_up(20) + "/" + made_up(19)),
    ("AccountKey={};EndpointSuffix=core", made_up(86) + "=="),
    ("https://files.example/a?sv=1&sig={}&sp=r", made_up(43) + "%3D"),
    ("https://files.example/a?X-Amz-Signature={}", made_up(64, HEX)),
    ("https://files.example/a?X-Amz-Security-Token={}", made_up(200)),
    ("https://hooks.slack.com/services/{}", "T0123ABCD/B0123ABCD/" + made_up(24)),
    ("https://discord.com/api/webhooks/123456789012345678/{}", made_up(68)),
    ("postgres://app:{}@db.example/shop", "hun@ter%2F2"),
    ("redis://:{}@localhost", "hunter2"),
    ("token={} fails", TOKEN),
]
PERSONAL = [
    "ada.lovelace+news@clay.example",
    CARD,
    "4242424242424242",
    "5555-5555-5555-4444",
    "3782 822463 10005",
    "+44 20 7946 0958",
    "(415) 555-0132",
    "415-555-0132",
    "13800138000",
    "138 0013 8000",
    "078-05-1120",
    "11010519491231002X",
    "DE89 3704 0044 0532 0130 00",
    "GB82WEST12345698765432",
]
HARMLESS = [
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 broke the build",
    "git show 4242424",
    "550e8400-e29b-41d4-a716-446655440000",
    "42424242-4242-4242-4242-424242424242",
    "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
    "d41d8cd98f00b204e9800998ecf8427e",
    "convert 1700000000 to a date",
    "1700000000123 or 1700000000123456 or +1700000000 or 2147483647",
    "order 112-4567890-1234567",
    "order #4242424242424242",
    "order number 13800138000",
    "订单号：13800138000",
    "20240115123456789012",
    "4242424242424241",
    "110105194912310021",
    "upgrade 1.2.3.4 to 10.0.19045.3803 or 120.0.6099.109",
    "192.168.100.1000 and 203.204.205.206",
    "2021 2022 2023 2024",
    "2024-01-15 10:30:00 +0800",
    "ISBN 978-0-306-40615-7",
    "pi is 3.4242424242424242",
    "https://github.example/actions/runs/13800138000",
    "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
    "sk-your-api-key-goes-right-here sk-... sk-<YOUR_KEY> tvly-YOUR_API_KEY_GOES_HERE",
    "ghp_" + "X" * 36,
    "AKIA" + "X" * 16,
    "xoxb-your-bot-token-goes-here",
    "postgres://user:password@localhost/db mysql://root:${DB_PASSWORD}@db redis://:<password>@host",
    "https://clay.example:8080/@ada",
    "task-management-software-for-large-teams risk-assessment-2024-q3-final-v2",
    "disk-0123456789abcdef0123456789 flask-sqlalchemy-many-to-many",
    "sk-learn-pipeline-cross-validation-tutorial-2024",
    "sk-learn-RandomForestClassifier",
    "sk-learn-HistGradientBoostingClassifier-or-KNeighborsClassifier-or-LogisticRegressionCV",
    "docker://alpine:3.19@sha256:" + made_up(64, HEX),
    "SK-II facial treatment, sk-hynix-hbm3e-production-schedule",
    "SLOVAKIATRAVELGUIDEONLINE2024 ASIAPACIFICECONOMICS",
    "what does -----BEGIN RSA PRIVATE KEY----- mean",
    "hf_hub_download npm_config_registry github_pat_ prefix",
    "git@github.com:org/repo.git react@18.2.0 icon@2x.png getty@tty1.service user@example.com",
    "api_key EMPTY for a local server",
    "钱塘江大潮，最佳观赏时间？100% 准确",
]


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_looks_sensitive_is_left_alone(text):
    assert screen_of().find(text) == []


@pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret[:8])
def test_a_secret_is_taken_out_whole_wherever_it_stands(secret):
    for frame in ("{}", "why is {} refused", "MY_KEY_{}", "q=a%20{}&b", "密钥{}无效", '"{}".', "a\\n{}", "{} or {}"):
        assert cleaned(frame.replace("{}", secret)) == frame.replace("{}", "[redacted]")


@pytest.mark.parametrize(("frame", "secret"), IN_CONTEXT)
def test_a_secret_with_no_prefix_is_known_by_what_surrounds_it(frame, secret):
    assert cleaned(frame.format(secret), personal_data="off") == frame.format("[redacted]")


def test_every_shape_has_an_example():
    texts = [*SECRETS, *(frame.format(secret) for frame, secret in IN_CONTEXT)]
    assert [shape.pattern for shape in SHAPES if not any(list(shape.find(text)) for text in texts)] == []


@pytest.mark.parametrize("secret", [AWS + "QRS234", GITHUB + made_up(40), OPENAI + "-" + made_up(300), PEM[:-40]])
def test_no_tail_is_left_of_a_key_of_another_length(secret):
    assert cleaned(f"why {secret}") == "why [redacted]"


def test_both_halves_of_an_aws_key_are_taken_out():
    assert cleaned(f"{AWS} {made_up(40)} denied") == "[redacted] [redacted] denied"


@pytest.mark.parametrize(
    "written",
    [GITHUB.replace("_", "%5F"), GITHUB[:9] + "\u200b" + GITHUB[9:], "".join(chr(ord(c) + 0xFEE0) for c in GITHUB)],
    ids=["escaped", "with an invisible mark", "full width"],
)
def test_a_secret_is_found_however_it_is_written(written):
    assert cleaned(f"é，{written} ½") == "é，[redacted] ½"


@pytest.mark.parametrize("value", PERSONAL)
def test_personal_data_is_taken_out_only_when_that_is_on(value):
    for frame in ("{}", "who has {}?", "请查{}的记录", "in 2024 {}, twice {}."):
        text = frame.replace("{}", value)
        assert cleaned(text) == frame.replace("{}", "[redacted]")
        assert cleaned(text, personal_data="off") == text
    assert cleaned(f"https://a.example/?q={quote(value)}") == "https://a.example/?q=[redacted]"


@pytest.mark.parametrize(
    ("term", "written"),
    [
        *(
            ("project falcon", each)
            for each in (
                "PROJECT Falcon",
                "project \t\u3000 falcon",
                "ProjectFalcon",
                "project-falcon",
                "project%20falcon",
                "project+falcon",
                "ｐｒｏｊｅｃｔ　ｆａｌｃｏｎ",
                "pro\u00adject fal con",
            )
        ),
        ("猎鹰计划", "猎鹰 计划"),
        ("猎鹰计划", quote("猎鹰计划")),
        ("Straße", "STRASSE"),
        ("café", "CAFE\u0301"),
        ("c++", "C++"),
    ],
)
def test_a_term_matches_across_case_width_and_spacing(term, written):
    terms = [{"match": term, "action": "redact"}]
    assert cleaned(f"关于{written}的 {written}.", terms=terms) == "关于[redacted]的 [redacted]."


@pytest.mark.parametrize(("term", "text"), [("art", "party arts"), ("c++", "c code"), ("cafe", "café"), ("x1", "x12")])
def test_a_term_does_not_match_part_of_a_word(term, text):
    assert screen_of(terms=[{"match": term}]).find(text) == []


def test_a_pattern_matches_every_time_and_one_that_would_backtrack_ends():
    terms = [{"pattern": r"PRJ-\d{4}", "action": "redact"}, {"pattern": "(a+)+$b", "action": "redact"}]
    assert cleaned("潮 prj-1234, ＰＲＪ-５６７８ " + "a" * 500, terms=terms) == "潮 [redacted], [redacted] " + "a" * 500
    assert "PRJ" not in cleaned("PRJ-1234 " * 200, terms=terms)


@given(*[st.text(st.sampled_from("aİß%2C5 é\u0301，ﬁ\u200b\ud800潮\n"), max_size=12)] * 2)
def test_the_text_around_a_value_stays_as_it_was(before, after):
    terms = [{"match": "falcon", "action": "redact"}, {"pattern": r"q\d", "action": "redact"}]
    for value in (AWS, "Falcon", "Q7"):
        assert cleaned(f"{before} ({value}) {after}", terms=terms) == f"{before} ([redacted]) {after}"


def test_random_keys_are_not_taken_for_class_names():
    draw, screen = random.Random(1), screen_of()
    keys = ("sk-" + "".join(draw.choices(string.ascii_letters + string.digits, k=32)) for _ in range(5000))
    assert [key for key in keys if not screen.find(key)] == []


def test_a_password_before_an_image_with_a_digest_is_still_taken_out():
    assert cleaned("docker://bob:hunter2@alpine@sha256:ab") == "docker://bob:[redacted]@alpine@sha256:ab"
