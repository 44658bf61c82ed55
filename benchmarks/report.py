"""Kernel results as Markdown tables."""

from statistics import geometric_mean

from measure import duration, heading, row

PLATFORMS = {"NVIDIA": "NVIDIA", "Portable": "PoCL", "Intel": "Intel"}
RIVALS = {"NVIDIA": "CUDA C++", "Intel": "C++ for OpenCL"}
OPTIONS = {"default": "None", "mad": "`-cl-mad-enable`"}
# Those whose source chooses between address spaces at run time.
TAGGED = {"tagged", "tagged_walk", "gather"}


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


def summary(results):
    lines = [heading("Device", "Against", "Options", "All pairs", "Without tagged pairs", "Worst")]
    for result in results:
        platform = result["platform"]
        rows = [("Plain OpenCL C", OPTIONS[part], part, "plain") for part in OPTIONS]
        rows += [(RIVALS.get(platform), OPTIONS[part], part, "rival") for part in OPTIONS]
        rows += [("Plain OpenCL C, build time", "None", "build", "plain")]
        for against, options, *key in rows:
            if ratios := column(result, *key):
                plain = {name: r for name, r in ratios.items() if name not in TAGGED}
                groups = ratios, plain
                means = [f"{geometric_mean(some.values()):.2f}" if some else "" for some in groups]
                worst = [max(some, key=some.get) for some in groups if some]
                total = len(result["pairs"]) + len(result.get("failed", ()))
                if len(ratios) < total:
                    against += f", {len(ratios)} of {total} pairs"
                named = ", ".join(f"{name} {ratios[name]:.2f}" for name in dict.fromkeys(worst))
                lines.append(row(platform, against, options, *means, named))
    return "\n".join(lines) + "\n"


def device_section(result):
    rival = RIVALS.get(result["platform"])
    columns = [
        ("To plain OpenCL C", column(result, "default", "plain")),
        ("... with mad", column(result, "mad", "plain")),
        ("... without `aligned`", column(result, "default", "unaligned")),
        (f"To {rival}", column(result, "default", "rival")),
        ("... with mad", column(result, "mad", "rival")),
        ("Build time", column(result, "build", "plain")),
    ]
    columns = [(title, ratios) for title, ratios in columns if ratios]
    controls = [r for part in OPTIONS for r in column(result, part, "control").values()]
    lines = [
        f"### {result['platform']}\n",
        f"{result['device']}; driver {result['driver']}; {result['rounds']} rounds.",
    ]
    if controls:
        lines.append(
            f"A second build of each plain OpenCL C kernel took {min(controls):.2f} to "
            f"{max(controls):.2f} of the first one's time."
        )
    if flags := result.get("flags"):
        lines.append(f"cxx2cl was given `{' '.join(flags)}`.")
    if failed := result.get("failed"):
        lines.append(f"**Failed:** {', '.join(failed)}.")
    lines += ["", heading("Pair", "Plain OpenCL C", *[title for title, _ in columns])]
    for name, pair in result["pairs"].items():
        cells = [f"{ratios[name]:.2f}" if name in ratios else "" for _, ratios in columns]
        lines.append(row(name, duration(next(iter(pair.values()))["seconds"]), *cells))
    return "\n".join(lines) + "\n"
