"""`transpile`, `build`, the container arguments and the cell magic."""

import gc
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE, Popen

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from harness import cases
from harness.tools import KERNEL, call

import cxx2cl

STORE = "kernel void store(global int* out) { out[0] = VALUE; }\n"


@pytest.fixture(scope="module")
def context():
    return cl.create_some_context(interactive=False, answers=["oclgrind"])


@pytest.fixture
def stored(context):
    """Build a program, and return what its kernel `store` stores."""

    def run(source, *args, **settings):
        queue = cl.CommandQueue(context)
        out = cla.zeros(queue, 1, np.int32)
        program = cxx2cl.build(context, source, *args, **settings)
        assert isinstance(program, cl.Program)
        program.store(queue, (1,), None, out.data)
        return out.get()[0]

    return run


def test_text_or_path_and_string_or_list(folder):
    (folder / "my headers").mkdir()
    (folder / "my headers" / "value.h").write_text("#define VALUE 41\n")
    (folder / "k.clpp").write_text(text := "#include <value.h>\n" + STORE)
    code = cxx2cl.transpile(text, '-I "my headers" --no-verify').code
    assert "41" in code
    assert cxx2cl.transpile(Path("k.clpp"), ["-I", folder / "my headers"]).code == code
    assert cxx2cl.transpile(text.encode("utf-16"), ["-I my headers"]).code == code
    assert cxx2cl.transpile(STORE.replace("VALUE", "41"), None).code == code


def test_arguments_of_the_wrong_kind(context):
    with pytest.raises(TypeError, match="Context first, not a CommandQueue"):
        cxx2cl.build(cl.CommandQueue(context), KERNEL)
    with pytest.raises(TypeError, match="options must be flags"):
        cxx2cl.transpile(KERNEL, {"N": 3})
    with pytest.raises(TypeError, match="instantiate must map"):
        cxx2cl.transpile(KERNEL, instantiate={"k": int})


def test_kernels_and_their_parameters():
    source = "template <class T> kernel void f(const T* in, local T* scratch, T scale) {}"
    [kernel] = cxx2cl.transpile(source, instantiate={"f4": "f<float4>"}).kernels
    assert kernel.name == "f4"
    assert [(p.name, p.type, p.space) for p in kernel.parameters] == [
        ("in", "__global const float4 *", "global"),
        ("scratch", "__local float4 *", "local"),
        ("scale", "float4", None),
    ]


def test_errors_carry_their_diagnostics():
    with pytest.raises(cxx2cl.CompileError) as caught:
        cxx2cl.transpile("\n" + STORE)
    [error] = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (error.severity, error.file, error.line, error.column) == ("error", "<source>", 2, 47)
    assert str(caught.value).startswith(f"<source>:2:47: error: {error.message}\n")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (Path("missing.clpp"), "", "cannot read"),
        ("kernels/blur.clpp", "", "pathlib.Path"),
        (KERNEL, "-fnope", "-fnope"),
    ],
)
def test_other_failures_are_compile_errors_too(source, options, message):
    with pytest.raises(cxx2cl.CompileError, match=message):
        cxx2cl.transpile(source, options)


def test_threads_get_the_same_results_and_leave_the_interpreter_alone():
    before = sys.getrecursionlimit(), gc.get_threshold()
    chosen = [case for case in cases.accepted() if not case.flags][::20]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda case: cxx2cl.transpile(case.path).code, chosen * 2))
    assert together == [cxx2cl.transpile(case.path).code for case in chosen] * 2
    assert (sys.getrecursionlimit(), gc.get_threshold()) == before


def test_a_translation_can_be_pickled():
    source = """#warning look
    template <int N> struct Nest { Nest<N - 1> inner; };
    template <> struct Nest<0> { float4 x; };
    kernel void k(Nest<600>* deep, int* out) { *out = sizeof(*deep); }"""
    result = cxx2cl.transpile(source)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.code, copy.kernels) == (result.code, result.kernels)
    assert str(copy.diagnostics[0]) == str(result.diagnostics[0])
    assert copy.dtype("Nest<2>") == result.dtype("Nest<2>")


def test_ctrl_c_stops_the_compilers_thread():
    before = threading.active_count(), sys.getrecursionlimit()
    endless = "constexpr int f() { for (ulong i = 1; i; i++); return 0; }\nconstexpr int x = f();"
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        cxx2cl.transpile(endless, "--max-constexpr-steps 1000000000000")
    signal.signal(signal.SIGINT, usual)
    timer.join()
    assert (threading.active_count(), sys.getrecursionlimit()) == before
    assert "__kernel" in cxx2cl.transpile(KERNEL).code


def test_transpile_needs_no_driver():
    script = f"import cxx2cl, sys; cxx2cl.transpile({KERNEL!r}); print('pyopencl' in sys.modules)"
    assert call(sys.executable, "-c", script).stdout == "False\n"


def test_build_takes_the_devices_macros(stored):
    source = "#ifdef cl_khr_3d_image_writes\n#define VALUE 1\n#endif\n" + STORE
    assert stored(source) == 1


def test_build_finds_pyopencls_headers(stored):
    value = "-DVALUE=cfloat_mul(cfloat_new(2, 3), cfloat_new(4, 5)).imag"
    assert stored("#include <pyopencl-complex.h>\n" + STORE, [value]) == 22


def test_build_honours_pyopencls_options(stored, monkeypatch):
    monkeypatch.setenv("PYOPENCL_BUILD_OPTIONS", "-cl-opt-disable -D VALUE=12")
    assert stored(STORE) == 12


def test_the_driver_sets_a_kept_macro(stored):
    assert stored(STORE, "--keep-macro VALUE=3") == 3
    assert stored(STORE, "--keep-macro VALUE=3 -DVALUE=5") == 5


def test_a_drivers_refusal_points_at_the_source(context):
    with pytest.raises(cxx2cl.CompileError) as caught:
        cxx2cl.build(context, 'kernel void k(global int* out) {\n asm("" : "=?"(out[0]));\n}')
    assert caught.value.diagnostics[0].line == 2


def test_spans_and_append_buffers(context):
    source = """
    #include <span>
    #include <cxx2cl/append_buffer>
    kernel void odd(std::span<const int> xs, cxx2cl::append_buffer<int> found) {
        for (int x : xs) if (x % 2) found.push_back(x);
    }"""
    queue, kernel = cl.CommandQueue(context), cxx2cl.build(context, source).odd
    xs = cla.to_device(queue, np.arange(6, dtype=np.int32))
    found = cxx2cl.AppendBuffer(queue, np.int32, 4)
    kernel(queue, (1,), None, *cxx2cl.span(xs), *found.args)
    assert found.get().tolist() == [1, 3, 5]
    kernel(queue, (1,), None, *cxx2cl.span(xs), *found.args)
    with pytest.raises(OverflowError, match="6 items"):
        found.get()
    assert found.get(partial=True).tolist() == [1, 3, 5, 1]
    found.clear()
    kernel(queue, (1,), None, *cxx2cl.span(cla.empty(queue, 0, np.int32)), *found.args)
    assert found.get().size == 0
    for unfit in (xs[1:], xs[::2]):
        with pytest.raises(ValueError, match="pass a copy"):
            cxx2cl.span(unfit)


def test_the_cell_magic(context, tmp_path, monkeypatch, capsys):
    from IPython.core.interactiveshell import InteractiveShell

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell(user_ns={"ctx": context})
    shell.run_line_magic("load_ext", "cxx2cl")
    queue = cl.CommandQueue(context)
    out = cla.zeros(queue, 1, np.int32)
    for line, value in [("-DVALUE=2", 2), ('-o "-D VALUE=3"', 3)]:
        shell.run_cell_magic("clpp_kernel", line, STORE)
        shell.user_ns["store"](queue, (1,), None, out.data)
        assert out.get()[0] == value
    assert not shell.run_cell("%%clpp_kernel\n" + STORE).success
    assert capsys.readouterr().out.startswith("<source>:2:47: error:")


class TestCache:
    SOURCE = '#include <array>\n#include "value.h"\n' + STORE

    @pytest.fixture(autouse=True)
    def misses(self, folder, tmp_path, monkeypatch):
        from cxx2cl.host import api

        monkeypatch.delenv("CXX2CL_NO_CACHE")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        (folder / "later").mkdir()
        (folder / "later" / "value.h").write_text("#define VALUE 1\n")
        calls, translate = [], api.translate
        monkeypatch.setattr(api, "translate", lambda *args: calls.append(1) or translate(*args))
        return calls

    def test_a_hit_does_not_compile(self, stored, misses):
        assert [stored(self.SOURCE, "-Ilater") for _ in range(2)] == [1, 1]
        assert len(misses) == 1

    def test_a_hit_knows_the_types(self, context, misses):
        source = "struct P { char c; float2 v; };\nkernel void k(P* p) { assert(p->c); }"
        first, second = (cxx2cl.build(context, source, "-include cassert") for _ in range(2))
        assert len(misses) == 1
        assert second.code == first.code
        assert second.dtype("P") == first.dtype("P")
        queue = cl.CommandQueue(context)
        with pytest.raises(TypeError, match="holds int32"):
            second.k(queue, (1,), None, cla.empty(queue, 4, np.int32))
        with pytest.raises(cxx2cl.KernelError, match=":2: assertion"):
            second.k(queue, (1,), None, cla.to_device(queue, np.zeros(1, first.dtype("P")))).wait()

    def test_any_change_is_a_miss(self, stored, folder):
        flags = "-Isooner -Ilater"
        assert stored(self.SOURCE, flags) == 1
        assert stored(self.SOURCE.replace("VALUE", "-VALUE"), flags) == -1
        assert stored(STORE, "-DVALUE=5") == 5
        assert stored(STORE, "-DVALUE=6") == 6
        (folder / "later" / "value.h").write_text("#define VALUE 2\n")
        assert stored(self.SOURCE, flags) == 2
        (folder / "sooner").mkdir()
        (folder / "sooner" / "value.h").write_text("#define VALUE 3\n")
        assert stored(self.SOURCE, flags) == 3

    def test_the_charset_holds_for_headers_and_is_in_the_key(self, stored, misses, folder):
        (folder / "value.h").write_bytes(b"#define VALUE U'\xe9'\n")
        for charset, letter in [("cp1252", "\xe9"), ("cp1251", "\u0439")] * 2:
            assert stored(self.SOURCE, f"-finput-charset={charset}") == ord(letter)
        assert len(misses) == 2

    def test_the_charset_is_for_bytes_and_not_for_text(self, stored):
        text = "#define VALUE U'\xe9'\n" + STORE
        for source in (text, text.encode("cp1252")):
            assert stored(source, "-finput-charset=cp1252") == 0xE9

    def test_has_include_is_watched(self, stored, folder):
        source = '#if __has_include("x.h")\n#define VALUE 1\n#else\n#define VALUE 2\n#endif\n'
        assert stored(source + STORE) == 2
        (folder / "x.h").touch()
        assert stored(source + STORE) == 1
        (folder / "x.h").unlink()
        assert stored(source + STORE) == 2

    def test_warnings_come_again(self, stored, misses):
        for _ in range(2):
            with pytest.warns(cl.CompilerWarning, match="look here"):
                stored("#warning look here\n" + STORE, "-DVALUE=1")
        assert len(misses) == 1

    @pytest.mark.parametrize(
        "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b.replace(b"= 1;", b"= 2;")]
    )
    def test_a_damaged_entry_is_a_miss(self, stored, misses, tmp_path, damage):
        stored(self.SOURCE, "-Ilater")
        [entry] = (tmp_path / "cache" / "cxx2cl" / "programs").iterdir()
        entry.write_bytes(damage(entry.read_bytes()))
        assert stored(self.SOURCE, "-Ilater") == 1
        assert len(misses) == 2

    def test_an_unusable_folder_does_no_harm(self, stored, tmp_path):
        (tmp_path / "cache").mkdir()
        (tmp_path / "cache" / "cxx2cl").write_text("a file")
        assert stored(self.SOURCE, "-Ilater") == 1

    def test_sixteen_runs_on_a_cold_cache(self, stored, misses):
        script = (
            "import sys, cxx2cl, pyopencl as cl\n"
            "context = cl.create_some_context(False, ['oclgrind'])\n"
            "print(flush=True), input()\n"
            "cxx2cl.build(context, sys.argv[1], '-Ilater').store\n"
        )
        command = [sys.executable, "-c", script, self.SOURCE]
        runs = [Popen(command, stdin=PIPE, stdout=PIPE) for _ in range(16)]
        for run in runs:
            run.stdout.readline()
        for run in runs:
            run.stdin.write(b"go\n"), run.stdin.flush()
        assert [(run.communicate()[0], run.returncode) for run in runs] == [(b"", 0)] * 16
        assert (stored(self.SOURCE, "-Ilater"), misses) == (1, [])

    def test_it_can_be_turned_off(self, stored, misses, tmp_path, monkeypatch):
        monkeypatch.setenv("CXX2CL_NO_CACHE", "1")
        stored(self.SOURCE, "-Ilater"), stored(self.SOURCE, "-Ilater")
        assert len(misses) == 2
        assert not (tmp_path / "cache" / "cxx2cl").exists()
