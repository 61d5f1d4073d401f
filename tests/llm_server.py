"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


def sensible(request):
    """Scores 8 when asked what is likely, and 4 when asked what is unlikely."""
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    prompt = request["messages"][0]["content"]
    scores = dict.fromkeys(fields["scores"]["properties"], 4 if "how un" in prompt else 8)
    return completion(
        json.dumps({"scores": scores} | ({"reasoning": "<b>Because.</b>"} if "reasoning" in fields else {}))
    )


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return 200, {"choices": [{"index": 0, "finish_reason": finish_reason, "message": message}]}


class LlmServer(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address, self.keys, self.script = f"http://127.0.0.1:{self.server_port}/v1", [], sensible
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.keys.append(self.headers["Authorization"])
        status, body = self.server.script(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
