import pytest
from elasticsearch import Elasticsearch

from peerlode import databases
from peerlode_core.errors import UnavailableError
from peerlode_core.settings import Settings
from peerlode_core.storage import set_counter
from peerlode_search import store
from peerlode_search.indexes import Entry, elastic_reading
from tests.cluster.servers import free_port
from tests.search.index_contract import Contract


class TestElasticsearch(Contract):
    @pytest.fixture
    def client(self, elasticsearch):
        return Elasticsearch(elasticsearch["elasticsearch_url"], request_timeout=120)

    @pytest.fixture
    def options(self, elasticsearch, postgres, prefixes, lose):
        yield elasticsearch | postgres | prefixes
        lose()

    @pytest.fixture
    def database(self, options):
        with databases.in_cluster(Settings(**options), "search", migrates=True) as database:
            yield database

    @pytest.fixture
    def stored(self, client, prefixes):
        return lambda: set(client.indices.get_alias(index=f"{prefixes['elasticsearch_prefix']}*"))

    @pytest.fixture
    def lose(self, client, stored):
        return lambda: [client.indices.delete(index=name) for name in stored()]

    def test_a_late_write_of_a_former_lease_holder_changes_nothing(self, bench):
        bench.send({"id": 3, "title": "Iron bridges", "authors": [13]}, {"id": 2, "removed": True})
        generation = bench.library.edition().stamp.generation
        late = [Entry(number, 0, 0, [], ["steel"], []) for number in (2, 3)]
        bench.library.indexes.write(generation, late, [], position=1)
        assert bench.library.edition().counts([["steel"], ["iron"]]) == [0, 1]

    def test_an_index_from_a_later_moment_than_the_tables_is_replaced(self, bench):
        """As when PostgreSQL alone is restored: the versions in the index would refuse every change."""
        generation = bench.library.edition().stamp.generation
        bench.library.indexes.write(generation, [Entry(3, 0, 0, [], ["tax"], [])], [], position=50)
        bench.send({"id": 3, "title": "Iron bridges", "authors": [13]})
        assert (bench.found("tax"), bench.found("iron"), bench.jobs()) == ([], [3], [("lost", "done")])

    def test_an_index_from_an_earlier_moment_is_replaced(self, bench):
        bench.publish()
        with bench.database.write() as connection:
            set_counter(connection, store.INDEXED, 2)
        bench.settle()
        assert bench.jobs() == [("lost", "done")]

    def test_more_hits_than_a_page_are_all_read(self, bench, monkeypatch):
        whole = bench.found("recovery cats")
        monkeypatch.setattr(elastic_reading, "PAGE", 2)
        assert (len(whole), bench.found("recovery cats")) == (4, whole)

    def test_another_deployments_indexes_are_left_alone(self, bench, client, stored):
        client.indices.create(index=(other := f"{bench.settings.elasticsearch_prefix}papers-papers-1"))
        bench.reindex()
        bench.settle()
        assert other in stored()

    def test_a_server_that_refuses_writes_or_is_down_is_a_passing_failure(self, bench, client, stored):
        [index], url = stored(), bench.settings.elasticsearch_url
        client.indices.put_settings(index=index, settings={"blocks.write": True})
        with pytest.raises(UnavailableError, match="cluster_block_exception"):
            bench.send({"id": 5, "title": "Tax law"})
        client.indices.put_settings(index=index, settings={"blocks.write": False})
        bench.restart(elasticsearch_url=f"http://user:sesame@127.0.0.1:{free_port()}")
        for attempt in bench.settle, lambda: bench.found("coral"):
            with pytest.raises(UnavailableError, match="Elasticsearch cannot be reached") as raised:
                attempt()
            assert "sesame" not in str(raised.value)
        bench.restart(elasticsearch_url=url)
        bench.settle()
        assert (bench.found("tax"), bench.jobs()) == ([5], [])
