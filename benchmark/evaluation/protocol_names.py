"""What each protocol tests on, apart from its code so that `list` imports no numerics."""

HELD_OUT = {
    "random_windows": "A stratified 25% of windows, as in the papers; always optimistic",
    "later_time": "The end of each recording, after a gap",
    "unseen_recording": "Whole recordings",
    "unseen_speed": "Each speed in turn",
    "unseen_load": "Each load in turn",
    "unseen_condition": "Each pair of speed and load in turn; training has neither",
    "unseen_unit": "Each physical unit in turn: an assembly, a bearing, a turbine",
    "unseen": "Each value of the metadata column protocol.by=COLUMN in turn",
    "later_date": "The newest recordings",
    "fixed": "The recordings that protocol.test.COLUMN=VALUE selects, after training on protocol.train",
}
