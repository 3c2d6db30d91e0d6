import re

from peerlode_core.settings import Settings
from peerlode_gateway import operations
from peerlode_gateway.access.operations import Operations, need_of
from peerlode_gateway.app import create_app
from tests.access.gateways import FIRST_KEY, bearing, lone_gateway, make_key


def new_app():
    return create_app(Settings(), None, None)


def test_a_search_builds_only_the_routes_of_health_and_search():
    app = new_app()
    assert Operations(app).find("GET", "/v1/experts").route.name == "find_experts"
    assert {tag for route in operations.of(app) for tag in route.tags} == {"health", "search"}


def test_a_growing_app_gives_every_request_its_own_operation_and_need():
    whole, growing = new_app(), Operations(new_app())
    whole.complete()
    for route in operations.of(whole):
        [method] = route.methods
        found = growing.find(method, re.sub(r"{\w+}", "0", route.path_format))
        assert (found.route.name, found.need) == (route.name, need_of(route, method))


def test_the_first_request_for_a_route_is_guarded_and_told_the_methods(tmp_path):
    with lone_gateway(tmp_path, first_key=FIRST_KEY) as server:
        assert server.get("/healthz").status_code == 200
        reader = bearing(make_key(server, "reader", "read"))
        assert server.delete("/v1/roster", headers=reader).status_code == 403
    with lone_gateway(tmp_path, first_key=FIRST_KEY) as server:
        assert server.post("/v1/roster", headers=reader).headers["allow"] == "DELETE, GET, PUT"
