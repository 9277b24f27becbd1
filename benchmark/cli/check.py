"""The `check` command."""

from itertools import groupby

from benchmark.cli.arguments import parser_for
from benchmark.errors import NotInstalled
from benchmark.methods.registry import KINDS


def main(arguments: list[str]) -> int:
    parser = parser_for("check")
    parser.add_argument("names", nargs="+", metavar="NAME", help="a plugin, a method, or file.py:Class")
    parser.add_argument("--kind", choices=[*KINDS, "methods"], help="for a class that has none of our base classes")
    parser.add_argument("--root", metavar="DIR", help="a dataset's folder")
    options = parser.parse_intermixed_args(arguments)

    from benchmark.testing import CheckFailed, plugin_checks

    params = {"root": options.root} if options.root else {}
    checks = [check for name in options.names for check in plugin_checks(name, options.kind, params)]
    passed = 0
    for plugin, own in groupby(checks, lambda check: check.plugin):
        print(plugin)
        for check in own:
            try:
                check()
            except NotInstalled as error:
                print(f"  {error}")
                break
            except CheckFailed as error:
                print(f"  FAILED  {check.name}: {error}")
                if check.name in ("output", "recordings"):  # the later checks would fail for the same reason
                    break
            else:
                passed += 1
                print(f"  ok      {check.name}", flush=True)
    print(f"{passed} of {len(checks)} checks passed.")
    return int(passed < len(checks))
