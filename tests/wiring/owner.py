"""An owner's throwaway home, with `setup` as one call."""

import json
import tomllib

from morrow.hosts.wiring.apply import apply
from morrow.hosts.wiring.plan import inspect, plan

PROGRAM = "/opt/tools/bin/morrow"


class Owner:
    def __init__(self, home):
        self.home = home
        self.environ = {}

    def plan(self, host, command=(PROGRAM,), **options):
        return plan(host, self.environ, self.home, command=command, **options)

    def setup(self, host, **options):
        planned = self.plan(host, **options)
        apply(planned)
        return planned

    def inspect(self, host):
        return inspect(host, self.environ, self.home)

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=2)).encode())
        return path

    def read(self, name):
        text = (self.home / name).read_text(encoding="utf-8-sig")
        return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)

    def files(self):
        paths = [path for path in self.home.rglob("*") if path.is_file()]
        return {path.relative_to(self.home).as_posix(): path.read_bytes() for path in paths}


def hook_group(command):
    return {"hooks": [{"type": "command", "command": command}]}
