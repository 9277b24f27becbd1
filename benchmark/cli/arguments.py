"""What the commands' argument parsers share."""

from argparse import ArgumentParser

from benchmark.cli import COMMANDS


def parser_for(command: str) -> ArgumentParser:
    summary = COMMANDS[command]
    return ArgumentParser(prog=f"python -m benchmark {command}", description=f"{summary[0].upper()}{summary[1:]}.")
