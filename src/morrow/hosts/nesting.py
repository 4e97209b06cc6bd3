"""Whether the host that runs a hook was itself started by an agent's shell, so that no human types to it."""

from collections.abc import Mapping

from morrow.config.environment import HOST_VARIABLES

# These hosts set their marks for their own hooks too. Their shells get one more variable.
_ONLY_IN_SHELL = {"claude": "CLAUDE_CODE_EXECPATH", "opencode": "OPENCODE_SESSION_ID"}


def started_by_agent(host: str, variables: Mapping[str, str]) -> bool:
    marking = [name for name, (marks, _) in HOST_VARIABLES.items() if any(map(variables.get, marks))]
    if marking == [host] and host in _ONLY_IN_SHELL:
        return bool(variables.get(_ONLY_IN_SHELL[host]))
    return bool(marking)
