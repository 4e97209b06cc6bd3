"""A LangGraph graph that answers from what its store holds, then stores what it learned.

Needs the langgraph and openai extras, and OPENAI_API_KEY. Usage: python langgraph_store.py MODEL PROMPT
"""

import sys
import uuid
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from openai import OpenAI

from morrow import Memory
from morrow.adapters.langgraph import MorrowStore

NAMESPACE = ("assistant", "facts")
model, prompt = sys.argv[1:]


class State(TypedDict, total=False):
    prompt: str
    answer: str


def ask(instructions: str, text: str) -> str:
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    return OpenAI().chat.completions.create(model=model, messages=messages).choices[0].message.content


def answer(state: State, runtime: Runtime) -> State:
    known = [item.value["fact"] for item in runtime.store.search(NAMESPACE, query=state["prompt"], limit=3)]
    return {"answer": ask(f"Facts from earlier conversations: {known}", state["prompt"])}


def learn(state: State, runtime: Runtime) -> None:
    fact = ask("State one lasting fact from this message in a sentence, or say NONE.", state["prompt"])
    if fact.strip() != "NONE":
        runtime.store.put(NAMESPACE, uuid.uuid4().hex[:8], {"fact": fact})


with Memory() as memory:
    store = MorrowStore(memory.agent("my-agent", connected=True))
    graph = StateGraph(State).add_sequence([answer, learn]).add_edge(START, "answer").compile(store=store)
    print(graph.invoke({"prompt": prompt})["answer"])
