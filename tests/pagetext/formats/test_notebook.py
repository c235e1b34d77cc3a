import json

import pytest

from pagetext.formats.parse import parse_page
from pagetext.pages import Fetched, PageError


def read(text):
    return parse_page(Fetched("https://clay.example/file", "text/plain", None, text.encode()), "markdown")


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4})


def code(*outputs):
    return {"cell_type": "code", "source": ["# heat\n", "fire()"], "outputs": outputs}


def test_a_notebook_is_its_prose_code_and_output():
    prose = {"cell_type": "markdown", "source": ["# Kilns\n", "Fire slowly."]}
    document = read(notebook(prose, code({"output_type": "stream", "text": ["1222\n"]})))
    assert document.content == "# Kilns\nFire slowly.\n\n```python\n# heat\nfire()\n```\n\nOutput:\n\n```\n1222\n```"
    assert document.title == "Kilns"


def test_a_picture_leaves_only_its_description():
    content = read(notebook(code({"data": {"image/png": "AAAA", "text/plain": "<Figure>"}}))).content
    assert "<Figure>" in content and "AAAA" not in content


def test_a_picture_pasted_into_prose_leaves_no_data():
    source = '![Cones](data:image/png;base64,AAAA) <img alt="A kiln" src="data:image/png;base64,AAAA">'
    assert read(notebook({"cell_type": "markdown", "source": source})).content == 'Cones <img alt="A kiln" src="">'


def test_an_error_is_its_name_and_message():
    error = {"ename": "KeyError", "evalue": "\x1b[31mcone\x1b[0m", "traceback": ["..."]}
    assert read(notebook(code(error))).content.endswith("```\nKeyError: cone\n```")


def test_format_3_is_read():
    cells = [{"cell_type": "heading", "level": 2, "source": "Kilns"}, {"cell_type": "code", "input": "fire()"}]
    text = json.dumps({"metadata": {}, "nbformat": 3, "worksheets": [{"cells": cells}]})
    assert read(text).content == "## Kilns\n\n```\nfire()\n```"


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ({"text/html": "<p>Cone <b>six</b>", "text/plain": "<IPython.core.display.HTML object>"}, "Cone **six**"),
        ({"text/latex": "$x^2$"}, "$x^2$"),
        ({"text/html": "<p>six", "text/plain": "cone 6"}, "```\ncone 6\n```"),
    ],
)
def test_an_output_is_read_from_the_form_that_has_its_text(data, text):
    assert read(notebook(code({"data": data}))).content.endswith(f"Output:\n\n{text}")


@pytest.mark.parametrize("fields", [{"widgets": {}}, {"metadata": {"kernelspec": "python3"}}])
def test_unknown_fields_and_odd_metadata_do_not_matter(fields):
    assert read(json.dumps(fields | {"cells": [code()], "nbformat": 4})).content == "```\n# heat\nfire()\n```"


def test_a_notebook_with_no_list_of_cells_fails_by_name():
    with pytest.raises(PageError, match="notebook has no text"):
        read('{"metadata": {}, "nbformat": 3, "nbformat_minor": 0}')


def test_other_json_stays_as_it_is():
    text = '{"metadata": {"requires": ["nbformat"]}}'
    assert read(text).content == text


def test_a_notebook_that_is_cut_short_fails_by_name():
    with pytest.raises(PageError, match="notebook is damaged"):
        read(notebook(code())[:60])
