"""A LangGraph chat as its manual builds one, with every step journaled before the next."""

import json
import sys

import uvloop
from langchain_core.messages import SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.mongodb import MongoDBSaver
from langgraph.graph import START, MessagesState, StateGraph
from pymongo import MongoClient
from quart import Quart, request

from benchmarks.speed.serving import event_stream, serve


def build(mongodb_url, provider_url, context_messages):
    model = ChatOpenAI(
        model="m", base_url=f"{provider_url}/v1", api_key="none", use_responses_api=False
    )

    async def answer(state: MessagesState):
        # One fewer, since the oldest would be an answer without its question.
        recent = state["messages"][1 - int(context_messages) :]
        return {"messages": [await model.ainvoke([SystemMessage("Help."), *recent])]}

    saver = MongoDBSaver(MongoClient(mongodb_url, journal=True), db_name="peer")
    graph = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer")
    graph, app = graph.compile(checkpointer=saver), Quart(__name__)

    @app.post("/<id>")
    async def turn(id):
        message = {"messages": [("user", (await request.json)["text"])]}
        thread = {"configurable": {"thread_id": id}}

        async def frames():
            async for chunk, _ in graph.astream(
                message, thread, stream_mode="messages", durability="sync"
            ):
                if chunk.content:
                    yield f"event: agent-message\ndata: {json.dumps({'delta': chunk.content})}\n\n"

        return event_stream(frames())

    return app


if __name__ == "__main__":
    uvloop.run(serve(build(*sys.argv[1:])))
