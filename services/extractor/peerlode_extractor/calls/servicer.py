"""The gRPC face of the readers."""

from collections import defaultdict

from grpc import ServicerContext

from peerlode_core import sheets
from peerlode_core.errors import InvalidError
from peerlode_core.people_lists import tables
from peerlode_core.people_lists.messages import call_message
from peerlode_core.stubs.extractor.v1 import calls_pb2 as pb
from peerlode_core.stubs.extractor.v1.calls_pb2_grpc import CallServiceServicer
from peerlode_extractor.calls.gathering import gather
from peerlode_extractor.unpacking import is_packed

MOST_NOTICES = 1000


class Calls(CallServiceServicer):
    def ReadCall(self, request: pb.ReadCallRequest, _: ServicerContext) -> pb.ReadCallResponse:
        files, notices = defaultdict[str, list[tables.File]](list), list[str]()
        for given in request.files:
            files[given.role].append(tables.File(given.name[-255:], given.content))
        for source in files["manuscripts"]:
            with tables.opened(source) as file:  # unpacking may go through the disk, where no manuscript must be
                if is_packed(source.content) and not sheets.is_workbook(file):
                    raise InvalidError("It is compressed, or an archive. Send the file that is inside it.")
        call = gather(files, request.text if request.HasField("text") else None, request.authors, notices.append)
        if len(notices) > MOST_NOTICES:
            notices[MOST_NOTICES:] = [f"There are {len(notices) - MOST_NOTICES:,} more such notices."]
        return pb.ReadCallResponse(call=call_message(call), notices=notices)
