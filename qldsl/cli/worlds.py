"""`qldsl run` and `qldsl solve`."""

from pathlib import Path
from typing import Any

import click

from qldsl.api import solving
from qldsl.api.result import Interrupted, refuse_for_rounds
from qldsl.cli import own, shared, terminal
from qldsl.cli.watch import watchable
from qldsl.render import formats
from qldsl.report import Report
from qldsl.support.errors import UsageError

_FORMATS = formats(Report)


@click.command()
@shared.file_argument
@shared.world_options
@shared.learner_option
@shared.learn_options
@shared.show_option
@shared.output_options(_FORMATS)
@watchable("file")
def run(file: str, **given: Any) -> None:
    """Learn a world, and grade the result against the exact optimum.

    \b
    Examples:
      qldsl run house.world --from 2
      qldsl run house.world --episodes 500 --rate 0.5 --show q
      qldsl run house.world --format dot | dot -Tpng > house.png
    """
    show = shared.shown(given)
    world, output = shared.prepare(file, given, _FORMATS)
    interrupted = False
    try:
        with own.faults_explained(), terminal.progress_bar() as progress:
            learned = world.learn(learner=given["learner"], progress=progress, **shared.settings(given))
    except Interrupted as stop:
        learned, interrupted = stop.result, True
    with own.faults_explained():  # a page replays the run
        shared.conclude(output, learned.render(output.format, show, **shared.style(given)), interrupted)
    if learned.verdict.off and not learned.shows_verdict(output.format, show):
        terminal.print_note(learned.verdict.off)
    if learned.gave_up:
        terminal.print_note(f"the run gave up short of its target, after {learned.samples:,} samples")
        raise click.exceptions.Exit(terminal.GAVE_UP)


@click.command()
@shared.file_argument
@shared.world_options
@click.option(
    "--method",
    metavar="NAME",
    shell_complete=lambda context, option, begun: [name for name in solving.SOLVERS if name.startswith(begun)],
    help=f"Show the rounds of {' or '.join(solving.SOLVERS)}.",
)
@click.option(
    "--policy",
    "policies",
    metavar="NAME|FILE",
    multiple=True,
    help="Evaluate `random`, a named policy or a saved one; or start policy-iteration from it.",
)
@click.option("--iterations", metavar="K,…", help="Show these rounds, such as 3 or 0..3,10,inf.")
@click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="Draws the pair shown under `goal any`.")
@shared.show_option
@shared.output_options(_FORMATS)
@watchable("file")
def solve(
    file: str, method: str | None, policies: tuple[str, ...], iterations: str | None, seed: int, **given: Any
) -> None:
    """Find the exact optimum, with no learning.

    \b
    Examples:
      qldsl solve house.world --show values
      qldsl solve house.world --policy random
      qldsl solve house.world --policy answer.csv
      qldsl solve corners.world --policy random --iterations 0..3,10,inf
      qldsl solve car-rental.world --method policy-iteration --policy idle -o rounds.svg
    """
    if len(policies) > 1:
        raise UsageError("`--policy` grades one policy at a time; run the command once for each")
    policy = next(iter(policies), None)
    has_rounds = solving.solver(method, bool(policy)) is not None or iterations is not None
    show = shared.shown(given, has_verdict=bool(policy) and not has_rounds)
    world, output = shared.prepare(file, given | {"endless": iterations is not None}, _FORMATS)
    if policy and policy not in world.policies:
        shared.tracked_files().read_paths.append(Path(policy).resolve())
        output.spare([Path(policy)])
    if has_rounds and not solving.is_one_round(iterations):
        refuse_for_rounds(output.format)
    result = world.solve(method=method, policy=policy or None, iterations=iterations, seed=seed)
    output.write(result.render(output.format, show, **shared.style(given)))
