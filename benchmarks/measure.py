"""Interleaved sampling, ratios and tables, shared by the benchmarks."""

import random
import statistics


def interleave(contestants, rounds):
    """Call each contestant once a round, in a new order each time. Gives their samples by name."""
    shuffle = random.Random(0).shuffle
    names = list(contestants)
    samples = {name: [] for name in names}
    for _ in range(rounds):
        shuffle(names)
        for name in names:
            samples[name].append(contestants[name]())
    return samples


def ratio(ours, theirs):
    """The median of each round's ratio. Neighbours in time share the machine's load and clock."""
    return statistics.median(a / b for a, b in zip(ours, theirs, strict=True))


def row(*cells):
    return f"| {' | '.join(cells)} |"


def heading(*cells):
    return row(*cells) + "\n|" + "---|" * len(cells)


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
