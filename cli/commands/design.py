"""`test`, `diagram` and `schema`. None of them needs a server."""

import json
import sys
from pathlib import Path

import click

from cli import options
from cli.project_files import check_project, read_tests, tool_signatures
from turnkeeper.base.errors import SetupError
from turnkeeper.base.problems import Finding, choose_from
from turnkeeper.flows import mermaid
from turnkeeper.flows.steps import Step
from turnkeeper.projects.catalog import Catalog, Version
from turnkeeper.projects.loader import Project
from turnkeeper.settings import settings_overrides
from turnkeeper.studio.flow_test_format import load_tests
from turnkeeper.studio.schemas import SCHEMAS, json_schema
from turnkeeper.tools.native.registry import NATIVE_SIGNATURES


@click.command()
@click.argument("project", type=options.EXISTING_FOLDER, default=".")
@click.option(
    "--min-coverage",
    type=click.FloatRange(0, 100),
    default=0,
    help="Fail unless this percentage of every flow's edges is taken.",
)
def test(project: Path, min_coverage: float) -> None:
    """Run the conversations in tests/, with stubbed tools and no model."""
    from turnkeeper.studio.flow_testing import coverage, run_case

    loaded = check_project(project)
    files, catalog = load_tests(read_tests(project), loaded), _as_catalog(loaded)
    if not files:
        raise SetupError(
            f"There are no YAML files in {project / 'tests'}: add one, as in `turnkeeper init`."
        )
    signatures = NATIVE_SIGNATURES | tool_signatures(project)
    safe_tools = {name for name, tool in signatures.items() if tool.safe_to_repeat}
    steps: list[Step] = []
    passed = failed = 0
    for source, tests in files:
        for index, case in enumerate(tests.cases):
            result = run_case(catalog, safe_tools, tests, case)
            steps += result.steps
            if result.failed_step is None:
                passed += 1
                click.echo(f"{click.style('pass', fg='green')}  {tests.flow}: {case.name}")
            else:
                failed += 1
                line = source.problem(
                    Finding(("cases", index, "steps", result.failed_step), "", "")
                ).line
                click.echo(f"{click.style('FAIL', fg='red')}  {tests.flow}: {case.name}")
                click.echo(f"      {source.file}:{line}: {result.cause}")
    click.echo()
    shares = [_report_coverage(id, *covered) for id, covered in coverage(catalog, steps).items()]
    click.echo(f"\n{passed} passed, {failed} failed")
    if min(shares) < min_coverage:
        raise SetupError(f"A flow's edge coverage is {min(shares):.0f}%, below {min_coverage:g}%.")
    sys.exit(bool(failed))


@click.command()
@click.argument("flow")
@click.argument("project", type=options.EXISTING_FOLDER, default=".")
def diagram(flow: str, project: Path) -> None:
    """Print a flow as a Mermaid flowchart."""
    flows = _as_catalog(check_project(project)).flows
    if flow not in flows:
        raise SetupError(f"There is no flows/{flow}.yaml. {choose_from(flow, flows)}")
    click.echo(mermaid.diagram(flows[flow]), nl=False)


@click.command()
@click.argument("kind", type=click.Choice(list(SCHEMAS)), default="flow")
def schema(kind: str) -> None:
    """Print the JSON Schema of a kind of project file, for an editor."""
    click.echo(json.dumps(json_schema(kind), indent=2))


def _as_catalog(project: Project) -> Catalog:
    published = {key: Version(key, 1, parsed.body) for key, parsed in project.items()}
    return Catalog(published=published, overrides=settings_overrides())


def _report_coverage(id: str, nodes: dict[str, bool], edges: dict[str, bool]) -> float:
    counts = (f"{sum(part.values())}/{len(part)}" for part in (nodes, edges))
    click.echo("{}: coverage {} nodes, {} edges".format(id, *counts))
    for what, part in (("not visited", nodes), ("not taken", edges)):
        if missed := [name for name, covered in part.items() if not covered]:
            click.echo(f"  {what}: {', '.join(missed)}")
    return 100 * sum(edges.values()) / len(edges) if edges else 100
