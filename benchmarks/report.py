"""Kernel results as Markdown tables."""

from statistics import geometric_mean

from measure import duration, heading, row

PLATFORMS = {"NVIDIA": "NVIDIA", "Portable": "PoCL", "Intel": "Intel"}
RIVALS = {"NVIDIA": "CUDA", "Intel": "native C++"}


def short_name(platform):
    return next((short for part, short in PLATFORMS.items() if part in platform), platform)


def progress(platform, name, figures):
    parts = [
        f"{part} {duration(values['seconds'])} "
        + " ".join(f"{key} {value:.3f}" for key, value in values.items() if key != "seconds")
        for part, values in figures.items()
    ]
    return f"{short_name(platform)} {name}: {'; '.join(parts)}"


def column(result, part, against):
    """One ratio for each pair that has it."""
    pairs = result["pairs"].items()
    return {name: pair[part][against] for name, pair in pairs if against in pair.get(part, ())}


def device_section(result):
    rival = RIVALS.get(result["platform"])
    columns = {
        "To hand-written": column(result, "default", "hand"),
        "... with `-cl-mad-enable`": column(result, "mad", "hand"),
        f"To {rival}": column(result, "default", "rival"),
        "... with `-cl-mad-enable` ": column(result, "mad", "rival"),
        "Build time": column(result, "build", "hand"),
    }
    columns = {title: ratios for title, ratios in columns.items() if ratios}
    controls = [r for part in ("default", "mad") for r in column(result, part, "control").values()]
    lines = [
        f"### {result['platform']}\n",
        f"{result['device']}; driver {result['driver']}; {result['rounds']} rounds. The "
        f"hand-written kernels against themselves gave {min(controls):.2f} to {max(controls):.2f}.\n",
        heading("Pair", "Hand-written", *map(str.strip, columns)),
    ]
    for name, pair in result["pairs"].items():
        cells = [f"{ratios[name]:.2f}" if name in ratios else "-" for ratios in columns.values()]
        lines.append(row(name, duration(next(iter(pair.values()))["seconds"]), *cells))
    means = [f"**{geometric_mean(ratios.values()):.2f}**" for ratios in columns.values()]
    return "\n".join([*lines, row("**Geometric mean**", "", *means)]) + "\n"
