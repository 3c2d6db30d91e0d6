import threading

import grpc
import pytest

from peerlode_core import calls, rpc
from peerlode_core.errors import UnavailableError
from peerlode_core.shortcut import Shortcut
from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_core.stubs.search.v1 import search_pb2_grpc as stubs


class Echo(stubs.SearchServiceServicer):
    def FindExperts(self, request, _):
        if request.query == "down":
            raise UnavailableError("It is down.")
        return pb.FindExpertsResponse(notice=calls.baggage.get()["caller"], next_cursor=str(threading.get_ident()))


def test_a_call_that_takes_the_shortcut_keeps_its_baggage_its_errors_and_the_token_check():
    shortcut = Shortcut()
    server, port, _ = rpc.listen("127.0.0.1:0", "right", first=[shortcut])
    stubs.add_SearchServiceServicer_to_server(Echo(), server)
    server.start()

    def ask(caller, query="", token="right"):
        with rpc.connect(f"127.0.0.1:{port}", token, last=[shortcut]) as channel, calls.carrying(caller=caller):
            answer = stubs.SearchServiceStub(channel).FindExperts(pb.FindExpertsRequest(query=query))
        return answer.notice, answer.next_cursor == str(threading.get_ident())

    assert [ask("ana"), ask("bo")] == [("ana", False), ("bo", True)]
    with pytest.raises(grpc.RpcError) as down:
        ask("ana", "down")
    assert (rpc.is_outage(down.value), rpc.cause_of(down.value)) == (True, "It is down.")
    with pytest.raises(grpc.RpcError) as refused:
        ask("ana", token="wrong")
    assert refused.value.code() == grpc.StatusCode.UNAUTHENTICATED
    server.stop(0)
