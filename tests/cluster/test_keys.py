from benchmarks.command import output_of
from peerlode import databases
from peerlode_core.settings import Settings
from tests.access.gateways import FIRST_KEY, bearing, lone_gateway, make_key


def test_a_key_works_and_is_revoked_on_every_replica_at_once(postgres, prefixes, tmp_path):
    shared = postgres | prefixes
    with databases.in_cluster(Settings(**shared), "gateway", migrates=True):
        pass
    options = shared | {"first_key": FIRST_KEY}
    with lone_gateway(tmp_path, **options) as one, lone_gateway(tmp_path, **options) as other:

        def statuses(key):
            return [replica.get("/v1/me", headers=bearing(key)).status_code for replica in (one, other)]

        assert statuses(FIRST_KEY) == [200, 200]
        assert statuses(key := make_key(one, "site", "read")) == [200, 200]
        one.post("/v1/keys/site/revoke", headers=bearing(FIRST_KEY)).raise_for_status()
        assert statuses(key) == [401, 401]
        assert statuses(output_of(tmp_path, "keys", "create", "site", **shared).strip()) == [200, 200]
    assert not list(tmp_path.iterdir())
