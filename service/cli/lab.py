"""`judgefix eval`, `compare` and `diagnose`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from lab.files import BadInput
from service.cli.lab_report import HtmlOption, present, require_page
from service.cli.options import FormatOption, Output
from service.cli.terminal import stopping_on


def diagnose(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="RUN", help="A folder of `eval`; or the ledgers of `repair`, and its output dataset."),
    ],
    html: HtmlOption = None,
    output: FormatOption = Output.TEXT,
) -> None:
    """Find where documents end and tokens go, and what wastes the most."""
    from lab import diagnosis
    from lab.cases import cases_at
    from lab.reports.diagnosis import report_of

    require_page(html)
    with stopping_on(BadInput):
        diagnosed = diagnosis.diagnose(cases_at(paths), {})
    name = str(paths[0]) + (f" and {len(paths) - 1:,} more" if paths[1:] else "")
    present(report_of(name, diagnosed), asdict(diagnosed), output, html)
