"""Meilisearch with its Python client. Each write is queued as a task, which the client polls."""

import os
from typing import Any

KEY: str = "made-up-master-key-4f9a17c2"
SECRETS: dict[str, str] = {"CASSETTE_SECRET_AUTHORIZATION": KEY}
RULES: list[str] = []
VARYING: str = r'"(duration|processingTimeMs)":'
WAITING: str = r'"status": "(enqueued|processing)".*"finishedAt": null'


def server(port: int, folder: str) -> list[str]:
    program = os.environ["FLOW_MEILISEARCH"] + "/bin/meilisearch"
    return [program, "--no-analytics", "--http-addr", f"127.0.0.1:{port}", "--master-key", KEY]


def client(url: str) -> None:
    import meilisearch

    search: Any = meilisearch.Client(url, KEY)

    def finish(task: Any) -> None:
        done = search.wait_for_task(task.task_uid, timeout_in_ms=60_000, interval_in_ms=100)
        assert done.status == "succeeded", done

    assert search.health() == {"status": "available"}
    finish(search.create_index("films", {"primaryKey": "id"}))
    films = search.index("films")
    titles = ["Carol", "Wonder Woman", "Life of Pi", "Moana"]
    finish(films.add_documents([{"id": n, "title": title, "year": 2012 + n} for n, title in enumerate(titles, 1)]))
    finish(films.update_filterable_attributes(["year"]))
    assert [hit["title"] for hit in films.search("wondr")["hits"]] == ["Wonder Woman"]
    assert len(films.search("", {"filter": "year > 2014"})["hits"]) == 2
    assert films.get_document("3").title == "Life of Pi"
    finish(films.delete_document("3"))
    assert films.get_stats().number_of_documents == 3
    assert [index["uid"] for index in search.get_raw_indexes()["results"]] == ["films"]
