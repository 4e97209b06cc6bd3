"""Morrow for people who build their own agents. Each adapter takes the `AgentMemory` to act through."""
