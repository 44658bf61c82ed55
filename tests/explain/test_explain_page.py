"""The page, used in Chromium and in Firefox."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

import browsers
import harness
import pytest
from harness.tools import GETTER, ROOT, cxx2cl
from selenium.webdriver import Keys

from cxx2cl import transpile
from cxx2cl.explain.decisions import decide
from cxx2cl.explain.page import page as write_page
from cxx2cl.support.guard import guarded

HERE = Path(__file__).parent
PROGRAMS = {
    "getter": ROOT / "examples/getter/getter.clpp",
    "matmul": ROOT / "examples/matmul/matmul.clpp",
    "ping_pong": ROOT / "tests/cases/spaces/dynamic_ping_pong.clpp",
    "everyday": ROOT / "tests/simplify/everyday.clpp",
    "views": HERE / "views.clpp",
    "cost": HERE / "cost.clpp",
}
ONE_CLASS = (
    "struct S{0} {{\n    int a[2];\n\n    int* get() {{\n        return a;\n    }}\n}};\n\n\n\n"
)
TEXTS = {"empty": "", "big": "".join(map(ONE_CLASS.format, range(300)))}


@functools.cache
def translated(name, flags=""):
    text = TEXTS[name] if name in TEXTS else PROGRAMS[name].read_text()
    run = harness.stages(text, flags, name=f"{name}.clpp")
    return run.output.code, guarded(lambda: write_page(decide(run)))


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        yield browsers.Page(driver, downloads)


@pytest.fixture
def show(browser, folder):
    """The page must raise no error, and ask for no second file. A dialog fails the next step."""

    def load(name, flags=""):
        (folder / f"{name}.html").write_text(translated(name, flags)[1])
        browser.load(folder / f"{name}.html")
        return browser

    yield load
    assert browser.faults() == []


def test_a_function_its_clones_and_their_calls(show):
    page = show("getter")
    assert page.text("#subject") == "2 functions, 5 clones"
    assert page.letters(page.line(3)) == "glpc" * 2
    page.point(page.line(14))
    page.until(lambda: page.shows("#output .hot"))
    assert page.text("#output .hot") == "    _l_test_get_a(&in_local)[0] = 20;"

    # The clone stays in view, however slowly the mouse then goes to it.
    page.click(f"{page.line(14)} .link", "get_a")
    page.point(page.line(20))
    page.rest()
    assert page.text(".card.active b") == "_l_test_get_a"
    assert page.shows("#output .active")
    assert page.text("#output-hint").startswith("\u2193 line")
    assert page.letters(page.line(3)) == "ll"
    assert page.text("#grid .chip.active") == "l"

    page.click(f"{page.line(3)} .link", "get_a")
    assert page.texts(".card b") == [f"_{space}_test_get_a" for space in "glpc"]
    assert all(page.shows(f"#output [data-line='{line}']") for line in (12, 26))
    page.click(".card .link", "getter.clpp:20")
    assert page.cursor("source") == 20


def test_templates_and_operators(show):
    page = show("matmul")
    clone = "_p_Matrix_operator_call_"
    every = {clone + kind for kind in ("const_float", "float_global", "float_local")}
    page.click(f"{page.line(9)} .link", "operator()")
    assert set(page.texts(".card b")) == every
    page.click(".card b", "float_global")
    assert set(page.texts(".card b")) == every

    for line, link, expected in [(31, "a_tile(", "float_local"), (34, "(", "float_global")]:
        page.click(f"{page.line(line)} .link", link)
        assert page.text(".card.active b") == clone + expected
        assert page.shows("#output .active")
    page.click(f"{page.line(34)} .link", "block")
    assert page.text(".card.active b") == "_p_Matrix_block_float"

    page.point(page.line(34), click=True)
    assert "block_y, block_x" in page.text("#output .hot") and page.shows("#output .hot")
    assert "2,048 bytes" in page.text("#cards") and "16 \u00d7 16 \u00d7 1" in page.text("#cards")

    page.press("/", "Matrix::block")
    assert page.text("#subject") == "2 functions, 2 clones"
    assert sum("block(" in name for name in page.texts("#grid .row")) == 2


def test_tagged_pointers(show):
    page = show("ping_pong")
    page.point(page.line(26))
    page.until(lambda: page.shows("#output .hot"))
    assert [row.split()[0] for row in page.texts("#output .hot")] == ["out[id]"]
    page.click(f"{page.line(9)} .link", "current")
    assert page.text("#subject").startswith("'current' in scan")
    assert "'shared' is in __local memory" in page.text("#cards")
    # `from` is only a copy, in another function.
    page.press(Keys.ESCAPE)
    page.click(f"{page.line(5)} .link", "from")
    assert "'current' in scan" in page.text("#details")

    page = show("views", "-O0")
    assert page.letters(page.line(25)) == "dlg"
    assert page.letters(page.line(26)) == "pd"  # not the space of the capture itself
    for space in ("global", "local"):
        page.click("#grid .chip", "\u00d72")
        assert page.text(".card.active b") == f"_p_View_operator_index_{space}"


def test_a_call_of_the_library_and_back(show):
    page = show("everyday")
    page.click(f"{page.line(14)} .link", "max")
    assert page.text(".card.active").startswith("Written out at everyday.clpp:14")
    assert page.text("#output .active").strip() == "float v = in[i] < low ? low : in[i];"
    page.click("#subject .link", "<cxx2cl/detail/searching>:")
    assert page.text("#source-file") == "<cxx2cl/detail/searching>"
    assert " max(" in page.text("#source .cursor") and page.shows("#source .cursor")
    page.driver.back()
    page.until(lambda: page.text("#source-file") == "everyday.clpp")
    assert page.cursor("source") == 14
    assert page.text("#subject").startswith("std::max")


def test_what_the_abstractions_cost(show):
    page = show("cost")
    page.click(f"{page.line(29)} .link", "area")
    assert page.texts(".card li") == ["Square::area() const", "Circle::area() const"]
    page.click(f"{page.line(31)} .link", "step(")
    page.click(".card li .link", "twice")
    assert page.cursor("source") == 10
    page.click(f"{page.line(15)} .link", "fib")
    assert "a depth of 10, in frames of 12 bytes" in page.text("#cards")
    page.click(f"{page.line(27)} .link", "c")
    assert page.text("#subject").startswith("Circle::Circle() no call is left")
    page.click(f"{page.line(34)} .link", "<")
    assert "a.x < b.x" in page.text("#output .active") and page.shows("#output .active")

    page.press("/", "convert_int((*v)", Keys.ESCAPE, Keys.ENTER)
    assert page.focus() == "output"
    assert "NVIDIA miscomputes sums of products" in page.text("#cards")
    assert page.shows("#output .remarked.cursor")


def test_the_keyboard_alone(show):
    page = show("views")
    page.press("/", "SLOTS")
    assert page.texts("#grid .row > :first-child") == ["class Counter", "slots()"]
    page.press(Keys.ENTER, Keys.ENTER)
    assert page.text("#matches").startswith("3 of") and page.cursor("source") == 27
    assert page.run("return CSS.highlights.get('found').size") >= 3

    page.press(Keys.ESCAPE, Keys.ENTER)
    assert page.text(".card.active b") == "_p_Counter_slots"
    page.press(Keys.RIGHT, Keys.ENTER)
    assert page.text(".card.active b") == "_g_Counter_slots"
    ring = "return getComputedStyle(document.activeElement.parentElement, '::after').borderTopWidth"
    assert page.run(ring) == "2px"

    page.press("]")
    assert "_p_Counter_slots(" in page.text("#output .cursor")
    head = page.cursor("output")
    page.press(Keys.TAB, Keys.DOWN)
    assert page.cursor("output") == head + 1
    page.press("/", "_lg_copy(tile", Keys.ESCAPE, Keys.ENTER)
    assert page.text(".card.active b") == "_lg_copy"

    page.press("/", "total, int")
    assert page.texts("#source", "scrollLeft") > [0]
    page.press(Keys.ESCAPE, "/", "copy", Keys.DOWN, Keys.RIGHT, Keys.RIGHT)
    assert page.focus() == "grid" and page.text(".card.active b") == "_pc_copy"


def test_copying_takes_the_rows_that_are_not_drawn(show):
    page, code = show("matmul"), translated("matmul")[0]
    page.point(page.line(2, "output"), click=True)
    page.press("a", "c", holding=Keys.CONTROL)
    assert page.pasted() == code

    # As a click and then a shift-click do.
    page.run("document.getElementById('output').focus()")
    page.run("getSelection().collapse(arguments[0].firstChild, 3)", page.find("#output .comment"))
    for line in (2, 101):
        page.run("getSelection().extend(arguments[0], 0)", page.find(page.line(line, "output")))
    page.press("c", holding=Keys.CONTROL)
    assert page.pasted() == "".join(code.splitlines(keepends=True)[:100])[3:]

    page.click("#copy")
    assert page.pasted() == code
    page.click("#download")
    saved = page.downloads / "matmul.cl"
    page.until(lambda: saved.exists() and saved.read_text() == code)


def test_themes(show):
    page = show("empty")
    assert page.text("#subject") == "0 functions, 0 clones"
    colours = "ownerDocument.defaultView.getComputedStyle(e).color"
    first = set(page.texts("#legend > span, body", colours))
    page.press("t")
    second = set(page.texts("#legend > span, body", colours))
    assert len(first | second) == 12
    page.driver.refresh()
    page.watch()
    assert set(page.texts("#legend > span, body", colours)) == second
    page.click("#theme")
    assert set(page.texts("#legend > span, body", colours)) == first


@pytest.mark.parametrize("width", [800, 400])
def test_a_narrow_page_shows_the_details_whole(browser, folder, width):
    """In a frame, since no window may be so narrow."""
    (folder / "page.html").write_text(translated("views")[1])
    frame = f"<iframe src=page.html style='width: {width}px; height: 760px'></iframe>"
    (folder / "frame.html").write_text(f"<!doctype html>{frame}")
    page = browser
    page.load(folder / "frame.html")
    page.driver.switch_to.frame(0)
    for line, name in [(15, "copy"), (25, "from")]:
        page.click(f"{page.line(line)} .link", name)
        for part in ("#subject", ".card:last-child", "#output .active"):
            assert page.shows(part, whole=part != "#output .active"), part
        assert page.texts("#subject", "scrollWidth") <= page.texts("#subject", "clientWidth")
        assert page.shows(page.line(line))
    page.click("#clear")
    assert page.shows("#grid .row")


def test_source_text_and_file_names_stay_text(browser, folder):
    markup = (
        "</script><script>alert(1)</script><!--<script><img src=x onerror=alert(2)> &amp; $data"
    )
    name = "<img src=x onerror=alert(3)>\"'&lt;.clpp"
    lines = [
        f"// {markup} \u2028 \U0001f600",
        '#include "<b>.h"',
        "struct __proto__ { int* constructor() { return &v; } int v; };",
        "kernel void toString(global __proto__* p) {",
        f'    printf("{markup}"); *p->constructor() = 1;',
        "}",
    ]
    (folder / name).write_text("\n".join(lines))
    (folder / "<b>.h").write_text("/* </style></title><b> */\n")
    cxx2cl("explain", name, "--format", "html", "-o", "page.html", "--function", "constructor")
    page = browser
    page.load(folder / "page.html")
    assert page.texts("#source .row") == [name, *lines, "<b>.h", "/* </style></title><b> */"]
    assert page.driver.title.startswith(name)
    assert markup in page.text("#output")
    assert f"{name}:5" in page.text(".card")
    assert len(page.all("img, script")) == 2 and page.faults() == []


def test_thousands_of_lines_draw_only_what_is_near(show):
    page = show("big")
    page.press("/", "_l_S287_get")
    assert page.cursor("source") == 2874
    assert "_l_S287_get(" in page.text("#output .active") and page.shows("#output .active")
    page.press(Keys.ESCAPE, Keys.END)
    assert page.cursor("source") == 3000
    assert len(page.all(".row")) < 500


def test_two_pages_in_one_document_stay_apart(browser, folder):
    shown = transpile(f'// "></iframe><img src=x>\n{GETTER}')._repr_html_()
    (folder / "two.html").write_text(f"<!doctype html>{shown}{shown}")
    page = browser
    page.load(folder / "two.html")
    assert page.texts("body > *", "tagName") == ["IFRAME", "IFRAME"]
    page.driver.switch_to.frame(0)
    page.click("#source .link", "get_a")
    assert len(page.all(".card")) == 3
    page.driver.switch_to.parent_frame()
    page.driver.switch_to.frame(1)
    assert page.all(".card") == []
    page.driver.switch_to.parent_frame()


@pytest.fixture
def jupyter(folder):
    """A server of our own, with no settings from outside. The result tells if it has started."""
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | dict.fromkeys(homes, str(folder / "home"))
    command = [sys.executable, "-m", "nbclassic", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    with subprocess.Popen([*command, "--port=0"], env=env, stderr=subprocess.DEVNULL) as server:
        try:
            yield lambda: next((folder / "home").glob("jpserver-*-open.html"), None)
        finally:
            server.terminate()


@pytest.mark.parametrize("browser", [browsers.chromium], indirect=True)
def test_in_a_jupyter_notebook(browser, folder, jupyter):
    code = f"import cxx2cl, pathlib\ncxx2cl.transpile(pathlib.Path({str(PROGRAMS['matmul'])!r}))"
    cell = {
        "cell_type": "code",
        "source": code,
        "metadata": {},
        "outputs": [],
        "execution_count": 1,
    }
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    (folder / "try.ipynb").write_text(json.dumps(notebook))
    page = browser
    started = page.until(jupyter)
    server = json.loads(Path(str(started).replace("-open.html", ".json")).read_text())
    page.driver.get(f"{server['url']}notebooks/try.ipynb?token={server['token']}")
    page.until(lambda: page.run("return window.Jupyter?.notebook?.kernel?.info_reply.status"))
    page.click(".code_cell .CodeMirror")
    page.press(Keys.ENTER, holding=Keys.CONTROL)
    [frame] = page.until(lambda: page.all(".output iframe"))
    page.run("Jupyter.notebook.set_dirty(false)")  # or it asks before the next page loads

    page.driver.switch_to.frame(frame)
    page.until(lambda: page.all("#source .row"))
    page.watch()
    page.click(f"{page.line(10)} .link", "block")
    assert page.text("#subject") == "2 functions, 2 clones"
    # The notebook's own keys, which would add and delete cells, are not pressed.
    page.press("]", "t", "a", "dd")
    assert len(page.all(".card.active")) == 1
    page.click("#copy")
    assert page.pasted() == translated("matmul")[0]
    assert page.faults() == []
    page.driver.switch_to.parent_frame()
    assert len(page.all(".cell")) == 1
