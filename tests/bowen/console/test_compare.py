import csv
import io

import pytest

from balancer.models import Change, Comparison
from providers.models import Provider
from tests.support.audit_rows import store
from tests.support.comparisons import COMPARE, QUESTIONS, add, compare, run_waiting
from tests.support.console import Page, staff

pytestmark = pytest.mark.processes  # each test renders many pages

BOTH = ["dear", "cheap"]
MARKUP = "=1+1 <img src=x> tides"


@pytest.fixture
async def simulators(world):
    return [await add(world, "dear", price=0.02), await add(world, "cheap")]


async def start(admin, **fields):
    """Fills the form in, agrees to the cost, and gives the comparison's address."""
    cost = await admin.post(COMPARE, providers=BOTH, **fields)
    return (await admin.save(cost)).response.url.path


async def test_from_a_pasted_list_to_a_changed_order(world, simulators):
    admin = await staff(world, "operator")
    cost = await admin.post(COMPARE, providers=BOTH, questions=f"{QUESTIONS[0].text}\n{QUESTIONS[1].text}")
    assert cost.texts("#most") == ["This costs at most $0.06"]
    assert "One question costs up to $0.03" in (await admin.save(cost, max_cost="0.01")).errors
    waiting = await admin.save(cost)
    assert "No scheduler has run lately" in waiting.text
    assert not any(each.calls for each in simulators)

    await run_waiting(world)
    report = await admin.get(path := waiting.response.url.path)
    assert report.texts("#order") == ["Suggested order: cheap → dear"]
    assert "Too few questions to tell" in report.text
    assert (await admin.post(f"{path}order/")).texts("#order-now") == ["Order in use: cheap → dear"]
    assert Change.objects.get_for_object(Provider.objects.get(name="cheap")).first().who == "operator"
    await world.sync()
    assert (await world.search()).provider == "cheap"


async def test_one_question_from_the_playground_is_shown_side_by_side_as_text(world, simulators):
    simulators[1].behaviour.fault = "invalid"
    admin = await staff(world)
    form = await admin.post(COMPARE, from_playground="", query=MARKUP)
    assert (form.fields()["questions"], form.fields()["providers"]) == ([MARKUP], BOTH)
    path = await start(admin, questions=MARKUP)
    await run_waiting(world)
    report = await admin.get(path)
    assert report.texts("#side-by-side p .bw-pill") == ["Served", "Key rejected"]
    assert len(report.texts("#side-by-side li")) == 10
    assert not report.tree.css("#content img")
    exported = (await admin.get(f"{path}export/")).response.content.decode("utf-8-sig")
    rows = [(row["question"], row["provider"], row["outcome"]) for row in csv.DictReader(io.StringIO(exported))]
    assert rows == [(f"'{MARKUP}", "dear", "ok"), (f"'{MARKUP}", "cheap", "invalid")]


async def test_a_refused_question_is_shown_with_its_cause(world, simulators):
    admin = await staff(world)
    path = await start(admin, questions="tides after:2020-02-01 before:2020-01-01")
    await run_waiting(world)
    assert "Refused (query: its after: and before: leave no day" in (await admin.get(path)).text


async def test_a_file_is_read_and_bad_input_is_named_at_its_field(world, simulators):
    admin = await staff(world)

    async def send(content, **fields):
        fields |= {"providers": BOTH, "csrfmiddlewaretoken": admin.http.cookies["bowen_csrf"]}
        return Page(await admin.http.post(COMPARE, data=fields, files={"file": content}, follow_redirects=True))

    assert (await send("Question;Answer\n潮汐;月亮".encode("utf-16"))).texts("#preview li") == ["潮汐 月亮"]
    assert "not in UTF-8" in (await send("潮汐".encode("gbk"))).errors
    assert "one way only" in (await send(b"tides", questions="waves")).errors
    assert "from 2 to 10 providers" in (await admin.post(COMPARE, providers="dear", questions="tides")).errors
    assert "No recent search" in (await admin.post(COMPARE, providers=BOTH, recent="5")).errors


async def test_one_that_waits_can_be_cancelled(world, simulators):
    admin = await staff(world, "operator")
    path = await start(admin, questions="tides")
    assert (await admin.post(f"{path}cancel/")).texts("#facts .bw-pill") == ["Cancelled"]
    assert not Comparison.objects.get().questions.exclude(pending_sealed="").exists()


async def test_without_the_audits_permission_a_user_sees_only_their_own_questions(world, simulators):
    [row] = store(client="local", query="a private matter", provider="dear", called=",dear,")
    operator = await staff(world, "operator")
    own = await compare(world, QUESTIONS[:1], author="operator")
    await compare(world, QUESTIONS[:1])
    await compare(world, {QUESTIONS[0]: row.id}, author="operator")
    links = [link.attributes["href"] for link in (await operator.get(COMPARE)).tree.css("#reports a")]
    assert links == [f"{COMPARE}{own.pk}/"]
    assert "private matter" not in (await operator.post(COMPARE, providers=BOTH, recent="5")).html
    drawn = await (await staff(world)).post(COMPARE, providers=BOTH, recent="5")
    assert drawn.texts("#preview li") == ["a private matter"]
