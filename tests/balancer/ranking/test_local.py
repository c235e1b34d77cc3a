"""The local ranker with the real default models, which the first run downloads."""

import asyncio
import json
import os
import shutil

import pytest

from balancer.ranking.local import files
from balancer.ranking.local.reranker import MODEL_WORKER, local_reranker
from balancer.ranking.service import RankerConfig, Ranking
from tests.support.ranking import FILLER, LEXICAL, documents

pytestmark = pytest.mark.model

MODEL = RankerConfig().model
CROSS_ENCODER, EMBEDDINGS = files.names(MODEL)
QUERY = "how hot does a kiln get"
TEXTS = ["How does a kiln get to the hot shed? By cart.", "A kiln reaches temperatures of 1,300 degrees Celsius."]


def local(model=MODEL, timeout=60):
    return Ranking(RankerConfig("local", str(model), timeout=timeout), None)


@pytest.fixture
async def ranking():
    assert await local().ready(300) == ""
    return local()


@pytest.fixture
async def downloaded():
    """The default models' files, without the time that loading them takes."""
    assert files.on_disk(CROSS_ENCODER) or await local().ready(300) == ""


async def test_the_scores_are_those_of_the_unquantised_model(ranking):
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = await local_reranker(CROSS_ENCODER).score("How many people live in Berlin?", texts, 60)
    assert scores.each == pytest.approx([8.61, -4.32], abs=0.3)


async def test_an_embedding_model_runs_from_its_own_onnx_file(ranking):
    assert list(files.on_disk(EMBEDDINGS).glob("onnx/*.onnx"))
    texts = ["How hot is a kiln?", "The temperature of a pottery oven", "The bus leaves at nine."]
    (same, near, far), _ = await local_reranker(EMBEDDINGS).score(texts[0], texts, 60)
    assert same == pytest.approx(1, abs=0.001) and near > far + 0.3


def counting_model(folder, factor=1.0, letters=""):
    """A cross-encoder whose score is `factor` times the pair's tokens. It knows the scripts of `letters` too."""
    from onnx import TensorProto, helper, save

    shutil.copy(files.on_disk(CROSS_ENCODER) / "config.json", folder)
    tokenizer = json.loads((files.on_disk(CROSS_ENCODER) / "tokenizer.json").read_bytes())
    known = tokenizer["model"]["vocab"]
    added = (f"{number}{letter}" for letter in letters for number in range(1000))
    known |= {token: number for number, token in enumerate(added, len(known))}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    nodes = [
        helper.make_node("Cast", ["attention_mask"], ["ones"], to=TensorProto.FLOAT),
        helper.make_node("ReduceSum", ["ones"], ["tokens"], axes=[1]),
        helper.make_node("Constant", [], ["factor"], value=helper.make_tensor("", TensorProto.FLOAT, [], [factor])),
        helper.make_node("Mul", ["tokens", "factor"], ["logits"]),
    ]
    given = helper.make_tensor_value_info("attention_mask", TensorProto.INT64, [1, "tokens"])
    graph = helper.make_graph(nodes, "count", [given], [helper.make_tensor_value_info("logits", 1, [1, 1])])
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=8), folder / "model.onnx")
    return str(folder)


async def test_a_cross_encoder_runs_from_its_own_onnx_file(ranking, tmp_path):
    scores = await local_reranker(counting_model(tmp_path)).score("hot", ["clay", "red clay pot"], 60)
    assert scores.each == [5, 7]


@pytest.mark.parametrize(
    ("factor", "letters", "question", "weak"),
    [
        (-1.0, "я窑", "Wie heiß wird der Ofen?", True),
        (-0.01, "я窑", "Wie heiß wird der Ofen?", False),
        (-1.0, "", "Wie heiß wird der Ofen?", False),
        (-1.0, "я窑", QUERY, False),
    ],
    ids=["nothing is relevant", "something may be", "an English model", "one language"],
)
async def test_a_multilingual_model_judges_a_question_in_another_language(
    downloaded, tmp_path, factor, letters, question, weak
):
    found = await local(counting_model(tmp_path, factor, letters)).evidence([question], documents(*TEXTS), 500, 60)
    assert (found.ranker, found.weak) == ("local", weak)


async def test_it_finds_an_answer_that_shares_few_words_with_the_question(ranking):
    assert await LEXICAL.order(QUERY, TEXTS, 60) == ([0, 1], [])
    assert await ranking.order(QUERY, TEXTS, 60) == ([1, 0], [])

    found = await ranking.evidence([QUERY], documents(FILLER, *TEXTS), 500, 60)
    assert (found.ranker, found.notes) == ("local", ()) and TEXTS[1] in found.text


async def test_it_finds_the_section_of_a_manual_and_the_function_in_code(ranking):
    manual = f"## Pools\n\n{FILLER}\n\n## read_timeout\n\nThe default is 30 seconds.\n\n## Proxies\n\n{FILLER[:900]}"
    functions = [f"def {name}(kiln):\n" + "    kiln.step()\n" * 20 for name in ("load", "heat", "cool_slowly", "open")]
    pages = documents(FILLER, manual, "```python\n" + "\n".join(functions) + "```")

    for query, wanted in (("default read timeout", "30 seconds"), ("cool the kiln slowly", functions[2].strip())):
        found = await ranking.evidence([query], pages, 600, 60)
        assert found.ranker == "local" and wanted in found.text


@pytest.mark.parametrize(
    ("query", "fact"),
    [
        ("青花瓷的烧制温度是多少", "青花瓷要在一千三百度左右的高温下烧制。"),
        ("Python 如何设置 timeout", "在 Python 中设置 timeout 参数即可。"),
        ("楽焼の焼成温度は何度ですか", "楽焼は約千度で焼成されます。"),
        ("청자는 몇 도에서 굽나요", "청자를 구울 때는 1250도까지 올린다."),
        ("ศิลาดลเผาที่อุณหภูมิเท่าไร", "ศิลาดลต้องเผาที่อุณหภูมิสูง"),
    ],
    ids=["chinese", "mixed", "japanese", "korean", "thai"],
)
async def test_an_english_model_leaves_other_scripts_to_the_lexical_ranker(ranking, query, fact):
    pages = documents("".join(f"第{n}号架子上晾着许多陶罐，工人每天检查温度。" for n in range(60)), fact)

    found = await ranking.evidence([query], pages, 500, 60)

    assert (found.text, found.ranker) == ((await LEXICAL.evidence([query], pages, 500, 60)).text, "lexical")
    assert fact in found.text and "does not know the query's script" in found.notes[0]


async def test_odd_text_is_scored(ranking):
    texts = ["", "\ud800\x00", "kiln " * 5000, "[SEP] 🔥"]
    order, notes = await ranking.order("what is π " * 500, texts, 60)
    assert (sorted(order), notes) == ([0, 1, 2, 3], [])


async def test_a_late_answer_costs_a_note_and_not_the_worker(ranking):
    worker, texts = await MODEL_WORKER.run(os.getpid, timeout=60), [FILLER] * 100

    order, [note] = await local(timeout=0.05).order(QUERY, texts, 60)

    assert order == (await LEXICAL.order(QUERY, texts, 60))[0] and "in time" in note
    assert await ranking.order(QUERY, TEXTS, 60) == ([1, 0], [])
    assert await MODEL_WORKER.run(os.getpid, timeout=60) == worker


async def test_a_worker_that_dies_is_replaced(ranking):
    MODEL_WORKER.stop_workers()

    order, [note] = await ranking.order(QUERY, TEXTS, 60)

    assert order == [0, 1] and "being loaded again" in note
    assert await ranking.order(QUERY, TEXTS, 60) == ([1, 0], [])


async def test_the_runtime_is_told_to_send_no_telemetry(ranking):
    assert await MODEL_WORKER.run(os.getenv, "ORT_DISABLE_TELEMETRY", timeout=60) == "1"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("README.md", "A copy.", ""),
        ("model.safetensors", "cut short", "could not be loaded"),
        ("config.json", '{"model_type": "gpt2"}', "is not a BERT"),
    ],
)
async def test_a_folder_serves_as_a_model_and_a_damaged_one_fails_no_call(ranking, tmp_path, name, content, cause):
    folder = await asyncio.to_thread(shutil.copytree, files.on_disk(CROSS_ENCODER), tmp_path / "model")
    (folder / name).write_text(content)

    order, notes = await local(folder).order(QUERY, TEXTS, 60)

    assert (order, [cause in note for note in notes]) == (([0, 1], [True]) if cause else ([1, 0], []))
