"""Drives headless Chromium through its DevTools pipe."""

import base64
import json
import os
import select
import shutil
import subprocess

from product import wait_until

FLAGS = """--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run
    --disable-background-networking --disable-component-update --disable-sync
    --no-proxy-server""".split()
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Browser:
    """One tab, which notes every request and every error of its page."""

    def __init__(self, profile):
        chromium = shutil.which("chromium")
        assert chromium, "chromium is not on PATH; run make deps-all"
        command = [chromium, *FLAGS, ONLY_LOOPBACK, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        # Chromium reads commands from descriptor 3 and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "-", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._unread, self._calls, self._session = b"", 0, {}
        self.requests, self.errors = [], []
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Network", "Runtime", "Log"):
            self.call(domain + ".enable")
        self.resize(1200, 710)

    def close(self):
        self._process.stdin.close()
        try:
            self._process.wait(20)
        finally:
            self._process.kill()

    def _receive(self):
        while b"\0" not in self._unread:
            ready = select.select([self._process.stdout], [], [], 60)[0]
            assert ready and (part := self._process.stdout.read(1 << 16)), "Chromium is silent"
            self._unread += part
        message, self._unread = self._unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._calls:
            if reply.get("method") == "Network.requestWillBeSent":
                self.requests.append(reply["params"]["request"]["url"])
            if reply.get("method") in ("Runtime.exceptionThrown", "Log.entryAdded"):
                self.errors.append(reply["params"])
        assert "error" not in reply, reply
        return reply["result"]

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def open(self, url):
        self.requests, self.errors = [], []
        self.call("Page.navigate", url=url)
        wait_until(lambda: self.value("document.readyState == 'complete' && location.href") == url)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(found + ".map((each) => each.innerText)")

    def drag(self, selector, start, end):
        """With the mouse, between two fractions of the element's width."""
        found = f"document.querySelector({json.dumps(selector)})"
        self.value(found + ".scrollIntoView({block: 'nearest'})")
        box = self.value(found + ".getBoundingClientRect().toJSON()")
        for kind, at in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            point = {"x": box["x"] + at * box["width"], "y": box["y"] + box["height"] / 2}
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def click(self, selector):
        self.drag(selector, 0.5, 0.5)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
