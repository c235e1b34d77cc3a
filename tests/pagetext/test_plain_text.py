import pytest

from pagetext.document.plain import plain_text


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        (
            "## Cones {#cones}\n\nSee [the chart](https://clay.example/) of `cone_6`.",
            "Cones\n\nSee the chart of cone_6.",
        ),
        ("- dry\n  - fully\n- fire\n\nDone.", "dry\nfully\nfire\n\nDone."),
        ("|Clay|Cone|Note|\n|-|-|-|\n||6|hot|\n|Raku|||\n\nEnd.", "Clay\tCone\tNote\n\t6\thot\nRaku\t\t\n\nEnd."),
        ("Run:\n\n```sh\nfire \\\n\n  --slow\n```\n\nWait.", "Run:\n\nfire \\\n\n  --slow\n\nWait."),
        ("", ""),
    ],
)
def test_markup_goes_and_the_layout_stays(markdown, plain):
    assert plain_text(markdown) == plain
