"""Print each requirement of pyproject.toml, pinned to its lower bound."""

import re
import tomllib
from pathlib import Path

settings = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))
for requirement in settings["build-system"]["requires"] + settings["project"]["dependencies"]:
    found = re.match(r"([\w.-]+)>=([\w.]+)", requirement)
    if found is None:
        raise SystemExit(f"'{requirement}' has no lower bound")
    print(f"{found[1]}=={found[2]}")
