import json
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from gramga import Examples, Grammar, Result
from gramga.report import page
from gramga.results import Conflict, Mistake

HOSTILE = "</code></pre></text><script>document.title='run'</script><img src=x onerror=alert(1)>&amp;\u202e\x00"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.ids, self.links, self.text = set(), set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids |= {value for name, value in attributes if name == "id"}
        self.links |= {value for name, value in attributes if name.endswith(("href", "src"))}

    def handle_data(self, data):
        self.text += data


def hostile_page():
    grammar = Grammar.from_text(f"S -> Word (' ' Word)* | {HOSTILE!r}\nWord -> [a-z<>]+")
    examples = Examples(["a <b> a", "a", HOSTILE, f"{HOSTILE}!"])
    examples.source = HOSTILE
    mistakes, conflicts = (Mistake(f"{HOSTILE}!", True, HOSTILE),), (Conflict(HOSTILE, HOSTILE, HOSTILE),)
    return page(Result(grammar, 1, "converged", 1, mistakes, conflicts, 0, 0, 0, warnings=(HOSTILE,)), examples)


def test_counts_links_and_text():
    html = hostile_page()
    shown = Page(html)
    assert not shown.tags & {"script", "img", "b", "link"} and "\u202e" not in html and "\0" not in html
    assert "#rule-Word" in shown.links and shown.links <= {f"#{name}" for name in shown.ids}
    assert "Word uses: 4 · samples: 2 · in S" in shown.text and "3×a1×<b>" in shown.text
    assert f"rejected{HOSTILE[:-2]}\\u202e\\u0000!" in shown.text


@pytest.mark.skipif(not shutil.which("chromium"), reason="it needs Chromium")
def test_a_browser_runs_nothing(write, tmp_path):
    options = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={tmp_path}/profile"]
    address = write("page.html", hostile_page()).as_uri()
    shown = Page(
        subprocess.run(["chromium", *options, "--dump-dom", address], capture_output=True, timeout=60).stdout.decode()
    )
    assert (
        "svg" in shown.tags and not shown.tags & {"script", "img"} and shown.text.count("The grammar of </code>") == 2
    )


@pytest.mark.parametrize("symbols", ["characters", "words", "bytes"])
def test_the_command(command, write, tmp_path, symbols):
    samples = write("s.jsonl", "".join(json.dumps(" ".join("a" * n + "b" * n)) + "\n" for n in range(1, 5)))
    options = "--symbols", symbols, "--seed", 1, "--time-limit", 0.3, "--workers", 1
    status, out, _ = command("learn", samples, *options, "--report", tmp_path / "r.html")
    text = Page((tmp_path / "r.html").read_text()).text
    assert status == 0 and out.strip() in text and "3×a a b b" in text
    assert "also an input" in command("learn", samples, "--report", samples).err
