"""The leaderboard: one ranking for each dataset and protocol, and the views across them."""

from collections.abc import Iterator

from benchmark.reports import captions, comparisons, grids
from benchmark.reports.document import Block, Details, Heading, Paragraph
from benchmark.results.tables import Table


def leaderboard(tables: list[Table]) -> list[Block]:
    blocks: list[Block] = [Heading("Leaderboard", 1)]
    for title, table in zip(captions.titles(tables), tables, strict=True):
        blocks += [Heading(title, 2), *table_blocks(table)]
    return [*blocks, *comparisons.protocols_side_by_side(tables), *comparisons.robustness_curves(tables)]


def table_blocks(table: Table) -> Iterator[Block]:
    yield grids.ranking(table)
    yield from map(Paragraph, captions.control_findings(table))
    if table.ranked:
        yield Details("Classes and recordings", [grids.recalls(table), grids.recording_verdicts(table)])
        yield Details("Time and memory", [grids.costs(table)])
    if any(row.record.tuning for row in table.ranked):
        yield Details("Tuned parameters", [grids.chosen_parameters(table)])
