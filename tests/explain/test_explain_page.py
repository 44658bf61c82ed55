"""The page, used in Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from harness.tools import GETTER, ROOT, cxx2cl, require
from playwright.sync_api import expect, sync_playwright

from cxx2cl import transpile

DEMO = ROOT / "examples/getter/getter.clpp"
VIEWS = Path(__file__).parent / "views.clpp"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with sync_playwright() as playwright:
        root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET, chromium_sandbox=not root
        )


@pytest.fixture
def page(browser):
    """A page that must raise no error, open no dialog and ask for no second file."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 760})
    page, faults, requests = context.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    context.close()
    assert faults == [] and requests[1:] == []


@pytest.fixture
def show(page, folder):
    def load(source, *flags):
        cxx2cl("explain", source, "--format", "html", "-o", "page.html", *flags)
        page.goto((folder / "page.html").as_uri())

    return load


def line(page, pane, number):
    return page.locator(f"#{pane} [data-line='{number}']").first


def letters(row):
    return "".join(row.locator(".letter").evaluate_all("all => all.map(e => e.dataset.letter)"))


def test_clicking_a_function_shows_its_clones(page, show):
    show(DEMO)
    expect(page.locator("#subject")).to_have_text("2 functions, 5 clones")
    assert letters(line(page, "source", 3)) == "glpc" * 2
    line(page, "source", 3).get_by_text("get_a").click()
    expect(page.locator(".card b")).to_have_text([f"_{s}_test_get_a" for s in "glpc"])

    page.locator(".card b").nth(1).click()
    assert letters(line(page, "source", 3)) == "ll"
    expect(page.locator("#output .active").first).to_contain_text("_l_test_get_a(")
    expect(page.locator("#grid .chip.active")).to_have_text("l")

    # A call leads to the clone that it calls, and that clone back to a call.
    line(page, "source", 15).get_by_text("get_a").click()
    expect(page.locator(".card.active b")).to_have_text("_p_test_get_a")
    page.locator(".card").last.get_by_text("getter.clpp:20").click()
    expect(page.locator("#source .cursor")).to_contain_text("in_constant->get_a()")
    expect(page.locator("#source .cursor")).to_be_in_viewport()


def test_hovering_shows_the_counterpart(page, show):
    show(DEMO)
    line(page, "source", 14).hover()
    expect(page.locator("#output .hot")).to_have_text("    _l_test_get_a(&in_local)[0] = 20;")
    expect(page.locator("#output .hot")).to_be_in_viewport()
    page.locator("#output .row", has_text="= 30;").hover()
    expect(page.locator("#source .hot")).to_have_attribute("data-line", "15")


def test_each_space_has_its_own_colour_in_both_themes(page, show):
    show(DEMO)
    colours = "all => all.map(e => getComputedStyle(e).color)"
    seen = set(page.locator("#legend > span, body").evaluate_all(colours))
    page.emulate_media(color_scheme="dark")
    dark = set(page.locator("#legend > span, body").evaluate_all(colours))
    assert len(seen | dark) == 12
    page.get_by_role("button", name="Light").click()
    assert set(page.locator("#legend > span, body").evaluate_all(colours)) == seen


def test_the_grid_and_tagged_pointers(page, show):
    show(VIEWS, "-O0")
    cells = page.locator("#grid .row", has_text="slots()").locator("> span")
    expect(cells).to_have_text(["slots()", "g", "", "p", "", "", ""])
    shared = page.locator("#grid .row", has_text="operator[]").locator(".chip")
    for space in ("global", "local"):
        shared.click()
        expect(page.locator(".card.active b")).to_have_text(f"_p_View_operator_index_{space}")

    assert letters(line(page, "source", 25)) == "dlg"
    assert letters(line(page, "source", 26)) == "pd"  # not the space of the capture itself
    page.locator("#grid .row", has_text="in smooth").click()
    expect(page.locator("#details")).to_contain_text("'tile' is in __local memory")


def test_the_keyboard_alone(page, show):
    show(VIEWS)
    page.keyboard.press("/")
    page.keyboard.type("SLOTS")
    expect(page.locator("#grid .row > :first-child")).to_have_text(["class Counter", "slots()"])
    expect(page.locator("#source .cursor")).to_have_attribute("data-line", "11")
    page.keyboard.press("Enter")
    expect(page.locator("#matches")).to_contain_text("2 of")
    expect(page.locator("#source .cursor")).to_have_attribute("data-line", "27")
    assert page.evaluate("CSS.highlights.get('found').size") >= 3

    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "]"):
        page.keyboard.press(key)
    expect(page.locator(".card.active b")).to_have_text("_p_Counter_slots")

    for key in ("Escape", "Shift+Tab", "Shift+Tab", "Home", *["ArrowDown"] * 16, "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator(".card b")).to_have_text(["_lg_copy", "_pc_copy"])
    page.keyboard.press("t")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_search_scrolls_sideways_to_a_match(page, show):
    show(VIEWS)
    page.locator("#search").fill("total, int")
    expect(line(page, "source", 18).get_by_text("total")).to_be_in_viewport()


def test_function_flag_opens_the_function(page, show):
    show(VIEWS, "--function", "copy")
    expect(page.locator(".card b")).to_have_text(["_lg_copy", "_pc_copy"])


def test_a_function_that_is_written_out_leads_to_its_calls(page, show):
    show(VIEWS, "--function", "View::operator[]")
    card = page.locator(".card", has_text="written out at its calls")
    card.get_by_text("views.clpp:28").click()
    expect(page.locator("#source .cursor")).to_have_attribute("data-line", "28")
    expect(page.locator("#grid .chosen")).to_contain_text("inline")


def test_source_text_and_file_names_stay_text(page, show, folder):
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
    show(name, "--function", "constructor")
    shown = page.locator("#source .row").all_text_contents()
    assert shown == [name, *lines, "<b>.h", "/* </style></title><b> */"]
    assert page.title().startswith(name)
    expect(page.locator("#output")).to_contain_text(markup)
    expect(page.locator(".card")).to_contain_text(f"{name}:5")
    expect(page.locator("img, script")).to_have_count(2)


def test_an_empty_file(page, show, folder):
    (folder / "empty.clpp").write_text("")
    show("empty.clpp")
    page.locator("#grid").press("ArrowDown")
    expect(page.locator("#subject")).to_have_text("0 functions, 0 clones")


def test_ten_thousand_lines_draw_only_what_is_near(page, show, folder):
    one = (
        "struct S{0} {{\n    int a[2];\n\n    int* get() {{\n        return a;\n    }}\n}};\n\n\n\n"
    )
    (folder / "big.clpp").write_text("".join(map(one.format, range(1000))))
    show("big.clpp")
    page.locator("#search").fill("S987_get")
    page.locator("#grid .chip", has_text="l").click()
    expect(line(page, "source", 9874)).to_be_in_viewport()
    expect(page.locator("#output .active").first).to_contain_text("_l_S987_get(")
    expect(page.locator("#output .active").first).to_be_in_viewport()
    page.locator("#source").press("End")
    expect(line(page, "source", 10000)).to_be_in_viewport()
    assert page.locator(".row").count() < 500


def test_a_notebook_shows_the_page_in_a_frame(page, folder):
    shown = transpile(f'// "></iframe><img src=x>\n{GETTER}')._repr_html_()
    (folder / "notebook.html").write_text(f"<!doctype html>{shown}{shown}")
    page.goto((folder / "notebook.html").as_uri())
    expect(page.locator("body > *")).to_have_count(2)
    first, second = (page.locator("iframe").nth(n).content_frame for n in (0, 1))
    first.locator("#source").get_by_text("get_a").click()
    expect(first.locator(".card")).to_have_count(3)
    expect(second.locator(".card")).to_have_count(0)
