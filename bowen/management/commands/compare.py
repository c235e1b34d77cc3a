import json
import math
import signal
from argparse import ArgumentParser, ArgumentTypeError
from asyncio import get_running_loop
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from django.core.management.base import CommandError

from balancer.backoffice.compare import terms
from balancer.backoffice.compare.questions import MAX_BYTES, BadQuestions, Question, decode, read_questions
from balancer.backoffice.compare.report import Figures, Report, Scores, summarize
from balancer.backoffice.compare.runner import Runner
from balancer.core import trials
from balancer.core.errors import SearchError
from balancer.core.text import counted, split_list
from balancer.gateway import Gateway
from balancer.models import Comparison
from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand, as_table, local_caller, run_async
from bowen.management.request_command import wait_for_ranker
from bowen.management.retention import apply_retention_once
from providers.values import Depth

Status = Comparison.Status

_MEASURES = {"answered": "Answered", "url_found": "URL found", "evidence_share": "Evidence (est.)"}


class Command(BowenCommand):
    help = "Put the same questions to several providers, and tell which is worth paying for."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV, JSON Lines or plain lines: question, answer, url.")
        parser.add_argument("--providers", action="append", metavar="A,B", help="Default: all the keyed ones.")
        parser.add_argument("--max-cost", type=_dollars, metavar="USD", help="Default: the cost that it states.")
        parser.add_argument("--topic", choices=terms.TOPICS, help="Providers without this topic are left out.")
        parser.add_argument("--search-depth", choices=get_args(Depth), help="advanced is slower and costs more.")
        parser.add_argument("--yes", action="store_true", help="Do not ask.")
        parser.add_argument("--json", action="store_true", help="Print the report as JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        questions = _read(options["file"])
        prepare()
        names = split_list(",".join(options["providers"] or ()))
        chosen = {name: options[name] for name in ("topic", "search_depth") if options[name]}
        try:
            settled = run_async(_settle(names, chosen))
        except SearchError as error:
            raise CommandError(error.message, returncode=2) from None
        cap = self._agree(settled, len(questions), options["max_cost"], ask=not options["yes"])
        report, status = run_async(self._run(settled, questions, cap))
        self.stdout.write(json.dumps(report.body(), ensure_ascii=False, indent=2) if options["json"] else _text(report))
        apply_retention_once()
        if status not in (Status.RUNNING, Status.CAPPED):
            raise CommandError("The comparison is not complete.", returncode=130 if status == Status.CANCELLED else 1)

    def _agree(self, settled: terms.Terms, count: int, cap: float | None, *, ask: bool) -> float:
        """States the cost, and returns the cap once the user has agreed."""
        most = settled.most_cost(count)
        cap = most if cap is None else cap
        if cap < settled.per_question:
            raise CommandError(
                f"--max-cost is below ${settled.per_question:g}, which one question costs.", returncode=2
            )
        stop = f" It will stop before ${cap:g}." if cap < most else ""
        for note in settled.notes:
            self.say(note)
        self.say(f"{counted(count, 'question')} to {', '.join(settled.providers.values())}: at most ${most:.2f}.{stop}")
        if ask and not self.agrees("Start?"):
            raise CommandError("Nothing was asked.")
        return cap

    async def _run(self, settled: terms.Terms, questions: Sequence[Question], cap: float) -> tuple[Report, str]:
        async with Gateway() as gateway:
            await wait_for_ranker(gateway)
            runner = Runner(gateway, local_caller(gateway, trials.COMPARE), settled.providers, settled.options, cap)
            with _cancelled_by_interrupt(runner):
                rounds, refusals = await self._ask_all(runner, questions)
        report, notes = summarize(settled.providers, rounds), [*settled.notes, *refusals]
        if runner.status != Status.RUNNING:
            reached = f"after {len(rounds)} of {counted(len(questions), 'question')}"
            notes.append(f"{Status(runner.status).label}, {reached}. {runner.problem}".strip())
        return replace(report, notes=[*report.notes, *notes]), runner.status

    async def _ask_all(self, runner: Runner, questions: Sequence[Question]) -> tuple[list[Scores], list[str]]:
        """Returns the scores of each question that was reached, and notes on those that Bowen refused."""
        rounds, refusals, blocked = list[Scores](), list[str](), 0
        ending = "\r" if self.stderr.isatty() else "\n"
        for question in questions:
            if not (asked := await runner.ask(question)):
                break
            rounds.append(asked.scores)
            blocked += asked.blocked
            if asked.refusal:
                refusals.append(f"Question {len(rounds)} was refused ({asked.refusal}).")
            self.say(f"{len(rounds)}/{len(questions)}, ${runner.spent:.3f} spent", ending)
        self.say("")
        if blocked:
            refusals.append(f"The policy blocked {counted(blocked, 'question')}.")
        return rounds, refusals


async def _settle(names: Sequence[str], options: terms.Options) -> terms.Terms:
    async with Gateway() as gateway:
        return terms.settle(gateway, local_caller(gateway, trials.COMPARE).client, names, options)


@contextmanager
def _cancelled_by_interrupt(runner: Runner) -> Iterator[None]:
    """The first Ctrl-C ends the comparison with what it has. The second ends the command at once."""
    loop = get_running_loop()

    def cancel(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        loop.call_soon_threadsafe(runner.stop, Status.CANCELLED)

    usual = signal.signal(signal.SIGINT, cancel)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _read(file: Path) -> list[Question]:
    try:
        with file.open("rb") as opened:
            return read_questions(decode(opened.read(MAX_BYTES + 1)))
    except OSError as error:
        raise CommandError(f"{file}: {error.strerror}.", returncode=2) from None
    except BadQuestions as error:
        raise CommandError(f"{file}: {error}", returncode=2) from None


def _dollars(text: str) -> float:
    try:
        dollars = float(text.removeprefix("$"))
    except ValueError:
        dollars = math.nan
    if not 0 <= dollars < math.inf:
        raise ArgumentTypeError("must be an amount in US dollars, such as 0.50")
    return dollars


def _text(report: Report) -> str:
    measures = [name for name in _MEASURES if any(getattr(each, name) is not None for each in report.providers)]
    others = ["Only here", "Failed", "p50 ms", "p95 ms", "Cost", "A search", "An answer"]
    rows = [["Provider", *(_MEASURES[name] for name in measures), *others]]
    rows += [_row(each, measures, report.measure) for each in report.providers]
    order = [f"Order: {', '.join(report.order)}"] if report.order else []
    total = f"{counted(report.questions, 'question')}, ${report.cost_usd:.3f} spent. In brackets: the 95% interval."
    return "\n".join([as_table(rows), "", total, *order, *report.notes])


def _row(figures: Figures, measures: Sequence[str], decisive: str) -> list[str]:
    def cell(value: float | None, form: str) -> str:
        return "-" if value is None else form.format(value)

    interval = " ({:.0%}-{:.0%})".format(*figures.interval) if figures.interval else ""
    return [
        figures.name,
        *(cell(getattr(figures, name), "{:.0%}") + (interval if name == decisive else "") for name in measures),
        *(cell(each, "{}") for each in (figures.only_here, figures.failed, figures.p50_ms, figures.p95_ms)),
        *(cell(each, "${:.4f}") for each in (figures.cost_usd, figures.usd_per_search, figures.usd_per_answer)),
    ]
