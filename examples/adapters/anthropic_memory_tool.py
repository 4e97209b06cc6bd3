"""An agent on Anthropic's SDK whose memory tool is backed by Morrow.

Needs the anthropic extra and ANTHROPIC_API_KEY. Usage: python anthropic_memory_tool.py MODEL PROMPT
"""

import sys

from anthropic import Anthropic

from morrow import Memory
from morrow.adapters.anthropic import MorrowMemoryTool

model, prompt = sys.argv[1:]

with Memory() as memory:
    agent = memory.agent("my-agent", connected=True)
    runner = Anthropic().beta.messages.tool_runner(
        model=model,
        max_tokens=1024,
        system=agent.brief(),
        messages=[{"role": "user", "content": prompt}],
        tools=[MorrowMemoryTool(agent)],
    )
    print("".join(block.text for block in runner.until_done().content if block.type == "text"))
