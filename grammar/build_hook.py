"""Puts the grammar into the wheel, with the parse tables that lark builds from it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GrammarHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            return  # a checkout reads its own grammar, and builds the tables on first use
        tables = str(Path(self.scratch.name, "cxx2cl.tables"))
        command = [sys.executable, "-B", "-m", "cxx2cl.syntax.tables", tables]
        subprocess.run(command, cwd=self.root, check=True)
        build_data["force_include"] |= {
            str(Path(self.root, "grammar", "cxx2cl.lark")): "cxx2cl/grammar/cxx2cl.lark",
            tables: "cxx2cl/grammar/cxx2cl.tables",
        }

    def finalize(self, version, build_data, artifact_path):
        self.scratch.cleanup()
