"""The `leaderboard` command."""

import sys
from pathlib import Path

from benchmark.cli.arguments import parser_for


def main(arguments: list[str]) -> int:
    parser = parser_for("leaderboard")
    parser.add_argument("--results", default="results", type=Path, metavar="DIR", help="default: results")
    parser.add_argument("--format", default="md", type=str.lower, choices=["md", "csv", "json"], help="default: md")
    options = parser.parse_args(arguments)

    from benchmark.errors import GearbenchError
    from benchmark.reports import exports
    from benchmark.reports.leaderboard import leaderboard
    from benchmark.reports.markdown import to_markdown
    from benchmark.results.store import Store
    from benchmark.results.tables import build_tables

    tables = build_tables(Store(options.results).runs())
    if not tables:
        raise GearbenchError(f"There are no results in {options.results}. Run a method first, or pass --results DIR.")
    render = {"md": lambda tables: to_markdown(leaderboard(tables)), "csv": exports.to_csv, "json": exports.to_json}
    sys.stdout.buffer.write(render[options.format](tables).encode())
    return 0
