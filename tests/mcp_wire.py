"""A client that speaks to `nsift mcp` in raw lines, and remembers all it hears."""

import itertools
import json
import subprocess
import threading

PREFIX = "io.modelcontextprotocol/"
STATELESS = {f"{PREFIX}protocolVersion": "2026-07-28", f"{PREFIX}clientCapabilities": {}}
FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
PATIENCE_S = 120


class Server:
    """A context manager. With `version=None` there is no handshake."""

    def __init__(self, program, *words, version="2025-11-25", **options):
        self.process = subprocess.Popen(
            [program, "mcp", *map(str, words)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.ids = itertools.count(1)
        self.unread = []
        self.transcript = []
        self.has_ended = False
        self.news = threading.Condition()
        self.listener = threading.Thread(target=self.listen, daemon=True)
        self.listener.start()
        if version:
            self.greeting = self.request("initialize", protocolVersion=version, capabilities={})["result"]
            self.notify("notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            assert failure or self.close() == 0
        finally:
            self.process.kill()
            self.process.wait()

    def listen(self):
        try:
            for line in self.process.stdout:
                with self.news:
                    self.transcript.append(line.decode())
                    self.unread.append(json.loads(line))
                    self.news.notify_all()
        finally:
            with self.news:
                self.has_ended = True
                self.news.notify_all()

    def close(self):
        self.process.stdin.close()
        self.listener.join(PATIENCE_S)
        return self.process.wait(PATIENCE_S)

    def write(self, line):
        self.process.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
        self.process.stdin.flush()

    def take(self, wanted=lambda message: True):
        """Waits for the first unread message that is wanted."""
        with self.news:
            self.news.wait_for(lambda: self.has_ended or any(map(wanted, self.unread)), PATIENCE_S)
            found = [index for index, message in enumerate(self.unread) if wanted(message)]
            assert found, "the server ended" if self.has_ended else "no reply"
            return self.unread.pop(found[0])

    def reply(self, number):
        return self.take(lambda message: message.get("id") == number)

    def notify(self, method, **params):
        self.write({"jsonrpc": "2.0", "method": method, "params": params})

    def send(self, method, **params):
        number = next(self.ids)
        self.write({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        return number

    def request(self, method, **params):
        return self.reply(self.send(method, **params))

    def start(self, tool, progress_token=None, **arguments):
        """Sends a call and returns its id. Paths become text."""
        meta = {} if progress_token is None else {"progressToken": progress_token}
        return self.send("tools/call", name=tool, arguments=json.loads(json.dumps(arguments, default=str)), _meta=meta)

    def result(self, tool, **arguments):
        return self.reply(self.start(tool, **arguments))["result"]

    def call(self, tool, **arguments):
        """The JSON of a call that must succeed."""
        result = self.result(tool, **arguments)
        assert not result.get("isError"), result
        shown = json.loads(result["content"][0]["text"])
        assert result.get("structuredContent", shown) == shown
        return shown

    def error(self, tool, **arguments):
        """The message of a call that must fail."""
        result = self.result(tool, **arguments)
        assert result.get("isError") and "structuredContent" not in result, result
        return result["content"][0]["text"]

    def pages(self, tool, **arguments):
        pages = [self.call(tool, **arguments)]
        while cursor := pages[-1].get("page", {}).get("next_cursor"):
            pages.append(self.call(tool, **arguments, cursor=cursor))
        return pages
