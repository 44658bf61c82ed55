"""The system's Chromium and Firefox, through their own drivers. Nothing is downloaded."""

import os
import shutil

from harness.tools import require
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


def chromium(downloads):
    require("chromium", "chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ["--headless", "--disable-component-update", *QUIET] + ["--no-sandbox"] * as_root:
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def firefox(downloads):
    require("firefox-esr", "geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(shutil.which("firefox-esr"))
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("dom.ipc.processPrelaunch.enabled", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


class Page:
    """What a user does with the page, and sees of it."""

    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads
        self.run = driver.execute_script
        bars = self.run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        driver.set_window_size(1280 + bars[0], 800 + bars[1])

    def load(self, path):
        self.driver.get(path.as_uri())
        self.watch()
        self._act().move_to_element(self.find("h1, iframe")).perform()

    def watch(self):
        self.run("window.faults = []; addEventListener('error', (e) => faults.push(e.message))")

    def faults(self):
        """Errors, and requests for a second file."""
        return self.run("return [...faults, ...performance.getEntriesByType('resource')]")

    def until(self, condition, seconds=60):
        return WebDriverWait(self.driver, seconds, poll_frequency=0.1).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, text=""):
        found = self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".find((e) => e.textContent.includes(arguments[1]))",
            selector,
            text,
        )
        assert found is not None, f"no {selector} has {text!r}: {self.texts(selector)}"
        return found

    def texts(self, selector, part="textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => e.{part})"
        return self.run(script, selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def line(self, number, side="source"):
        """The selector for a line of the main file or of the C, which is first scrolled to."""
        selector = f"#{side} [data-row='{number - (side == 'output')}']"
        if not self.shows(selector):
            scroll = "pane.scrollTo(0, top); pane.dispatchEvent(new Event('scroll'))"
            self.run(
                f"((pane, top) => {{ {scroll} }})(...arguments)",
                self.find(f"#{side}"),
                20 * number - 60,
            )
        return selector

    def letters(self, selector):
        return "".join(self.texts(f"{selector} .letter", "dataset.letter"))

    def cursor(self, side):
        """The number of its line."""
        assert self.shows(f"#{side} .cursor")
        return int(self.texts(f"#{side} .cursor", "dataset.line")[0])

    def shows(self, selector, whole=False):
        """Whether the first such element is on the screen: its start, or else all four corners."""
        return self.run(
            """const [selector, whole] = arguments;
            const element = document.querySelector(selector);
            if (!element) return false;
            const { left, right, top, bottom } = element.getBoundingClientRect();
            return (whole ? [left + 2, right - 2] : [left + 2]).every((x) => [top + 2, bottom - 2]
              .every((y) => element.contains(document.elementFromPoint(x, y))));""",
            selector,
            whole,
        )

    def click(self, selector, text=""):
        self.find(selector, text).click()

    def point(self, selector, click=False):
        """At a row's number, where no link is."""
        box = self.run("return arguments[0].getBoundingClientRect()", self.find(selector))
        actions = self._act()
        actions.w3c_actions.pointer_action.move_to_location(box["left"] + 20, box["top"] + 10)
        (actions.click() if click else actions).perform()

    def rest(self):
        """For longer than the page waits before it follows the mouse."""
        self.driver.execute_async_script("setTimeout(arguments[0], 300)")

    def press(self, *keys, holding=None):
        actions = self._act()
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            actions.send_keys(*keys).perform()

    def focus(self):
        return self.run("return document.activeElement.id")

    def pasted(self):
        self.run("document.body.appendChild(document.createElement('textarea')).focus()")
        self.press("v", holding=Keys.CONTROL)
        [text] = self.texts("textarea", "value")
        self.run("document.querySelector('textarea').remove()")
        return text

    def _act(self):
        return ActionChains(self.driver, duration=0)
