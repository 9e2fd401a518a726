"""The `aq` command."""

import logging
import sys

import typer

from aq_flows.commands import fill, forecast, read, report, results, sweep
from aqlib.errors import InputError

app = typer.Typer(
    help="Air-quality forecasts, virtual stations and gap filling, scored on unseen time.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (sweep, results, report, read, fill, forecast):
    app.add_typer(commands.app)


class _ToTerminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)  # looked up now: a progress bar redirects it


def main() -> None:
    """Run `aq`. Bad input ends in one line and a non-zero status, not in a traceback."""
    log = logging.getLogger("aqlib")
    log.setLevel(logging.INFO)
    log.handlers = [_ToTerminal()]
    log.propagate = False
    try:
        app()
    except (InputError, OSError) as error:
        print(f"aq: {error}", file=sys.stderr)
        sys.exit(2)
