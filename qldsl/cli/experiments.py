"""`qldsl trace` and `qldsl compare`."""

from contextlib import nullcontext
from typing import Any

import click

from qldsl.api import comparing
from qldsl.api.result import Interrupted
from qldsl.cli import own, shared, terminal
from qldsl.cli.cluster import dask_executor
from qldsl.experiment.measures import MEASURES
from qldsl.render import formats
from qldsl.report import ComparisonReport, Trace
from qldsl.support.errors import UsageError


@click.command()
@shared.file_argument
@click.option("--route", "routes", metavar="A,B,…", multiple=True, help="Force one episode: places, or actions.")
@shared.world_options
@shared.learner_option
@shared.learn_options
@shared.show_option
@shared.output_options(formats(Trace))
def trace(file: str, routes: tuple[str, ...], **given: Any) -> None:
    """Print each update with its arithmetic, and then the table.

    \b
    Examples:
      qldsl trace house.world --route 1,5 --route 3,1
      qldsl trace cliff.world --route up,right,right --learner sarsa
      qldsl trace house.world --episodes 3 --format csv
    """
    show = shared.shown(given)
    world, output = shared.prepare(file, given, formats(Trace))
    traced = world.trace(routes, learner=given["learner"], **shared.settings(given))
    output.write(traced.render(output.format, show, **shared.style(given)))


@click.command()
@shared.file_argument
@click.option("--seeds", metavar="N", type=click.IntRange(1), default=20, help="Runs for each cell. Default: 20.")
@click.option("--vary", metavar="NAME=a,b,c", multiple=True, help="A parameter, the discount, the method or a setting.")
@click.option(
    "--plot",
    metavar="MEASURE,…",
    multiple=True,
    shell_complete=lambda context, option, begun: [name for name in MEASURES if name.startswith(begun)],
    help=f"What to draw: {', '.join(MEASURES)}.".replace("first-action", "first-action=NAME"),
)
@click.option("--against", metavar="NAME", help="Put this of `--vary` on the x axis.")
@click.option("--smooth", metavar="N", type=click.IntRange(1), help="Average the last N episodes or steps.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
@shared.world_options
@click.option("--learner", metavar="NAME", multiple=True, help="Compare only these of the file's learners.")
@shared.learn_options
@click.option("--digits", metavar="N", type=click.IntRange(0, 15), help="Places after the point, in each measure.")
@click.option("--no-caption", is_flag=True, help="Leave out the title, and the learners' settings.")
@shared.output_options(formats(ComparisonReport))
def compare(file: str, seeds: int, vary: tuple[str, ...], scheduler: str | None, **given: Any) -> None:
    """Run the file's learners over many seeds, and compare them.

    \b
    Examples:
      qldsl compare house.world --seeds 100
      qldsl compare four-by-three.world --episodes 2000 --vary rate=1,0.5,0.05
      qldsl compare cliff.world --plot reward --smooth 10 -o cliff.svg
    """
    varied = {
        name: [shared.method(v.strip()) if name == "method" else own.plain(name, v.strip()) for v in text.split(",")]
        for name, text in shared.assignments("--vary", vary).items()
    }
    if len(varied) < len(vary):
        raise UsageError("`--vary` names one thing twice; give all its values at once, as in `--vary rate=1,0.5`")
    world, output = shared.prepare(file, given, formats(ComparisonReport))
    drawn = {name: given[name] for name in ("plot", "against", "smooth")}
    graded = comparing.needs_grading(output.format, has_plot=any(drawn.values()))
    keywords: shared.Given = shared.settings(given) | drawn | {"graded": graded}
    interrupted = False
    try:
        with (
            own.faults_explained(),
            dask_executor(scheduler) if scheduler else nullcontext() as executor,
            terminal.progress_bar() as progress,
        ):
            result = comparing.compare(
                world, seeds, varied, executor, learner=given["learner"], progress=progress, **keywords
            )
    except Interrupted as stop:
        result, interrupted = stop.result, True
    shown = result.render(output.format, digits=given["digits"], caption=not given["no_caption"])
    shared.conclude(output, shown, interrupted)
