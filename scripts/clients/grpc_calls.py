"""grpcio with all four kinds of call, an error, a deadline and compression, in clear text and over TLS."""

import os
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterator

import grpc
from google.protobuf.wrappers_pb2 import StringValue as Text

VARIANTS: list[str] = ["clear", "tls"]
SECRET: str = "tk_5d1e0b7a93c44f28"


def token_of(context: Any) -> str:
    return str(dict(context.invocation_metadata())["authorization"]).removeprefix("Bearer ")


def greet(request: Text, context: Any) -> Text:
    context.set_trailing_metadata([("x-outcome", "greeted"), ("x-session-token", token_of(context))])
    return Text(value=f"hello {request.value}")


def who(_: Text, context: Any) -> Text:
    return Text(value=f"you are {token_of(context)}")


def spell(request: Text, context: Any) -> Iterator[Text]:
    context.set_compression(grpc.Compression.Deflate)
    return (Text(value=letter * 500) for letter in request.value)


def join(requests: Iterator[Text], _: Any) -> Text:
    return Text(value="+".join(request.value for request in requests))


def chat(requests: Iterator[Text], context: Any) -> Iterator[Text]:
    yield Text(value=f"welcome {token_of(context)}")
    for request in requests:
        yield Text(value=request.value.upper())


def fail(request: Text, context: Any) -> None:
    context.abort(grpc.StatusCode.NOT_FOUND, f"no such thing: {request.value} 100%")


def stall(_: Text, context: Any) -> Text:
    ended = threading.Event()
    context.add_callback(ended.set)
    ended.wait(60)
    return Text()


def serve(port: int, variant: str) -> None:
    codec = {"request_deserializer": Text.FromString, "response_serializer": Text.SerializeToString}
    methods = {
        **{call.__name__: grpc.unary_unary_rpc_method_handler(call, **codec) for call in [greet, who, fail, stall]},
        "spell": grpc.unary_stream_rpc_method_handler(spell, **codec),
        "join": grpc.stream_unary_rpc_method_handler(join, **codec),
        "chat": grpc.stream_stream_rpc_method_handler(chat, **codec),
    }
    server = grpc.server(ThreadPoolExecutor(8), [grpc.method_handlers_generic_handler("words.Words", methods)])
    if variant == "tls":
        pair = (Path(os.environ["FLOW_KEY"]).read_bytes(), Path(os.environ["FLOW_CERTIFICATE"]).read_bytes())
        server.add_secure_port(f"127.0.0.1:{port}", grpc.ssl_server_credentials([pair]))
    else:
        server.add_insecure_port(f"127.0.0.1:{port}")
    server.start()
    server.wait_for_termination()


def failure_of(call: Any) -> tuple[Any, str]:
    error = call.exception()
    return error.code(), error.details()


def client(url: str, variant: str, is_wrong: bool) -> None:
    address = url.removeprefix("http://")
    is_secure = variant == "tls"
    channel = (
        grpc.secure_channel(address, grpc.ssl_channel_credentials()) if is_secure else grpc.insecure_channel(address)
    )
    codec = {"request_serializer": Text.SerializeToString, "response_deserializer": Text.FromString}
    options = {"metadata": [("authorization", f"Bearer {SECRET}")], "timeout": 60}

    def method(kind: str, name: str) -> Any:
        return getattr(channel, kind)(f"/words.Words/{name}", **codec)

    reply, call = method("unary_unary", "greet").with_call(Text(value="ann"), **options)
    assert reply.value == "hello ann"
    assert dict(call.trailing_metadata())["x-outcome"] == "greeted"
    assert method("unary_unary", "who")(Text(), **options).value.startswith("you are ")
    long = Text(value="bob" * 500)
    assert method("unary_unary", "greet")(long, compression=grpc.Compression.Gzip, **options).value.endswith(long.value)
    assert [text.value for text in method("unary_stream", "spell")(Text(value="abc"), **options)] == [
        letter * 500 for letter in "abc"
    ]
    assert method("stream_unary", "join")(iter([Text(value="a"), Text(value="b")]), **options).value == "a+b"
    missing = method("unary_unary", "fail").future(Text(value="é"), **options)
    assert failure_of(missing) == (grpc.StatusCode.NOT_FOUND, "no such thing: é 100%")
    late = method("unary_unary", "stall").future(Text(), **{**options, "timeout": 1})
    assert failure_of(late)[0] == grpc.StatusCode.DEADLINE_EXCEEDED

    outbox: "queue.Queue[Text | None]" = queue.Queue()
    replies = method("stream_stream", "chat")(iter(outbox.get, None), **options)
    assert next(replies).value.startswith("welcome ")
    for word in ["one", "two"]:
        outbox.put(Text(value="ten" if is_wrong and word == "two" else word))
        assert next(replies).value == word.upper()
    outbox.put(None)
    assert list(replies) == []
    assert replies.code() == grpc.StatusCode.OK
