"""Calling the API, whatever carries the bytes."""

import json

from morrow.api.dispatch import answer
from morrow.api.method import Caller


def request(method, request_id=1, /, **params):
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}


class Api:
    """`send` takes a request and returns its response."""

    def __init__(self, send):
        self.send = send

    @classmethod
    def of(cls, context):
        caller = Caller(context, confined=not context.is_owner)
        return cls(lambda message: json.loads(answer(json.dumps(message).encode(), caller)))

    def __call__(self, method, /, **params):
        response = self.send(request(method, **params))
        assert "error" not in response, response
        return response["result"]

    def refusal(self, method, /, **params):
        return self.send(request(method, **params))["error"]["data"]["kind"]
