"""A tool loop on OpenAI's SDK, with Morrow's tools as plain functions and its brief as the system prompt.

Needs the openai extra and OPENAI_API_KEY. Usage: python plain_functions.py MODEL PROMPT
"""

import sys

from openai import OpenAI

from morrow import Memory
from morrow.adapters.functions import Functions

model, prompt = sys.argv[1:]
client = OpenAI()

with Memory() as memory:
    agent = memory.agent("my-agent", connected=True)
    functions = Functions(agent)
    tools = [{"type": "function", "function": schema} for schema in functions.schemas()]
    messages = [{"role": "system", "content": agent.brief()}, {"role": "user", "content": prompt}]
    while True:
        reply = client.chat.completions.create(model=model, messages=messages, tools=tools).choices[0].message
        if not reply.tool_calls:
            break
        messages.append(reply)
        for call in reply.tool_calls:
            result = functions.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    print(reply.content)
