"""The `publish` command."""

from pathlib import Path

from benchmark.cli.arguments import add_results, parser_for, selected_runs


def main(arguments: list[str]) -> int:
    parser = parser_for("publish")
    add_results(parser)
    parser.add_argument("--to", default="leaderboards", type=Path, metavar="DIR", help="default: leaderboards")
    parser.add_argument("--as", dest="dataset", metavar="NAME", help="the folder of new pages (default: the dataset's)")
    options = parser.parse_args(arguments)

    from benchmark.publishing.publish import publish

    changed = publish(selected_runs(options), options.to, options.dataset)
    print("\n".join(f"Wrote {options.to / name}" for name in changed) or f"{options.to} is up to date.")
    return 0
