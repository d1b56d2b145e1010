"""Runs grouped as the tables and figures show them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from tapewright.bench.flow.errors import CATEGORIES
from tapewright.bench.flow.job import RunResult
from tapewright.bench.flow.scoring import GATES
from tapewright.bench.sweep import labels
from tapewright.report.plots import Plot, Point, bars, scatter
from tapewright.report.tables import Table, TablesPage


@dataclass(frozen=True)
class Group:
    """The repeats of one agent with one set-up on one task."""

    task: str
    agent: str
    model: str
    runs: list[RunResult]


def grouped(results: Sequence[RunResult]) -> list[Group]:
    names = labels(dict.fromkeys(each.setup for each in results if each.setup))
    groups: dict[tuple[str, str, str], list[RunResult]] = defaultdict(list)
    for each in results:
        model = f"{each.setup.model} {names[each.setup]}".strip() if each.setup else "-"
        groups[each.task, each.agent, model].append(each)
    return [Group(*key, runs) for key, runs in groups.items()]


def by_agent(results: Sequence[RunResult]) -> dict[str, list[RunResult]]:
    agents = dict.fromkeys(each.agent for each in results)
    return {agent: [each for each in results if each.agent == agent] for agent in agents}


def error_counts(runs: Iterable[RunResult]) -> Counter[str]:
    return sum((Counter(run.effort.errors) for run in runs), Counter[str]())


def spread(values: Iterable[float | None], form: str) -> str:
    """The mean, with the sample's standard deviation when there are several values."""
    if not (known := [value for value in values if value is not None]):
        return "-"
    return f"{fmean(known):{form}}" + (f" ± {stdev(known):{form}}" if len(known) > 1 else "")


def page(results: Sequence[RunResult]) -> TablesPage:
    agents = by_agent(results)
    counted = {agent: error_counts(runs) for agent, runs in agents.items()}
    errors = {agent: {name: own[name] for name in CATEGORIES} for agent, own in counted.items()}
    failed = [[agent, *map(str, counts.values())] for agent, counts in errors.items()]
    return TablesPage(
        "Agents from RTL to GDS",
        [_score_and_time(results), bars("Failed calls", errors, "Calls", stacked=True)],
        [_scores(results), _stages(agents), Table("Failed calls", ["Agent", *CATEGORIES], failed)],
    )


def _score_and_time(results: Sequence[RunResult]) -> Plot:
    dearest = max(each.effort.dollars or 0 for each in results) or 1
    points = {
        agent: [
            Point(
                run.effort.minutes,
                run.score,
                f"{run.task} {run.setup.model if run.setup else ''}",
                size=10 + 24 * ((run.effort.dollars or 0) / dearest) ** 0.5,
            )
            for run in runs
        ]
        for agent, runs in by_agent(results).items()
    }
    return scatter("Each run, drawn larger when it cost more", points, "Minutes", "Score")


def _scores(results: Sequence[RunResult]) -> Table:
    return Table(
        "Results (mean ± standard deviation)",
        ["Task", "Agent", "Model", "Runs", "Score", "Tokens", "$", "Minutes", "ROI", "Raw ROI"],
        [
            [
                *(group.task, group.agent, group.model, str(len(group.runs))),
                spread((run.score for run in group.runs), ".2f"),
                spread((run.effort.tokens for run in group.runs), ",.0f"),
                spread((run.effort.dollars for run in group.runs), ".2f"),
                spread((run.effort.minutes for run in group.runs), ".1f"),
                spread((run.roi for run in group.runs), ".2f"),
                spread((run.raw_roi for run in group.runs), ",.1f"),
            ]
            for group in grouped(results)
        ],
    )


def _stages(agents: dict[str, list[RunResult]]) -> Table:
    milestones = [name for gate in ("synthesis", "physical") for name in GATES[gate]]
    return Table(
        "Gated stages and milestones",
        ["Agent", "Synthesis", "Physical", "ECO", *milestones],
        [
            [
                agent,
                *(f"{sum(r.findings.gates()[g] == 1 for r in runs)}/{len(runs)}" for g in GATES),
                *(str(sum(name in r.findings.passed for r in runs)) for name in milestones),
            ]
            for agent, runs in agents.items()
        ],
    )
